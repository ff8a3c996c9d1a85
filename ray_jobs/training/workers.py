"""How a worker's process is set up. Ray's controller imports this too, so it stays light."""

import gc
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ray.train.backend import Backend, BackendConfig

from crs_core.garbage import collector_paused

if TYPE_CHECKING:
    from crs_core.training.stage import Peers

WORKER_ENVIRONMENT = {
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.5",
    # It would start one more process, to bring a notice that no worker reads.
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",
    # glibc would hand each step's large tensors back to the kernel, and fault them in again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**40),
    # The loop runs in a thread, whose own arena would map anything over 64 MB regardless.
    "MALLOC_ARENA_MAX": "1",
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}

Work = Callable[[Any, "Peers"], None]
"""It is given the `Hub`. If it raises, Ray stops the other workers."""


@dataclass(frozen=True)
class Start:
    work: bytes
    """A pickled `Work`, since to load it is to import the models."""
    hub: Any
    threads: int


class _SharedGpus(Backend):
    share_cuda_visible_devices = True  # NCCL's fast paths need to see the node's other GPUs.


class OwnRendezvous(BackendConfig):
    """Under Ray's `TorchConfig`, the workers' store would listen on every interface."""

    backend_cls = _SharedGpus


def enter(config: dict[str, Start]) -> None:
    start = config["start"]
    with collector_paused():
        import torch

        from ray_jobs.training.rendezvous import join

        torch.set_num_threads(start.threads)
        peers = join()
        work: Work = pickle.loads(start.work)
        gc.freeze()
    work(start.hub, peers)
