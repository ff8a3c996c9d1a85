"""One try at running a function on a group of Ray Train's workers."""

import logging
import os
import tempfile
from collections.abc import Callable
from typing import Any

import torch
from ray.exceptions import RayActorError
from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError
from ray.train.torch import TorchTrainer, get_device
from ray.train.v2._internal.exceptions import WorkerGroupStartupTimeoutError

from ray_jobs.cluster.capacity import Scale


def run_group(
    work: Callable[[dict[str, Any]], None], config: dict[str, Any], scale: Scale
) -> Exception | None:
    """Ray's own retries would repeat a user's mistake, and wait for ever for a lost node."""
    logging.getLogger("ray.train").setLevel(logging.ERROR)
    scaling = ScalingConfig(
        num_workers=scale.workers, use_gpu=scale.gpu, resources_per_worker=scale.resources
    )
    once = FailureConfig(max_failures=0, controller_failure_limit=0, max_preemption_failures=0)
    with tempfile.TemporaryDirectory(prefix="crs-") as state:
        run = RunConfig(name="ray", storage_path=state, failure_config=once)
        try:
            TorchTrainer(
                work, train_loop_config=config, scaling_config=scaling, run_config=run
            ).fit()
        except (TrainingFailedError, RayActorError) as error:  # The second is its controller's.
            return error
        except SystemExit as stop:
            if stop.code:
                raise
            raise KeyboardInterrupt from None  # Ray Train turns Ctrl-C into a clean exit.
    return None


def found_no_room(failure: Exception | None) -> bool:
    """Whether the workers never started, as while an autoscaler is starting their nodes."""
    return isinstance(getattr(failure, "controller_failure", None), WorkerGroupStartupTimeoutError)


def own_device() -> torch.device:
    """A worker's. Call it before importing DeepSpeed, which might else pick another."""
    device: torch.device = get_device()
    os.environ["DS_ACCELERATOR"] = device.type
    if device.index is not None:  # With over ten GPUs, Ray's ranks and devices are in other orders.
        os.environ["LOCAL_RANK"] = str(device.index)
    return device
