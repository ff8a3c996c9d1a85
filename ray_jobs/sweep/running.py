"""Runs trials on Ray Tune, and keeps the ledger and MLflow in step with them."""

import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from ray import tune

from crs_core.errors import UserError
from ray_jobs.cluster.nodes import this_node
from ray_jobs.sweep.ledger import Ledger, Trial
from ray_jobs.sweep.report import outcome, worded
from ray_jobs.sweep.search import END, ERROR, PROGRESS, SCORE, Given, Halving, Search
from ray_jobs.sweep.trial import Study, run_trial
from ray_jobs.tracking import Run

TUNE_SETTINGS = {
    "RAY_AIR_NEW_OUTPUT": "0",  # It would print a banner however quiet it is told to be.
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",  # The ledger is always up to date.
    "TUNE_DISABLE_STRICT_METRIC_CHECKING": "1",  # A failed trial reports no score.
    "TUNE_GLOBAL_CHECKPOINT_S": str(10**9),
}
STATUSES = {"finished": "FINISHED", "stopped": "KILLED", "failed": "FAILED"}
TRIAL_DRIVER_BYTES = 10**8


class Trials(tune.Callback):
    """All of it happens in the sweep's driver, which outlives any trial."""

    def __init__(self, study: Study, parent: Run, concurrent: int) -> None:
        self._study, self._parent, self._concurrent = study, parent, concurrent
        self.ledger = Ledger(study.workspace)

    def search(self, total: int) -> None:
        """Until there are `total` trials. Those that a crash or an error cut short run again."""
        again = self._reopened(self.ledger.searched)
        if kept := len(self.ledger.searched) - len(again):
            _say(f"Trials that have ended in an earlier run: {kept}")
        if count := len(again) + max(total - len(self.ledger.searched), 0):
            search = Search(self._study.design, self.ledger, again, total, self._open)
            self._tune(search, count, Halving(self.ledger, len(self._study.design.judges)))

    def run(self, trials: Sequence[Trial]) -> None:
        """Each to its end."""
        if again := self._reopened(trials):
            self._tune(Given(again, self._open), len(again), None)

    def _open(self, trial: Trial) -> dict[str, int]:
        """The trial's Tune config. Its MLflow run is in the ledger before it starts."""
        role = "" if trial.role == "search" else f", a rerun of the {trial.role} recipe"
        _say(f"Trial {trial.number}{role}: {worded(trial.settings)}")
        name = f"trial-{trial.number}"
        try:
            run = self._study.tracker.started(name, trial.settings, self._parent.id)
        except UserError as error:
            _say(f"Trial {trial.number} runs without MLflow. {error}")
        else:
            run.reopen()
            trial.run = run.id
            self.ledger.save()
        return {"number": trial.number}

    def on_trial_result(self, trial: Any, result: dict[str, Any], **details: Any) -> None:
        record = self.ledger[trial.config["number"]]
        if ERROR in result:
            record.state, record.error = "failed", result[ERROR]
        elif result[PROGRESS] == END:
            record.state, record.score = "finished", result[SCORE]
        elif record.state == "running":
            _say(f"Trial {record.number}: {result[PROGRESS]:.0f}% done, score {result[SCORE]:.2f}")
        self.ledger.save()

    def on_trial_complete(self, trial: Any, **details: Any) -> None:
        self._close(self.ledger[trial.config["number"]])

    def on_trial_error(self, trial: Any, **details: Any) -> None:
        record = self.ledger[trial.config["number"]]
        record.state, record.error = "failed", str(trial.get_error()).strip().splitlines()[-1]
        self.ledger.save()
        self._close(record)

    def _close(self, trial: Trial) -> None:
        _say(f"Trial {trial.number}: {outcome(trial)}")
        if trial.run:
            run = Run(self._study.tracker, trial.run)
            run.log({} if trial.score is None else {SCORE: trial.score}, 0)
            run.end(STATUSES[trial.state], state=trial.state)
        for other in self.ledger.trials:
            if other.state in ("finished", "stopped") and other is not self.ledger.best:
                Ledger.folder(self._study.workspace, other.number).remove()

    def _interrupt(self) -> None:
        """Those still running when Tune ends were cut short."""
        for trial in self.ledger.trials:
            if trial.state == "running" and trial.run:
                Run(self._study.tracker, trial.run).end("KILLED")

    def _reopened(self, trials: Sequence[Trial]) -> list[Trial]:
        again = [trial for trial in trials if trial.state in ("running", "failed")]
        for trial in again:
            trial.state, trial.error, trial.curve = "running", None, []
        self.ledger.save()
        return again

    def _tune(self, search: Search | Given, count: int, scheduler: Halving | None) -> None:
        os.environ.update(TUNE_SETTINGS)
        logging.getLogger("ray.tune").setLevel(logging.CRITICAL)
        # A trial's driver takes no CPU from its workers, and sits where the dataset was fetched.
        resources = tune.PlacementGroupFactory(
            [{"memory": TRIAL_DRIVER_BYTES}],
            bundle_label_selector=[{"ray.io/node-id": this_node()}],
        )
        trainable = tune.with_resources(
            tune.with_parameters(run_trial, study=self._study), resources
        )
        config = tune.TuneConfig(
            search_alg=search,
            scheduler=scheduler,
            num_samples=count,
            max_concurrent_trials=self._concurrent,
            reuse_actors=True,
        )
        with tempfile.TemporaryDirectory(prefix="crs-") as state, ExitStack() as stack:
            run = tune.RunConfig(name="ray", storage_path=state, callbacks=[self], verbose=0)
            stack.callback(self._interrupt)
            tune.Tuner(trainable, tune_config=config, run_config=run).fit()


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
