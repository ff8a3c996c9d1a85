"""Trained stages become a bundle."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from crs_core.bundle.sealing import seal
from crs_core.data.dataset import Dataset
from crs_core.data.parquet import write_catalog
from crs_core.data.records import Catalog
from crs_core.practice.needs import is_synthetic
from crs_core.recipes.options import Recipe
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import Plan
from crs_core.training.stage import Peers
from crs_core.training.weights import load_weights
from crs_core.understanding.usage import Usage


def write_bundle(
    folder: Path,
    recipe: Recipe,
    dataset: Dataset,
    plan: Plan,
    checkpoints: Checkpoints,
    removed: Sequence[str] = (),
) -> Mapping[str, Mapping[str, float]]:
    """Fills the empty `folder`, and returns each stage's validation scores.

    `removed` has the ids that only the bundles before this one had.
    """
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
    manifest: dict[str, object] = {
        "recipe": recipe.model_dump(mode="json"),
        "data": dataset.fingerprints,
        "columns": dataset.columns,
        "scores": scores,
        "synthetic": is_synthetic(recipe, dataset),
    }
    if removed:
        manifest["removed"] = list(removed)
    seal(folder, manifest)
    return scores
