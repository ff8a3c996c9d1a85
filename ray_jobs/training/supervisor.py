"""Keeps a group of workers training until the stages are finished, replacing those it loses."""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import ray

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.training.feed import Feed
from crs_core.training.plan import PlannedStage
from ray_jobs.cluster.capacity import Scale, refitted
from ray_jobs.training.assignment import Assignment
from ray_jobs.training.events import Emit, Event, note
from ray_jobs.training.group import run_group, running_hub
from ray_jobs.training.job import Job

SECONDS_BETWEEN_LOOKS = 0.5
EXAMPLES_A_CALL = 2000


def supervise(
    job: Job, dataset: Dataset, stages: Sequence[PlannedStage], scale: Scale, emit: Emit
) -> None:
    """If `emit` raises, the workers stop and its error is raised here."""
    if not stages:
        return
    with running_hub() as hub:
        feeds = {planned.name: _stock(hub, planned, job, dataset) for planned in stages}
        failures = 0
        while True:
            emit(note(f"Training {', '.join(feeds)}. {scale}"))
            relay = _Relay(hub, emit)
            with relay.running():
                failure = run_group(Assignment(job, feeds), hub, scale, lambda s: emit(note(s)))
            if failure is None:
                return
            failures = 1 if relay.saved else failures + 1
            if failures > job.recipe.engine.retries:
                raise UserError(
                    f"A worker failed. The same command resumes. Ray reports:\n{failure}"
                )
            emit(note(f"A worker was lost ({_cause(failure)}). Going on from the last checkpoint."))
            scale = refitted(scale)


def _stock(hub: Any, planned: PlannedStage, job: Job, dataset: Dataset) -> tuple[list[int], int]:
    feed = Feed.of(planned.stage, job.recipe, dataset)
    for start in range(0, feed.size, EXAMPLES_A_CALL):
        rows = range(feed.size)[start : start + EXAMPLES_A_CALL]
        ray.get(hub.stock.remote(planned.name, feed.packed(rows)))
    return list(feed.lengths), feed.size


class _Relay:
    """Brings the workers' events to the driver, and raises a worker's `UserError`."""

    def __init__(self, hub: Any, emit: Emit) -> None:
        self._hub, self._emit, self._ended, self.saved = hub, emit, threading.Event(), False

    @contextmanager
    def running(self) -> Iterator[None]:
        with ThreadPoolExecutor(1) as pool:
            relaying = pool.submit(self._run)
            try:
                yield
            finally:
                self._ended.set()
            relaying.result()

    def _run(self) -> None:
        """It can't wait for the news to end: after a hang-up the workers are still adding to it."""
        last_look = False
        try:
            while not last_look:
                last_look = self._ended.wait(SECONDS_BETWEEN_LOOKS)
                self._pass_on(ray.get(self._hub.news.remote()))
        except BaseException:
            self._hub.halt.remote()
            raise

    def _pass_on(self, news: Sequence[Event | UserError]) -> None:
        for each in news:
            if isinstance(each, UserError):
                raise each
            self.saved |= each.phase == "saved"
            self._emit(each)


def _cause(failure: Exception) -> str:
    errors = list(getattr(failure, "worker_failures", {}).values()) or [failure]
    return " ".join(str(errors[0]).strip().split("\n")[0].split())[:160].rstrip(".")
