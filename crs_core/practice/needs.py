"""How far practice chats stand in for real ones."""

from crs_core.data.dataset import Dataset
from crs_core.recipes.options import Recipe

ENOUGH_TO_TRAIN = 1000
# Of all splits. Validation's tenth of fewer would choose weights by luck.
ENOUGH_TO_VALIDATE = 50


def practice_share(recipe: Recipe, dataset: Dataset) -> float:
    """From 1 with no real chats to 0 with enough."""
    lacking = max(1 - dataset.counts["recommendations"] / ENOUGH_TO_TRAIN, 0)
    return lacking if _practises(recipe, dataset) else 0


def is_synthetic(recipe: Recipe, dataset: Dataset) -> bool:
    """Whether training is scored on practice chats."""
    return _practises(recipe, dataset) and dataset.chat_count < ENOUGH_TO_VALIDATE


def _practises(recipe: Recipe, dataset: Dataset) -> bool:
    options = recipe.recommender
    return options.enabled and options.practice > 0 and dataset.counts["catalog"] > 0
