"""A stage's examples are made once, and each worker is handed only those that it will use."""

import pickle
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

from crs_core.data.dataset import Dataset
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Stage


@dataclass(frozen=True)
class Feed:
    """The training examples come first, and then validation's, from short to long."""

    lengths: Sequence[int]
    """Those of the training examples."""
    size: int
    packed: Callable[[Sequence[int]], Sequence[bytes]]

    @classmethod
    def of(cls, stage: type[Stage[Any]], recipe: Recipe, dataset: Dataset) -> Self:
        train, valid = stage.examples(recipe, dataset)
        most = getattr(recipe, stage.name).validation_size
        valid = random.Random(recipe.seed).sample(valid, min(len(valid), most))
        valid.sort(key=lambda example: stage.length(recipe, example))
        # They pass between a run's own processes, and are never stored.
        packed = [pickle.dumps(example) for example in train + valid]
        lengths = [stage.length(recipe, example) for example in train]
        return cls(lengths, len(packed), lambda rows: [packed[row] for row in rows])

    @property
    def train(self) -> range:
        return range(len(self.lengths))

    @property
    def valid(self) -> range:
        return range(len(self.lengths), self.size)

    def take(self, rows: Sequence[int]) -> list[Any]:
        return list(map(pickle.loads, self.packed(rows)))
