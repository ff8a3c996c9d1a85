"""One try at running some work on a group of Ray Train's workers."""

import logging
import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayActorError
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
from ray.train.v2._internal.exceptions import WorkerGroupStartupTimeoutError
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer

from ray_jobs.cluster.capacity import Scale, refitted
from ray_jobs.cluster.nodes import on_node
from ray_jobs.training.hub import Hub
from ray_jobs.training.workers import OwnRendezvous, Start, Work, enter


@contextmanager
def running_hub() -> Iterator[Any]:
    hub = ray.remote(Hub).options(**on_node()).remote()
    try:
        yield hub
    finally:
        ray.kill(hub)


def run_group(work: Work, hub: Any, scale: Scale, say: Callable[[str], None]) -> Exception | None:
    """It waits for room, as while an autoscaler is starting nodes. Returns the failure, if any."""
    while True:
        failure = _fit(Start(pickle.dumps(work), hub, scale.cpus), scale)
        cause = getattr(failure, "controller_failure", None)
        if not isinstance(cause, WorkerGroupStartupTimeoutError):
            return failure
        scale = refitted(scale)
        say(f"The workers are waiting for room on the cluster. {scale}")


def _fit(start: Start, scale: Scale) -> Exception | None:
    """Ray's own retries would repeat a user's mistake, and wait for ever for a lost node."""
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    scaling = ScalingConfig(
        num_workers=scale.workers, use_gpu=scale.gpu, resources_per_worker=scale.resources
    )
    once = FailureConfig(max_failures=0, controller_failure_limit=0, max_preemption_failures=0)
    # Only this node needs the folder, as no worker reports a checkpoint to Ray.
    with tempfile.TemporaryDirectory(prefix="crs-") as state:
        run = RunConfig(name="ray", storage_path=state, failure_config=once)
        try:
            DataParallelTrainer(
                enter,
                train_loop_config={"start": start},
                backend_config=OwnRendezvous(),
                scaling_config=scaling,
                run_config=run,
            ).fit()
        except (TrainingFailedError, RayActorError) as error:  # The second is its controller's.
            return error
        except SystemExit as stop:
            if stop.code not in (0, 1):
                raise
            raise KeyboardInterrupt from None  # Ray turns any signal's exit into one of these.
    return None
