"""What is to be trained, and where its files are."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.recipes.options import Recipe
from crs_core.training.checkpoints import Checkpoints
from ray_jobs.cluster.reach import Sight, check_sight


@dataclass(frozen=True)
class Job:
    recipe: Recipe
    data: Place
    checkpoints: Checkpoints
    sights: tuple[Sight, ...]
    """What a worker must see as the driver does."""
    directory: Path = field(default_factory=Path.cwd)
    """What the recipe's model folders are relative to."""

    def enter_directory(self) -> None:
        if self.directory.is_dir():
            os.chdir(self.directory)

    def enter(self) -> Dataset:
        """On a worker, whose node may have joined after the driver looked."""
        self.enter_directory()
        if problem := check_sight(self.sights):
            raise UserError(f"A worker {problem}")
        return Dataset.open(self.data.location, examples=False)
