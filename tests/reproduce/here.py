"""Datasets in Knoformer's splits, and a reproduction's work done in this process."""

import json
from contextlib import nullcontext

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.data.records import SPLITS
from crs_core.training.feed import Feed
from crs_core.training.stage import Peers
from ray_jobs.training.engine import Engine
from ray_jobs.training.loop import Worker, train_stage
from tests.pools import ordinary_chats


def make_splits(folder, splits=SPLITS):
    """Each split has one chat more than the one before, so that a score tells which it is of."""
    (folder / "chats").mkdir(parents=True)
    chats = enumerate(ordinary_chats(100))
    for size, split in enumerate(splits, 5):
        own = (next(chats) for _ in range(size))
        lines = [json.dumps({"id": str(n), "messages": messages}) for n, messages in own]
        (folder / "chats" / f"{split}.jsonl").write_text("\n".join(lines))
    prepare(Sources(chats=[str(folder / "chats")]), folder / "data")
    return Dataset.open(folder / "data")


def without_ray(patch, before_stage=lambda job, planned: None):
    def supervise(job, dataset, stages, scale, emit):
        worker = Worker(job.recipe, job.enter(), job.checkpoints, Peers(), Engine, emit)
        for planned in stages:
            before_stage(job, planned)
            train_stage(planned, Feed.of(planned.stage, job.recipe, dataset), worker)

    patch.setattr("ray_jobs.reproduce.driver.supervise", supervise)
    for name in ("cluster", "on_workers", "plan_scale", "refitted", "check_nodes"):
        patch.setattr(f"ray_jobs.reproduce.driver.{name}", lambda *_: nullcontext())
