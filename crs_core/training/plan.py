"""Which stages a recipe runs on a dataset, and the fingerprint of each."""

from collections.abc import Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.recipes import decisive
from crs_core.recipes.options import Recipe
from crs_core.sections import Schedule
from crs_core.storage import json_digest
from crs_core.training.stage import Stage

STAGES: tuple[type[Stage[Any]], ...] = tuple(
    resolve_name(section.stage) for _, section in Recipe() if isinstance(section, Schedule)
)


@dataclass(frozen=True)
class PlannedStage:
    """Equal fingerprints mean equal weights, so a finished stage needn't run again."""

    stage: type[Stage[Any]]
    fingerprint: str
    earlier: tuple["PlannedStage", ...]

    @property
    def name(self) -> str:
        return self.stage.name


@dataclass(frozen=True)
class Plan:
    stages: tuple[PlannedStage, ...]
    skipped: dict[str, str]

    def leading_to(self, names: Collection[str]) -> list[PlannedStage]:
        """Those stages, and all that they start from."""
        needed = set(names)
        for planned in reversed(self.stages):
            if planned.name in needed:
                needed |= {other.name for other in planned.earlier}
        return [planned for planned in self.stages if planned.name in needed]


def plan_stages(recipe: Recipe, dataset: Dataset) -> Plan:
    planned: dict[str, PlannedStage] = {}
    skipped = {}
    wanted = [stage for stage in STAGES if stage.wanted(recipe)]
    for stage in wanted:
        _, what = stage.needs
        if stage.needs_catalog and not dataset.counts["catalog"]:
            if recipe.require_inputs or all(other.needs_catalog for other in wanted):
                raise UserError(
                    f"The {stage.name} stage needs a catalogue, and the dataset has none. Add one "
                    "with `crs prepare --catalog`, or train the `knoformer` recipe."
                )
            skipped[stage.name] = "the dataset has no catalogue"
        elif stage.has_input(recipe, dataset):
            earlier = tuple(planned[name] for name in stage.starts_from(recipe) if name in planned)
            fingerprint = _fingerprint(stage, recipe, dataset, earlier)
            planned[stage.name] = PlannedStage(stage, fingerprint, earlier)
        elif stage.optional and not recipe.require_inputs:
            skipped[stage.name] = f"the dataset has no {what}"
        else:
            other = f", or pass --set {stage.name}.enabled=false" if stage.optional else ""
            raise UserError(
                f"The {stage.name} stage needs {what}, and the dataset has none. "
                f"Add them with `crs prepare`{other}."
            )
    return Plan(tuple(planned.values()), skipped)


def _fingerprint(
    stage: type[Stage[Any]], recipe: Recipe, dataset: Dataset, earlier: tuple[PlannedStage, ...]
) -> str:
    sections = {"seed", "parent", "engine", stage.name, *stage.options}
    content = [
        {key: value for key, value in decisive(recipe).items() if key.split(".")[0] in sections},
        recipe.recommender.enabled,
        [dataset.fingerprints[table] for table in stage.inputs],
        [planned.fingerprint for planned in earlier],
    ]
    return json_digest(content)[:16]
