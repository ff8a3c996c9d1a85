"""Which of a paper's tables the datasets allow, and the models that their rows need."""

import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Split, Suggestion
from crs_core.errors import UserError, nearest
from crs_core.evaluation.scores import sampled
from crs_core.places import Place
from crs_core.recipes import changed, decisive, flatten, load_recipe, with_settings
from crs_core.recipes.options import Recipe
from crs_core.storage import json_digest
from ray_jobs.order import open_dataset
from ray_jobs.reproduce.papers import Paper, Table

SMOKE_CHATS, SMOKE_SUGGESTIONS, SMOKE_REPLIES = 32, 256, 16


class _Sample(Dataset):
    """Making all of a full dataset's examples would be most of a smoke run."""

    def chats(self, split: Split) -> list[Conversation]:
        return sampled(super().chats(split), SMOKE_CHATS)

    def suggestions(self, split: Split) -> list[Suggestion]:
        return sampled(super().suggestions(split), SMOKE_SUGGESTIONS)


@dataclass(frozen=True)
class Model:
    """One bundle. Its name changes with anything that bears on its weights."""

    name: str
    data: str = field(compare=False)
    recipe: Recipe = field(compare=False)
    options: Mapping[str, Any] = field(compare=False)
    """What the name is a digest of."""


@dataclass(frozen=True)
class Study:
    paper: Paper
    places: Mapping[str, Place]
    datasets: Mapping[str, Dataset]
    settings: Sequence[str]
    smoke: bool

    @classmethod
    def of(cls, paper: Paper, data: Sequence[str], settings: Sequence[str], smoke: bool) -> Self:
        """`data` holds `NAME=DATASET`, or a dataset alone."""
        locations = _named(paper, data)
        datasets = {name: open_dataset(location) for name, location in locations.items()}
        if smoke:
            datasets = {name: _Sample(**vars(whole)) for name, whole in datasets.items()}
        places = {name: Place.of(location) for name, location in locations.items()}
        study = cls(paper, places, datasets, settings, smoke)
        if not study.splits:
            first = next(table for table in paper.tables if table.data in datasets)
            raise UserError(f"No table can be filled. {study.lack(first)}")
        return study

    @property
    def replies(self) -> int:
        """Diversity falls as the replies grow in number, so a table needs them all."""
        return SMOKE_REPLIES if self.smoke else sys.maxsize

    @cached_property
    def splits(self) -> dict[Model, list[Split]]:
        """Every model, and what it is scored on."""
        found: dict[Model, list[Split]] = {}
        for table in self.paper.tables:
            for model in dict.fromkeys(self.models(table).values()):
                if table.split not in found.setdefault(model, []):
                    found[model].append(table.split)
        return found

    def lack(self, table: Table) -> str | None:
        """Why the table can't be filled."""
        if table.data not in self.datasets:
            return f"It needs --data {table.data}=DATASET."
        if not self.datasets[table.data].counts.get(f"chats.{table.split}"):
            return f'The {table.data} dataset has no chats in its "{table.split}" split.'
        return None

    def models(self, table: Table) -> dict[str, Model]:
        """By row."""
        rows = {} if self.lack(table) else table.rows
        return {name: self._model(table, row.system) for name, row in rows.items() if row.system}

    def _model(self, table: Table, system: str) -> Model:
        """The system's options come last, or `--set` could undo an ablation."""
        base = changed(load_recipe(table.recipe), flatten(self.paper.smoke) if self.smoke else {})
        recipe = changed(with_settings(base, self.settings), flatten(self.paper.systems[system]))
        options = decisive(recipe) | flatten({"data": self.datasets[table.data].fingerprints})
        key = json_digest(options)[:8]
        return Model(f"{table.data}-{system}-{key}", table.data, recipe, options)


def _named(paper: Paper, data: Sequence[str]) -> dict[str, str]:
    locations: dict[str, str] = {}
    for given in data:
        pair = re.fullmatch(r"([\w-]+)=(.*)", given)  # A URI's options have equals signs too.
        name, location = pair.groups() if pair else (next(iter(paper.datasets)), given)
        if name not in paper.datasets:
            hint = nearest(name, paper.datasets)
            raise UserError(f'--data: the paper has no dataset "{name}". {hint}')
        if name in locations:
            names = ", ".join(paper.datasets)
            raise UserError(
                f"--data gives {name} twice. Write NAME=DATASET once each for: {names}."
            )
        locations[name] = location
    return locations
