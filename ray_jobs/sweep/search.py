"""Optuna and ASHA as Ray Tune offers them, each caught up from the ledger."""

import json
from collections.abc import Callable, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search import Searcher
from ray.tune.search.optuna import OptunaSearch

from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Ledger, Trial
from tune_spaces import Span

SCORE, PROGRESS, ERROR = "score", "progress", "failure"
# In percent of a trial. At a quarter and at half of the way, the weaker half stops.
FIRST_RUNG, END = 25, 100
DIGITS = 3
MOST_RANDOM_TRIALS = 10
MOST_DRAWS = 200


Opened = Callable[[Trial], dict[str, int]]
"""Makes a trial ready to run, and gives its Tune config."""


class Given(Searcher):
    def __init__(self, trials: Sequence[Trial], opened: Opened) -> None:
        super().__init__(SCORE, "max")
        self._configs = map(opened, trials)

    def suggest(self, trial_id: str) -> dict[str, int]:
        return next(self._configs)

    def on_trial_complete(self, *details: Any, **more: Any) -> None:
        """It learns nothing."""

    def save(self, checkpoint_path: str) -> None:
        """The ledger is all that resuming needs."""


class Search(OptunaSearch):
    """The trials in `again` come first."""

    def __init__(
        self, design: Design, ledger: Ledger, again: Sequence[Trial], total: int, opened: Opened
    ) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._design, self._ledger, self._again = design, ledger, list(again)
        self._opened, self._draws = opened, dict[str, str]()
        sampler = optuna.samplers.TPESampler(
            seed=design.recipe.seed + len(ledger.trials),
            n_startup_trials=min(max(total // 3, 3), MOST_RANDOM_TRIALS),
            constant_liar=True,
        )
        first = [trial.settings for trial in again]
        if not ledger.trials and _holds(design, design.base()):
            first = [design.base()]
        space = {key: _distribution(design, key) for key in design.options}
        super().__init__(space, SCORE, "max", list(map(self._point, first)), sampler)
        for trial in ledger.searched:
            if trial not in again:
                stopped = trial.state == "stopped"
                self.add_evaluated_point(self._point(trial.settings), trial.score, pruned=stopped)

    def suggest(self, trial_id: str) -> dict[str, int]:
        """Optuna may repeat itself. A repeat is told as pruned, which turns it elsewhere."""
        tried = [trial.settings for trial in self._ledger.searched]
        for draw in range(1, MOST_DRAWS + 1):
            self._draws[trial_id] = f"{trial_id}-{draw}"
            settings = self._settings(super().suggest(self._draws[trial_id]))
            if self._again or settings not in tried or draw == MOST_DRAWS:
                break
            self.on_trial_complete(trial_id)
        return self._opened(self._again.pop(0) if self._again else self._ledger.add(settings))

    def on_trial_complete(self, trial_id: str, result: Any = None, error: bool = False) -> None:
        """With no score it counts as pruned: a stopped trial's doesn't compare with final ones."""
        final = result if result and result.get(PROGRESS) == END and ERROR not in result else None
        super().on_trial_complete(self._draws[trial_id], final, error)

    def on_trial_result(self, trial_id: str, result: dict[str, Any]) -> None:
        """Only a trial's last score guides the search, and a failed one has none."""

    def save(self, checkpoint_path: str) -> None:
        """The ledger is all that resuming needs."""

    def _point(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        """Optuna's choices must be plain values, so they go as JSON."""
        options = self._design.options.items()
        return {
            k: settings[k] if isinstance(d, Span) else json.dumps(settings[k]) for k, d in options
        }

    def _settings(self, point: Mapping[str, Any]) -> dict[str, Any]:
        settings = {}
        for key, domain in self._design.options.items():
            value = point[key]
            if not isinstance(domain, Span):
                value = json.loads(value)
            elif isinstance(value, float):
                value = min(max(float(f"{value:.{DIGITS}g}"), domain.low), domain.high)
            settings[key] = value
        return settings


class Halving(ASHAScheduler):
    """A trial reads its verdict in the ledger and stops itself.

    Tune would kill it, and its workers' CPUs would stay reserved.
    """

    def __init__(self, ledger: Ledger, judges: int) -> None:
        super().__init__(PROGRESS, SCORE, "max", END, FIRST_RUNG, 2, stop_last_trials=False)
        self._ledger, self._last_judge_begins = ledger, round(END * (judges - 1) / judges, 1)
        for trial in ledger.searched:
            if trial.state in ("finished", "stopped"):
                earlier = SimpleNamespace(trial_id=f"earlier-{trial.number}")
                self.on_trial_add(None, earlier)
                for progress, score in trial.curve:
                    super().on_trial_result(None, earlier, {PROGRESS: progress, SCORE: score})

    def on_trial_result(self, controller: Any, trial: Any, result: dict[str, Any]) -> str:
        if result.get(PROGRESS, END) < END:
            record = self._ledger[trial.config["number"]]
            record.curve.append((result[PROGRESS], result[SCORE]))
            if super().on_trial_result(controller, trial, result) == self.STOP:
                record.state = "stopped"
                if result[PROGRESS] > self._last_judge_begins:
                    record.score = result[SCORE]
            self._ledger.save()
        return str(self.CONTINUE)


def _distribution(design: Design, key: str) -> Any:
    domain = design.options[key]
    if not isinstance(domain, Span):
        return CategoricalDistribution([json.dumps(choice) for choice in domain])
    if design.is_whole(key):
        return IntDistribution(int(domain.low), int(domain.high), domain.log)
    return FloatDistribution(domain.low, domain.high, domain.log)


def _holds(design: Design, settings: Mapping[str, Any]) -> bool:
    return all(
        settings[key] is not None and domain.low <= settings[key] <= domain.high
        if isinstance(domain, Span)
        else settings[key] in domain
        for key, domain in design.options.items()
    )
