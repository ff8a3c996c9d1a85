"""Starts Ray, prints its address, and waits to be killed."""

import os
import runpy
import signal
import sys
from importlib.metadata import distribution

import ray

# Models and batches never pass through it. Ray's default is 30% of the memory.
OBJECT_STORE_BYTES = 256 * 2**20


def start(folder: str, cpus: str) -> None:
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


def _torch_has_cuda() -> bool:
    """Read without importing torch, which takes seconds."""
    return bool(runpy.run_path(str(distribution("torch").locate_file("torch/version.py")))["cuda"])


if __name__ == "__main__":
    start(*sys.argv[1:])
