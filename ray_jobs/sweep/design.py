"""What a space means for a recipe and a dataset: its values, its judges, the stages it leaves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import geometric_mean
from typing import Any, Self

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError, nearest
from crs_core.recipes import changed, dotted
from crs_core.recipes.options import Recipe
from crs_core.training.plan import STAGES, Plan, plan_stages
from tune_spaces import Domain, Space, Span

# Without a pool these change a fingerprint, and nothing else.
SELECTION = {"knoformer.picks", "knoformer.weak_weight"}


@dataclass(frozen=True)
class Design:
    recipe: Recipe
    options: dict[str, Domain]
    judges: tuple[str, ...]
    shared: frozenset[str]
    """The fingerprints of the stages that no option touches."""

    @classmethod
    def of(cls, space: Space, recipe: Recipe, dataset: Dataset) -> Self:
        plan = plan_stages(recipe, dataset)
        options = {key: _as_read(key, domain, recipe) for key, domain in space.options.items()}
        touches = {key: _touched(key, d, recipe, dataset, plan) for key, d in options.items()}
        touched = {name for names in touches.values() for name in names}
        exported = [planned.name for planned in plan.stages if planned.stage.exports]
        judges = [name for name in exported if name in (space.judges or touched)]
        for key, names in touches.items():
            if not names & set(judges):
                raise UserError(f"The space searches {key}, but {_idle(key, plan, names)}.")
        for name in space.judges:
            if name not in judges:
                raise UserError(f'The space is judged by "{name}". {nearest(name, exported)}')
        if SELECTION & {*space.options} and not (
            dataset.counts["knowledge"] or "recommender" in exported
        ):
            raise UserError(
                "The space searches how knowledge is selected, but the dataset has none. "
                "Prepare it with a catalogue, or with chats that have `knowledge`."
            )
        votes = [key for key in space.options if key.startswith("contrastive.relevance.")]
        if votes and not dataset.counts["requests.train"]:
            raise UserError(f"The space searches {votes[0]}, but the dataset has no requests.")
        if not dataset.counts["chats.valid"]:
            raise UserError("Trials are scored on validation chats, and the dataset has none.")
        shared = (planned.fingerprint for planned in plan.stages if planned.name not in touched)
        return cls(recipe, options, tuple(judges), frozenset(shared))

    def base(self) -> dict[str, Any]:
        """The recipe's own values of the options that are searched."""
        return {key: dotted(self.recipe)[key] for key in self.options}

    def described(self) -> dict[str, Any]:
        """What a resumed sweep must have in common with this one, as JSON."""
        return {"judges": self.judges} | {
            f"space.{key}": domain.model_dump() if isinstance(domain, Span) else domain
            for key, domain in self.options.items()
        }

    @property
    def size(self) -> float:
        """How many different settings there are."""

        def choices(key: str, domain: Domain) -> float:
            if not isinstance(domain, Span):
                return len(domain)
            return domain.high - domain.low + 1 if self.is_whole(key) else math.inf

        return math.prod(choices(*option) for option in self.options.items())

    def is_whole(self, key: str) -> bool:
        """Whether the option takes whole numbers only."""
        span = self.options[key]
        assert isinstance(span, Span)
        return isinstance(dotted(changed(self.recipe, {key: span.low}))[key], int)

    def score(self, metrics: Mapping[str, Mapping[str, float]]) -> float:
        """In percent, from the validation of the judges that have had one."""
        scores = []
        for stage in STAGES:
            if stage.name in self.judges and stage.name in metrics:
                if (value := metrics[stage.name].get(stage.metric)) is None:
                    raise UserError(f"The validation chats hold nothing to score {stage.name} on.")
                # The others' metric is a loss for each token, which gives that token's likelihood.
                scores.append(value if stage.higher_is_better else 100 * math.exp(-value))
        return geometric_mean(scores) if all(scores) else 0.0


def _as_read(key: str, domain: Domain, recipe: Recipe) -> Domain:
    """Choices as a recipe holds them, each once. To YAML, 1e-3 is text."""
    if isinstance(domain, Span):
        return domain
    values = [dotted(changed(recipe, {key: choice}))[key] for choice in domain]
    return [value for n, value in enumerate(values) if value not in values[:n]]


def _touched(key: str, domain: Domain, recipe: Recipe, dataset: Dataset, plan: Plan) -> set[str]:
    """The stages that differ between its values. Trying each also finds any that is wrong."""
    own, names = {planned.name: planned.fingerprint for planned in plan.stages}, set[str]()
    for value in (domain.low, domain.high) if isinstance(domain, Span) else domain:
        stages = plan_stages(changed(recipe, {key: value}), dataset).stages
        names |= {
            planned.name for planned in stages if own.get(planned.name) != planned.fingerprint
        }
    return names


def _idle(key: str, plan: Plan, touched: set[str]) -> str:
    section = key.partition(".")[0]
    if section in plan.skipped:
        return f"its stage can't be trained: {plan.skipped[section]}. Add that with `crs prepare`"
    if touched:
        return "no stage that judges the trials depends on it. Change `judges`, or leave it out"
    return "it changes nothing that this recipe trains. Choose another --recipe, or leave it out"
