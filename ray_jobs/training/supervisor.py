"""Keeps a group of workers training until the stages are finished, replacing those it loses."""

import pickle
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import ray

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.training.feed import Feed
from crs_core.training.plan import PlannedStage
from ray_jobs.cluster.capacity import Scale, refitted
from ray_jobs.cluster.nodes import on_node
from ray_jobs.training.events import Emit, Event, note
from ray_jobs.training.group import found_no_room, run_group
from ray_jobs.training.hub import Hub
from ray_jobs.training.job import Job
from ray_jobs.training.workers import Orders, work

SECONDS_BETWEEN_LOOKS = 0.5
EXAMPLES_A_CALL = 2000


def supervise(
    job: Job, dataset: Dataset, stages: Sequence[PlannedStage], scale: Scale, emit: Emit
) -> None:
    """If `emit` raises, the workers stop and its error is raised here."""
    if not stages:
        return
    hub = ray.remote(Hub).options(**on_node()).remote()
    try:
        feeds = {planned.name: _stock(hub, planned, job, dataset) for planned in stages}
        failures = 0
        while True:
            emit(note(f"Training {', '.join(feeds)}. {scale}"))
            relay = _Relay(hub, emit)
            failure = _attempt(Orders(pickle.dumps(job), feeds, hub, scale.cpus), scale, relay)
            if failure is None:
                return
            if found_no_room(failure):
                emit(note("The workers are waiting for room on the cluster."))
                scale = refitted(scale)
                continue
            failures = 1 if relay.saved else failures + 1
            if failures > job.recipe.engine.retries:
                raise UserError(
                    f"A worker failed. The same command resumes. Ray reports:\n{failure}"
                )
            emit(note(f"A worker was lost ({_cause(failure)}). Going on from the last checkpoint."))
            scale = refitted(scale)
    finally:
        ray.kill(hub)


def _stock(hub: Any, planned: PlannedStage, job: Job, dataset: Dataset) -> tuple[list[int], int]:
    feed = Feed.of(planned.stage, job.recipe, dataset)
    for start in range(0, feed.size, EXAMPLES_A_CALL):
        rows = range(feed.size)[start : start + EXAMPLES_A_CALL]
        ray.get(hub.stock.remote(planned.name, feed.packed(rows)))
    return list(feed.lengths), feed.size


def _attempt(orders: Orders, scale: Scale, relay: "_Relay") -> Exception | None:
    with ThreadPoolExecutor(1) as pool:
        relaying = pool.submit(relay.run)
        try:
            failure = run_group(work, {"orders": orders}, scale)
        finally:
            relay.ended.set()
        relaying.result()
    return failure


class _Relay:
    """Brings the workers' events to the driver, and raises a worker's `UserError`."""

    def __init__(self, hub: Any, emit: Emit) -> None:
        self._hub, self._emit, self.ended, self.saved = hub, emit, threading.Event(), False

    def run(self) -> None:
        """It can't wait for the news to end: after a hang-up the workers are still adding to it."""
        last_look = False
        try:
            while not last_look:
                last_look = self.ended.wait(SECONDS_BETWEEN_LOOKS)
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
