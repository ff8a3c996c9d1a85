"""A run's recipe, losses, scores and throughput, in MLflow."""

import logging
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from crs_core.errors import UserError
from crs_core.places import Place, without_logins
from ray_jobs.submitted import is_discarded
from ray_jobs.training.events import Event

SECONDS_BETWEEN_WRITES = 10
DATABASE = "mlflow.db"


@dataclass(frozen=True)
class Tracker:
    """MLflow at MLFLOW_TRACKING_URI, or else a database in `folder`."""

    uri: str
    folder: Path | None = None

    @classmethod
    def here(cls, folder: Path | None = None) -> Self:
        if uri := os.environ.get("MLFLOW_TRACKING_URI"):
            return cls(uri)
        folder = (folder or Path.cwd()).resolve()
        return cls(f"sqlite:///{folder / DATABASE}", folder)

    @classmethod
    def beside(cls, out: Place) -> Self:
        """As `here`, but for a job, whose current folder doesn't last."""
        in_a_job = is_discarded(Place.of(Path.cwd()))
        tracker = cls.here(out.local.parent if in_a_job and out.local else None)
        if in_a_job and tracker.folder:
            fate = f"goes to {tracker.folder / DATABASE}" if out.local else "ends with the job"
            print(f"MLFLOW_TRACKING_URI is not set, so this run's record {fate}.", file=sys.stderr)
        return tracker

    @cached_property
    def client(self) -> MlflowClient:
        logging.getLogger("mlflow").setLevel(logging.ERROR)
        os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")  # The default takes minutes.
        os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
        return MlflowClient(self.uri)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.uri, self.folder)

    def started(self, name: str, parameters: Mapping[str, Any], parent: str = "") -> "Run":
        """A `parent` has one child of a name, so starting that again gives the same run."""
        title = os.environ.get("MLFLOW_EXPERIMENT_NAME", "crs")
        artifacts = str(self.folder / "mlruns") if self.folder else None
        tags = {"mlflow.parentRunId": parent} if parent else {}
        with explained("log to MLflow"):
            client = self.client
            found = client.get_experiment_by_name(title)
            number = found.experiment_id if found else client.create_experiment(title, artifacts)
            query = f"tags.mlflow.parentRunId = '{parent}' and run_name = '{name}'"
            earlier = client.search_runs([number], query) if parent else []
            made = earlier[0] if earlier else client.create_run(number, tags=tags, run_name=name)
            run = Run(self, made.info.run_id)
            client.log_batch(run.id, params=[Param(k, str(v)) for k, v in parameters.items()])
        return run

    def resumed(self, run: str | None) -> "Run | None":
        """None if this MLflow doesn't have the run any more."""
        with explained("log to MLflow"):
            try:
                if run and self.client.get_run(run).info.lifecycle_stage == "active":
                    return Run(self, run)
            except MlflowException as error:
                if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                    raise
        return None


class Run:
    """Once the run has started, a tracking server that fails doesn't stop the training.

    As a context manager it is running inside the block, and ends as the block does.
    """

    def __init__(self, tracker: Tracker, run_id: str) -> None:
        self.tracker, self.id = tracker, run_id
        self._waiting: list[Metric] = []
        self._written = time.monotonic()
        self._warned = False

    def __enter__(self) -> Self:
        self.reopen()
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        self.end(
            "FAILED" if kind and issubclass(kind, Exception) else "KILLED" if kind else "FINISHED"
        )

    def log(self, metrics: Mapping[str, float], step: int) -> None:
        now = int(time.time() * 1000)
        self._waiting += [Metric(name, value, now, step) for name, value in metrics.items()]
        if time.monotonic() - self._written > SECONDS_BETWEEN_WRITES:
            self.flush()

    def record(self, event: Event) -> None:
        prefix = f"{event.stage}/valid" if event.phase == "validation" else event.stage
        self.log({f"{prefix}/{key}": value for key, value in event.metrics.items()}, event.done)
        if event.phase == "saved":  # A resumed run won't take these steps again.
            self.flush()

    def log_kept(self, scores: Mapping[str, Mapping[str, float]]) -> None:
        self.log({f"{name}/best/{k}": v for name, own in scores.items() for k, v in own.items()}, 0)

    def attach(self, file: Path) -> None:
        with self._tolerated():
            self.tracker.client.log_artifact(self.id, str(file))

    def reopen(self) -> None:
        with self._tolerated():
            self.tracker.client.update_run(self.id, "RUNNING")

    def end(self, status: str, **tags: str) -> None:
        self.flush()
        with self._tolerated():
            for name, value in tags.items():
                self.tracker.client.set_tag(self.id, name, value)
            self.tracker.client.set_terminated(self.id, status)

    def abandon(self) -> None:
        """Ends the run and its children, as far as a killed driver has left them running."""
        with self._tolerated():
            client = self.tracker.client
            own = client.get_run(self.id)
            query = f"tags.mlflow.parentRunId = '{self.id}'"
            for run in (own, *client.search_runs([own.info.experiment_id], query)):
                if run.info.status == "RUNNING":
                    client.set_terminated(run.info.run_id, "KILLED")

    def flush(self) -> None:
        with self._tolerated():
            if self._waiting and self.id:
                self.tracker.client.log_batch(self.id, metrics=self._waiting)
            self._waiting = []
        self._written = time.monotonic()

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each artifact store has its own kinds.
            if not self._warned:
                print(f"MLflow failed, and training goes on: {_cause(error)}", file=sys.stderr)
            self._warned = True


@contextmanager
def explained(action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(
            f"Can't {action} ({_cause(error)}). Is MLFLOW_TRACKING_URI right?"
        ) from None


def _cause(error: Exception) -> str:
    first = without_logins(str(error)).strip().partition("\n")[0]
    return first.partition(" with exception")[0][:300]
