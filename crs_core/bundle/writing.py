"""Trained stages become a bundle."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from crs_core.bundle.folder import BUNDLE
from crs_core.data.dataset import Dataset
from crs_core.recipes.options import Recipe
from crs_core.storage import digest
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import Plan
from crs_core.training.stage import Peers
from crs_core.training.weights import load_weights


def write_bundle(
    folder: Path, recipe: Recipe, dataset: Dataset, plan: Plan, checkpoints: Checkpoints
) -> Mapping[str, Mapping[str, float]]:
    """Fills the empty `folder`, and returns each stage's validation scores."""
    for name in ("catalog.parquet", "usage.json"):
        shutil.copyfile(dataset.folder / name, folder / name)
    for planned in plan.stages:
        if planned.stage.exports:
            stage = planned.stage(recipe, dataset, Peers())
            load_weights(stage, checkpoints.weights(planned))
            stage.export(folder)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    files = {path.relative_to(folder).as_posix(): digest(path) for path in paths}
    scores = {planned.name: checkpoints.result(planned) or {} for planned in plan.stages}
    BUNDLE.write_manifest(
        folder,
        {
            "version": hashlib.sha256(json.dumps(files).encode()).hexdigest()[:12],
            "recipe": recipe.model_dump(mode="json"),
            "data": dataset.fingerprints,
            "scores": scores,
            "files": files,
        },
    )
    return scores
