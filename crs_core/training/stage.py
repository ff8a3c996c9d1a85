"""A stage: a module, its examples, its loss and its validation metric."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn

from crs_core.bundle.folder import Bundle
from crs_core.data.dataset import Dataset
from crs_core.places import Place
from crs_core.recipes.options import Recipe
from crs_core.sections import Schedule

Example = TypeVar("Example")
T = TypeVar("T")

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Total:
    """A sum over one worker's examples. The loop divides it by the count over all workers."""

    sum: Tensor
    count: float
    weight: float = 1.0


class Peers:
    """The workers that train together. This base is a worker on its own."""

    rank = 0
    size = 1
    device = torch.device("cpu")

    def sum(self, values: Sequence[float]) -> list[float]:
        return list(values)

    def gather(self, value: T) -> list[T]:
        """Every worker's value, by rank."""
        return [value]

    def broadcast(self, value: T, source: int = 0) -> T:
        """The `source` rank's value."""
        return value

    def share(self, values: Sequence[T]) -> Sequence[T]:
        return values[self.rank :: self.size]

    def tally(self, values: Iterable[int]) -> Counter[int]:
        """How often each stands among all the workers' values."""
        return sum(self.gather(Counter(values)), Counter())


@dataclass(frozen=True)
class Opening(Generic[Example]):
    """What a stage has before its first step. The examples are this worker's share."""

    train: Callable[[], Sequence[Example]]
    valid: Callable[[], Sequence[Example]]
    earlier: Mapping[str, Path]
    """Finished stages' weights."""
    cache: Place
    progress: Progress
    parent: Bundle | None = None
    """The bundle to go on from."""


class Stage(nn.Module, ABC, Generic[Example]):
    """Every worker must call the same modules in the same order, whatever its examples hold.

    A worker's `dataset` has no chats and no requests. Only `examples` reads those.
    """

    name: ClassVar[str]
    """Also the recipe's section that holds the stage's schedule."""
    inputs: ClassVar[tuple[str, ...]]
    """The dataset's tables that the stage reads."""
    options: ClassVar[tuple[str, ...]]
    """The recipe's other sections that it reads."""
    needs: ClassVar[tuple[str, str]]
    """The dataset's count that must not be zero, and the user's name for what it counts."""
    optional: ClassVar[bool] = False
    """Whether the stage is skipped, rather than refused, on a dataset without that."""
    needs_catalog: ClassVar[bool] = True
    exports: ClassVar[bool] = False
    """Whether it has a part in the bundle. Pre-training has none."""
    metric: ClassVar[str]
    higher_is_better: ClassVar[bool] = False
    unit: ClassVar[str]

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__()
        self.recipe, self.dataset, self.peers = recipe, dataset, peers
        self.schedule: Schedule = getattr(recipe, self.name)

    @classmethod
    @abstractmethod
    def wanted(cls, recipe: Recipe) -> bool: ...

    @classmethod
    def has_input(cls, recipe: Recipe, dataset: Dataset) -> bool:
        return dataset.counts[cls.needs[0]] > 0

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        """The earlier stages whose weights `start` takes, if they ran."""
        return ()

    @classmethod
    @abstractmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Example], list[Example]]:
        """For training and for validation."""

    @classmethod
    def length(cls, recipe: Recipe, example: Example) -> int:
        """Examples of like length are batched together."""
        return 0

    @abstractmethod
    def start(self, opening: Opening[Example]) -> None:
        """Takes over earlier weights, and computes what no step will change."""

    @abstractmethod
    def forward(self, examples: Sequence[Example], step: int) -> dict[str, Total]:
        """The losses. Outside training also the scores, which have no weight."""

    @abstractmethod
    def pretrained(self) -> list[nn.Parameter]:
        """The parameters that learn at `pretrained_lr`."""

    def counts(self, examples: Sequence[Example]) -> dict[str, float] | None:
        """The counts that `forward` would return, if they are known without it."""
        return None

    def work(self, example: Example) -> int:
        """How many of `unit` the example holds, for throughput."""
        return 1

    def export(self, bundle: Path) -> None:
        """Writes the stage's part of the bundle."""
        raise NotImplementedError
