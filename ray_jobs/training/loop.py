"""The one training loop. It runs every stage, on one worker or many."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch

from crs_core.bundle.folder import Bundle
from crs_core.data.dataset import Dataset
from crs_core.recipes.options import Recipe, Schedule
from crs_core.training.batches import BatchPlan
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.feed import Feed
from crs_core.training.plan import PlannedStage
from crs_core.training.stage import Opening, Peers, Stage
from crs_core.training.weights import load_weights
from ray_jobs.training.engine import Engine, autocast
from ray_jobs.training.events import Emit, Event, note
from ray_jobs.training.keeping import Keeper
from ray_jobs.training.steps import Steps


@dataclass(frozen=True)
class Worker:
    recipe: Recipe
    dataset: Dataset
    checkpoints: Checkpoints
    peers: Peers
    engine: Callable[[Stage[Any]], Engine]
    emit: Emit


def train_stage(planned: PlannedStage, feed: Feed, worker: Worker) -> None:
    """From its newest whole checkpoint, or else from the start, until it is finished."""
    stored = worker.checkpoints.of(planned)
    latest = stored.latest(worker.peers)
    if latest and latest.finished:
        return
    stage = _started(planned, feed, worker)
    if latest:
        with (stored.place / latest.weights).reading() as weights:
            load_weights(stage, weights)
    engine = worker.engine(stage)
    keeper = Keeper(engine, stored, latest)
    if feed.train:
        _Fit(engine, feed, keeper, worker.emit).run()
    else:
        worker.emit(note("not trained, because none of its examples is usable", stage.name))
        keeper.finish(0, {"step": 0}, {})
    engine.close()


def lr_factor(schedule: Schedule, step: int, steps: int) -> float:
    warmup = math.ceil(schedule.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    return (steps - step) / (steps - warmup) if schedule.decay == "linear" else 1.0


def _started(planned: PlannedStage, feed: Feed, worker: Worker) -> Stage[Any]:
    recipe, peers, checkpoints = worker.recipe, worker.peers, worker.checkpoints
    torch.manual_seed(recipe.seed)
    stage = planned.stage(recipe, worker.dataset, peers)
    with ExitStack() as stack, autocast(recipe.engine, peers.device):
        opening = Opening(
            lambda: feed.take(peers.share(feed.train)),
            lambda: feed.take(peers.share(feed.valid)),
            {e.name: stack.enter_context(checkpoints.result(e))[0] for e in planned.earlier},
            checkpoints.cache,
            lambda done, total: worker.emit(Event(stage.name, "encoding", done, total)),
            Bundle.open(checkpoints.parent.location) if recipe.parent else None,
        )
        stage.start(opening)
    return stage


class _Fit:
    """One stage's steps."""

    def __init__(self, engine: Engine, feed: Feed, keeper: Keeper, emit: Emit) -> None:
        self._engine, self._stage, self._keeper, self._emit = engine, engine.stage, keeper, emit
        self._steps = Steps(engine, feed)
        self._plan = BatchPlan(feed.lengths, self._stage.schedule, self._stage.recipe.seed)
        self._saved = time.monotonic()

    def run(self) -> None:
        stage, schedule, steps = self._stage, self._stage.schedule, self._plan.steps
        count, first = schedule.validations, self._resume()
        checks = {math.ceil(steps * (n + 1) / count) for n in range(count)}
        work, seconds = 0.0, 0.0
        self._emit(Event(stage.name, "training", first, steps))
        for step in range(first, steps):
            started = time.perf_counter()
            self._engine.scale_lr(lr_factor(schedule, step, steps))
            metrics, done = self._steps.train(self._plan[step], step)
            if step == first + 1:  # The first step also pays for allocating memory.
                work, seconds = 0, 0.0
            work, seconds = work + done, seconds + time.perf_counter() - started
            speed = {
                f"{stage.unit}_per_s": work / seconds,
                "steps_per_s": max(step - first, 1) / seconds,
            }
            self._emit(Event(stage.name, "training", step + 1, steps, metrics | speed))
            best = self._best(step) if step + 1 in checks else None
            if step + 1 == steps:
                self._keeper.finish(steps, best, speed)
            elif best or self._is_time():
                self._keeper.save(step + 1, best)
            else:
                continue
            self._saved = time.monotonic()
            self._emit(Event(stage.name, "saved", step + 1, steps))

    def _resume(self) -> int:
        """The first step to take."""
        if (latest := self._keeper.latest) is None:
            return 0
        self._engine.scale_lr(0)  # A step that moves nothing makes the optimizer's state.
        self._steps.train(self._plan[latest.step], latest.step)
        self._keeper.restore_moments(latest)
        self._emit(note(f"resumed after step {latest.step}", self._stage.name))
        return latest.step

    def _best(self, step: int) -> dict[str, float] | None:
        """Validation's scores, if they are the best so far. With nothing to score, they are."""
        stage, scores = self._stage, self._steps.validate(step)
        self._emit(Event(stage.name, "validation", step + 1, self._plan.steps, scores))
        best = self._keeper.latest.scores if self._keeper.latest else {}
        metric, sign = stage.metric, 1 if stage.higher_is_better else -1
        improves = metric not in best or sign * scores[metric] >= sign * best[metric]
        return {"step": step + 1, **scores} if improves else None

    def _is_time(self) -> bool:
        """The workers' clocks differ, so any one of them decides for all."""
        late = time.monotonic() - self._saved >= 60 * self._stage.recipe.engine.checkpoint_minutes
        return self._stage.peers.sum([late])[0] > 0
