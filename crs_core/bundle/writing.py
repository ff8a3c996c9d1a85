"""Trained stages become a bundle."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

from crs_core.bundle.folder import BUNDLE
from crs_core.data.dataset import Dataset
from crs_core.data.parquet import write_catalog
from crs_core.data.records import Catalog
from crs_core.recipes.options import Recipe
from crs_core.storage import digest
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import Plan
from crs_core.training.stage import Peers
from crs_core.training.weights import load_weights
from crs_core.understanding.usage import Usage


def write_bundle(
    folder: Path, recipe: Recipe, dataset: Dataset, plan: Plan, checkpoints: Checkpoints
) -> Mapping[str, Mapping[str, float]]:
    """Fills the empty `folder`, and returns each stage's validation scores."""
    recommends = any(planned.name == "recommender" for planned in plan.stages)
    write_catalog(folder / "catalog.parquet", dataset.catalog if recommends else Catalog(()))
    (dataset.usage if recommends else Usage()).save(folder / "usage.json")
    scores = {}
    for planned in plan.stages:
        with checkpoints.result(planned) as (weights, scores[planned.name]):
            if planned.stage.exports:
                stage = planned.stage(recipe, dataset, Peers())
                load_weights(stage, weights)
                stage.export(folder)
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    for path in paths:  # safetensors lets only the owner read, and a server may be another user.
        shutil.copymode(folder / "usage.json", path)
    files = {path.relative_to(folder).as_posix(): digest(path) for path in paths}
    options = recipe.model_dump(mode="json")
    BUNDLE.write_manifest(
        folder,
        {
            "version": hashlib.sha256(json.dumps([files, options]).encode()).hexdigest()[:12],
            "recipe": options,
            "data": dataset.fingerprints,
            "scores": scores,
            "files": files,
        },
    )
    return scores
