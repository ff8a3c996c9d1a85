"""What a group of workers is tried on: the collectives, and a sharded step of each stage."""

import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ray
import torch

from crs_core.errors import UserError
from ray_jobs.cluster.capacity import Scale
from ray_jobs.doctor.checks import Finding
from ray_jobs.training.group import run_group, running_hub

if TYPE_CHECKING:
    from crs_core.training.stage import Peers

ELEMENTS = 2**20


def rehearse(scale: Scale) -> list[Finding]:
    """It needs no shared storage: each worker prepares the sample for itself."""
    with running_hub() as hub:
        failure = run_group(_work, hub, scale, partial(print, file=sys.stderr))
        failures = [Finding("workers", False, str(failure).strip())] if failure else []
        return [*ray.get(hub.news.remote()), *failures]


def _work(hub: Any, peers: "Peers") -> None:
    from crs_core.data.dataset import Dataset
    from crs_core.recipes import load_recipe
    from crs_core.sample import prepare_sample
    from crs_core.training.plan import plan_stages

    def tell(subject: str, text: str) -> None:
        if peers.rank == 0:
            ray.get(hub.tell.remote(Finding(subject, True, text)))

    tell("collectives", _collectives(peers))
    recipe = load_recipe("smoke", ["engine.zero=3"])
    with tempfile.TemporaryDirectory(prefix="crs-") as folder:
        prepare_sample(Path(folder, "data"))
        dataset = Dataset.open(Path(folder, "data"))
        for planned in plan_stages(recipe, dataset).stages:
            tell(planned.name, _step(planned.stage, recipe, dataset, peers))


def _collectives(peers: "Peers") -> str:
    total = torch.full((ELEMENTS,), peers.rank + 1.0, device=peers.device)
    torch.distributed.all_reduce(total)
    summed = bool((total == peers.size * (peers.size + 1) / 2).all())
    if not summed or peers.gather(peers.rank) != list(range(peers.size)):
        raise UserError("The workers' collectives give wrong results.")
    return f"{torch.distributed.get_backend()}, among {peers.size}"


def _step(kind: Any, recipe: Any, dataset: Any, peers: "Peers") -> str:
    from crs_core.training.feed import Feed
    from ray_jobs.training.sharding import ShardedEngine
    from ray_jobs.training.steps import Steps

    torch.manual_seed(0)
    feed, engine = Feed.of(kind, recipe, dataset), ShardedEngine(kind(recipe, dataset, peers))
    before = dict(engine.weights())
    Steps(engine, feed).train(feed.train[: max(peers.size, 4)], 0)
    after = dict(engine.weights())
    engine.close()
    if all(torch.equal(before[name], after[name]) for name in before):
        raise UserError(f"A step of {kind.name} changed no weight.")
    if len(set(peers.gather(sum(float(t.double().sum()) for t in after.values())))) > 1:
        raise UserError(f"After a step of {kind.name}, the workers hold different weights.")
    return "one step at ZeRO 3"
