"""What each of Ray Train's workers runs. Ray's controller imports this too, so it stays light."""

import pickle
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import ray
import torch
from ray.train import get_context

from crs_core.errors import UserError
from ray_jobs.training.group import own_device

if TYPE_CHECKING:
    from crs_core.training.stage import Stage
    from ray_jobs.training.engine import Engine
    from ray_jobs.training.job import Job

WORKER_ENVIRONMENT = {
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    # glibc would hand each step's large tensors back to the kernel, and fault them in again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    # The loop runs in a thread, whose own arena would map anything over 64 MB regardless.
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


@dataclass(frozen=True)
class Orders:
    job: bytes
    """A pickled `Job`, whose classes would import the models."""
    feeds: dict[str, tuple[list[int], int]]
    """For each stage to train, its `Feed`'s lengths and size."""
    hub: Any
    threads: int


def work(config: dict[str, Orders]) -> None:
    """If it raises, Ray stops the other workers."""
    orders = config["orders"]
    try:
        _train(orders)
    except torch.OutOfMemoryError:
        advice = (
            "A GPU ran out of memory. Add --set engine.recompute=true or --set engine.zero=3, or "
            "more workers, and the run resumes."
        )
        ray.get(orders.hub.tell.remote(UserError(advice)))
        raise
    except UserError as error:
        ray.get(orders.hub.tell.remote(error))
        raise


def _train(orders: Orders) -> None:
    device, hub = own_device(), orders.hub
    from crs_core.training.feed import Feed
    from crs_core.training.plan import plan_stages
    from ray_jobs.training.collectives import ProcessGroup
    from ray_jobs.training.loop import Worker, train_stage

    def packed(stage: str, rows: Any) -> list[bytes]:
        examples: list[bytes] = ray.get(hub.take.remote(stage, rows))
        return examples

    job: Job = pickle.loads(orders.job)
    dataset, peers = job.enter(), ProcessGroup(device)
    torch.set_num_threads(orders.threads)
    emit = hub.tell.remote if get_context().get_world_rank() == 0 else lambda _: None
    worker = Worker(job.recipe, dataset, job.checkpoints, peers, _engine, emit)
    for planned in plan_stages(job.recipe, dataset).stages:
        if planned.name in orders.feeds:
            feed = Feed(*orders.feeds[planned.name], partial(packed, planned.name))
            train_stage(planned, feed, worker)
    ray.get(hub.take.remote("", []))  # Calls arrive in order, so all its news is there now.


def _engine(stage: "Stage[Any]") -> "Engine":
    from ray_jobs.training.engine import Engine

    options = stage.recipe.engine
    if stage.peers.size == 1 and options.zero == "auto" and not options.offload:
        return Engine(stage)  # There is nothing to shard.
    from ray_jobs.training.sharding import ShardedEngine

    return ShardedEngine(stage)
