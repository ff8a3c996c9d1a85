"""A run's recipe, losses, scores and throughput, in MLflow."""

import logging
import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from crs_core.errors import UserError

SECONDS_BETWEEN_WRITES = 10


class Run:
    """Once the run has started, a tracking server that fails doesn't stop the training."""

    def __init__(self, client: MlflowClient, run_id: str) -> None:
        self._client, self.id = client, run_id
        self._waiting: list[Metric] = []
        self._written = time.monotonic()
        self._warned = False

    def log(self, metrics: Mapping[str, float], step: int) -> None:
        now = int(time.time() * 1000)
        self._waiting += [Metric(name, value, now, step) for name, value in metrics.items()]
        if time.monotonic() - self._written > SECONDS_BETWEEN_WRITES:
            self._write()

    def end(self, status: str) -> None:
        self._write()
        with self._tolerated():
            self._client.set_terminated(self.id, status)

    def _write(self) -> None:
        with self._tolerated():
            self._client.log_batch(self.id, metrics=self._waiting)
            self._waiting = []
        self._written = time.monotonic()

    @contextmanager
    def _tolerated(self) -> Iterator[None]:
        try:
            yield
        except MlflowException as error:
            if not self._warned:
                print(f"MLflow failed, and training goes on: {error.message}", file=sys.stderr)
            self._warned = True


@contextmanager
def tracked(name: str, parameters: Mapping[str, Any]) -> Iterator[Run]:
    """A run at MLFLOW_TRACKING_URI, or else in `mlflow.db` in the current folder."""
    logging.getLogger("mlflow").setLevel(logging.ERROR)
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")  # The default takes minutes.
    uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path('mlflow.db').resolve()}"
    title = os.environ.get("MLFLOW_EXPERIMENT_NAME", "crs")
    try:
        client = MlflowClient(uri)
        found = client.get_experiment_by_name(title)
        experiment = found.experiment_id if found else client.create_experiment(title)
        run = Run(client, client.create_run(experiment, run_name=name).info.run_id)
        client.log_batch(run.id, params=[Param(k, str(v)) for k, v in parameters.items()])
    except MlflowException as error:
        cause = error.message.strip().splitlines()[0].partition(" with exception")[0][:300]
        raise UserError(f"Can't log to MLflow. Check MLFLOW_TRACKING_URI. ({cause})") from None
    status = "KILLED"
    try:
        yield run
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        run.end(status)
