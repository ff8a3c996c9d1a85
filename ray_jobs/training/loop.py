"""The one training loop. It runs every stage, on one worker or many."""

import math
import random
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.recipes.options import Recipe, Schedule
from crs_core.training.batches import BatchPlan
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import PlannedStage, plan_stages
from crs_core.training.stage import Peers, Total
from crs_core.training.weights import save_weights
from ray_jobs.training.engine import Engine, autocast
from ray_jobs.training.events import Emit, Event


@dataclass(frozen=True)
class Worker:
    peers: Peers
    device: torch.device
    engine: type[Engine]
    emit: Emit


def train_stages(
    recipe: Recipe, dataset: Dataset, checkpoints: Checkpoints, worker: Worker
) -> None:
    """Trains the recipe's stages that `checkpoints` doesn't hold finished."""
    for planned in plan_stages(recipe, dataset).stages:
        if checkpoints.result(planned) is not None:
            worker.emit(Event(planned.name, "reused"))
            continue
        scores = _train_stage(planned, recipe, dataset, checkpoints, worker)
        if worker.peers.rank == 0:
            checkpoints.finish(planned, scores)
        worker.peers.sum([0])  # The next stage reads what the first worker has just written.


def lr_factor(schedule: Schedule, step: int, steps: int) -> float:
    warmup = math.ceil(schedule.warmup * steps)
    if step < warmup:
        return (step + 1) / warmup
    return (steps - step) / (steps - warmup) if schedule.decay == "linear" else 1.0


def _train_stage(
    planned: PlannedStage,
    recipe: Recipe,
    dataset: Dataset,
    checkpoints: Checkpoints,
    worker: Worker,
) -> dict[str, float]:
    torch.manual_seed(recipe.seed)
    stage = planned.stage(recipe, dataset, worker.peers).to(worker.device)
    train, valid = stage.examples()
    valid = random.Random(recipe.seed).sample(
        valid, min(len(valid), stage.schedule.validation_size)
    )
    earlier = {other.name: checkpoints.weights(other) for other in planned.earlier}
    with autocast(recipe.engine, worker.device):
        stage.start(
            train + valid, earlier, lambda *at: worker.emit(Event(stage.name, "encoding", *at))
        )
    torch.manual_seed(recipe.seed + worker.peers.rank)  # Each worker has its own dropout.
    engine = worker.engine(stage, worker.device)
    scores = _Fit(engine, checkpoints.weights(planned), worker.emit).run(train, valid)
    engine.close()
    return scores


class _Fit:
    """One stage's steps. `weights` always holds the best that validation has seen."""

    def __init__(self, engine: Engine, weights: Path, emit: Emit) -> None:
        self.engine, self.stage, self.peers = engine, engine.stage, engine.stage.peers
        self.weights, self.emit = weights, emit
        self.best: dict[str, float] = {}

    def run(self, train: Sequence[Any], valid: Sequence[Any]) -> dict[str, float]:
        stage, schedule = self.stage, self.stage.schedule
        if not self.weights.exists() or not train:  # A rerun mustn't wipe what a crash has left.
            self._keep({"step": 0})
        if not train:
            self.emit(Event(stage.name, "empty"))
            return self.best
        plan = BatchPlan([stage.length(example) for example in train], schedule, stage.recipe.seed)
        count = schedule.validations
        checks = {math.ceil(plan.steps * (n + 1) / count) for n in range(count)}
        work, seconds = 0, 0.0
        self.emit(Event(stage.name, "training", 0, plan.steps))
        for step in range(plan.steps):
            started, batch = time.perf_counter(), [train[n] for n in plan[step]]
            self.engine.scale_lr(lr_factor(schedule, step, plan.steps))
            metrics = self._step(batch, step)
            if step == 1:  # The first step also pays for allocating memory.
                work, seconds = 0, 0.0
            work += sum(map(stage.work, batch))
            seconds += time.perf_counter() - started
            metrics[f"{stage.unit}_per_s"] = work / seconds
            self.emit(Event(stage.name, "training", step + 1, plan.steps, metrics))
            if step + 1 in checks:
                scores = self._validate(valid, step)
                self.emit(Event(stage.name, "validation", step + 1, plan.steps, scores))
                if self._improves(scores):
                    self._keep({"step": step + 1, **scores})
        return self.best | {f"{stage.unit}_per_s": work / seconds}

    def _step(self, batch: Sequence[Any], step: int) -> dict[str, float]:
        self.stage.train()
        totals, sums, counts = self._measure(batch, step)
        # Each worker's sum over the global count, so that the gradients add up to the batch's.
        parts: list[Tensor] = [t.weight * t.sum / (counts[name] or 1) for name, t in totals.items()]
        self.engine.update(sum(parts[1:], parts[0]))  # A measure may be on the CPU.
        return _means(sums, counts)

    @torch.no_grad()
    def _validate(self, examples: Sequence[Any], step: int) -> dict[str, float]:
        self.stage.eval()
        self._check_finite([p.sum().item() for p in self.stage.parameters()], step)
        examples, size = sorted(examples, key=self.stage.length), self.stage.schedule.batch
        sums: Counter[str] = Counter()
        counts: Counter[str] = Counter()
        for start in range(0, len(examples), size):
            _, batch_sums, batch_counts = self._measure(examples[start : start + size], step)
            sums.update(batch_sums)
            counts.update(batch_counts)
        return _means(sums, counts)

    def _measure(
        self, batch: Sequence[Any], step: int
    ) -> tuple[dict[str, Total], dict[str, float], dict[str, float]]:
        """This worker's totals, and their sums and counts over all workers."""
        share = self.peers.share(batch)
        totals = self.engine.forward(share or batch[:1], step)
        if not share:  # It must still make the others' calls, but counts for nothing.
            totals = {name: Total(0 * t.sum, 0, t.weight) for name, t in totals.items()}
        values = self.peers.sum([x for t in totals.values() for x in (t.sum.item(), t.count)])
        self._check_finite(values, step)
        sums, counts = (dict(zip(totals, values[n::2], strict=True)) for n in (0, 1))
        return totals, sums, counts

    def _check_finite(self, values: Sequence[float], step: int) -> None:
        if not all(map(math.isfinite, values)):
            name = self.stage.name
            raise UserError(
                f"The {name} loss turned NaN or infinite at step {step + 1}. The last good "
                f"checkpoint is {self.weights}. "
                f"Lower {name}.lr or {name}.pretrained_lr, and run again."
            )

    def _improves(self, scores: dict[str, float]) -> bool:
        """With nothing to validate on, the newest weights are the best."""
        metric, sign = self.stage.metric, 1 if self.stage.higher_is_better else -1
        return metric not in self.best or sign * scores[metric] >= sign * self.best[metric]

    def _keep(self, scores: dict[str, float]) -> None:
        self.best = scores
        if self.peers.rank == 0:
            save_weights(self.stage, self.weights)


def _means(sums: Any, counts: Any) -> dict[str, float]:
    return {name: sums[name] / counts[name] for name in sums if counts[name]}
