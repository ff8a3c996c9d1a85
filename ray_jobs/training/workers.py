"""Runs the loop on Ray Train's workers, and brings their events back."""

import logging
import os
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ray
import torch
from ray.train import RunConfig, ScalingConfig, TrainingFailedError
from ray.train.torch import TorchTrainer, get_device
from ray.util.queue import Queue

from crs_core.errors import UserError
from crs_core.recipes.options import Recipe
from ray_jobs.training.events import Emit

MOST_CPUS_BESIDE_A_GPU = 4
SECONDS_BETWEEN_LOOKS = 0.5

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
class Job:
    recipe: Recipe
    data: str
    checkpoints: Path
    directory: Path
    """What the recipe's model folders are relative to."""


def scaling(workers: int | None, use_gpus: bool) -> ScalingConfig:
    """By default a worker for each GPU, or one worker that has all of a node's CPUs."""
    total, free = ray.cluster_resources(), ray.available_resources()
    gpus = int(total.get("GPU", 0)) if use_gpus else 0
    workers = workers or gpus or 1
    kind, most = ("GPU", gpus) if gpus else ("CPU", int(total.get("CPU", 0)))
    if workers > most:
        raise UserError(f"--workers {workers} needs as many {kind}s, and the cluster has {most}.")
    nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    cpus = min(int(free.get("CPU", 0)) // workers, MOST_CPUS_BESIDE_A_GPU if gpus else max(nodes))
    while cpus > 1 and sum(node // cpus for node in nodes) < workers:
        cpus -= 1
    resources = {"CPU": max(cpus, 1), **({"GPU": 1} if gpus else {})}
    return ScalingConfig(num_workers=workers, use_gpu=bool(gpus), resources_per_worker=resources)


def run_workers(job: Job, scale: ScalingConfig, emit: Emit) -> None:
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    queue, ended = Queue(actor_options={"num_cpus": 0}), threading.Event()
    config = {"job": job, "queue": queue, "threads": scale.resources_per_worker["CPU"]}
    failure = None
    with ThreadPoolExecutor(1) as pool, tempfile.TemporaryDirectory(dir=job.checkpoints) as state:
        relay = pool.submit(_relay, queue, ended, emit)
        try:
            run = RunConfig(name="ray", storage_path=state)
            TorchTrainer(
                _work, train_loop_config=config, scaling_config=scale, run_config=run
            ).fit()
        except TrainingFailedError as error:
            failure = error
        except SystemExit as stop:
            if stop.code:
                raise
            raise KeyboardInterrupt from None  # Ray Train turns Ctrl-C into a clean exit.
        finally:
            ended.set()
        relay.result()  # A worker's UserError, if that is why it failed.
    if failure:
        raise UserError(f"A worker failed. The same command resumes. Ray reports:\n{failure}")


def _relay(queue: Queue, ended: threading.Event, emit: Emit) -> None:
    """It can't wait for an empty queue: after a hang-up the workers are still filling it."""
    last_look = False
    while not last_look:
        last_look = ended.wait(SECONDS_BETWEEN_LOOKS)
        for message in queue.get_nowait_batch(queue.qsize()):
            if isinstance(message, UserError):
                raise message
            emit(message)


def _work(config: dict[str, Any]) -> None:
    """One worker. If it raises, Ray stops the others."""
    try:
        _train(config["job"], config["threads"], config["queue"].put)
    except UserError as error:
        config["queue"].put(error)
        raise


def _train(job: Job, threads: int, emit: Emit) -> None:
    device = get_device()
    # DeepSpeed reads this on import. Left to itself it may pick a device that Ray has not.
    os.environ["DS_ACCELERATOR"] = device.type
    # Here, because Ray's controller also imports this module, and needs none of these.
    from crs_core.data.dataset import Dataset
    from crs_core.training.checkpoints import Checkpoints
    from ray_jobs.training.loop import Worker, train_stages
    from ray_jobs.training.sharding import ProcessGroup, ShardedEngine

    if job.directory.is_dir():
        os.chdir(job.directory)
    if not job.checkpoints.is_dir():
        raise UserError(f"A worker can't see {job.checkpoints}. Put --out on shared storage.")
    torch.set_num_threads(threads)
    peers = ProcessGroup(device)
    worker = Worker(peers, device, ShardedEngine, emit if peers.rank == 0 else lambda _: None)
    train_stages(job.recipe, Dataset.open(job.data), Checkpoints(job.checkpoints), worker)
