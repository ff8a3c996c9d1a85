"""What each worker does in a run: the stages that are left, one after another."""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import ray
import torch

from crs_core.errors import UserError
from crs_core.training.feed import Feed
from crs_core.training.plan import plan_stages
from crs_core.training.stage import Peers, Stage
from ray_jobs.training.engine import Engine
from ray_jobs.training.job import Job
from ray_jobs.training.loop import Worker, train_stage

OUT_OF_MEMORY = (
    "A GPU ran out of memory. Add --set engine.recompute=true or --set engine.zero=3, or more "
    "workers, and the run resumes."
)


@dataclass(frozen=True)
class Assignment:
    job: Job
    feeds: Mapping[str, tuple[list[int], int]]
    """For each stage to train, its `Feed`'s lengths and size."""

    def __call__(self, hub: Any, peers: Peers) -> None:
        try:
            self._train(hub, peers)
        except torch.OutOfMemoryError:
            ray.get(hub.tell.remote(UserError(OUT_OF_MEMORY)))
            raise
        except UserError as error:
            ray.get(hub.tell.remote(error))
            raise

    def _train(self, hub: Any, peers: Peers) -> None:
        def packed(stage: str, rows: Sequence[int]) -> list[bytes]:
            examples: list[bytes] = ray.get(hub.take.remote(stage, rows))
            return examples

        job, dataset = self.job, self.job.enter()
        emit = hub.tell.remote if peers.rank == 0 else lambda _: None
        worker = Worker(job.recipe, dataset, job.checkpoints, peers, _engine, emit)
        for planned in plan_stages(job.recipe, dataset).stages:
            if planned.name in self.feeds:
                feed = Feed(*self.feeds[planned.name], partial(packed, planned.name))
                train_stage(planned, feed, worker)
                gc.collect()  # Cycles would keep its weights on the GPU during the next stage.
        packed("", [])  # Calls arrive in order, so all its news is there now.


def _engine(stage: Stage[Any]) -> Engine:
    options = stage.recipe.engine
    if stage.peers.size == 1 and options.zero == "auto" and not options.offload:
        return Engine(stage)  # There is nothing to shard.
    from ray_jobs.training.sharding import ShardedEngine

    return ShardedEngine(stage)
