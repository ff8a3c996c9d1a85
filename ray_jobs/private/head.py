"""Starts Ray, prints its address, and waits to be killed."""

import os
import runpy
import signal
import sys
from importlib.metadata import distribution

import psutil
import ray

# Models and batches never pass through it. Ray's default is 30% of the memory.
OBJECT_STORE_BYTES = 256 * 2**20


def start(folder: str, cpus: str) -> None:
    # Workers' collectives would else listen on the machine's own address.
    os.environ.update(GLOO_SOCKET_IFNAME=_loopback(), NCCL_SOCKET_IFNAME=_loopback())
    # Only the address may reach the command, so Ray's own output goes to the log.
    with os.fdopen(os.dup(sys.stdout.fileno()), "w") as command:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        context = ray.init(
            "local",
            num_cpus=int(cpus) or None,
            # Ray would count the machine's GPUs even if torch was built without CUDA.
            num_gpus=None if _torch_has_cuda() else 0,
            object_store_memory=OBJECT_STORE_BYTES,
            include_dashboard=False,
            log_to_driver=False,
            _temp_dir=folder,
        )
        print(context.address_info["gcs_address"], file=command)
    while True:
        signal.pause()


def _loopback() -> str:
    interfaces = psutil.net_if_addrs().items()
    return next(name for name, own in interfaces if any(a.address == "127.0.0.1" for a in own))


def _torch_has_cuda() -> bool:
    """Read without importing torch, which takes seconds."""
    return bool(runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))["cuda"])


if __name__ == "__main__":
    start(*sys.argv[1:])
