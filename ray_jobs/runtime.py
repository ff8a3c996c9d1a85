"""Connects a command to Ray: to the cluster that it runs in, or else to a private local one."""

import logging
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from types import FrameType

from ray_jobs.private.launch import private_cluster
from ray_jobs.submitted import job_environment

NO_TELEMETRY = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}
# Whatever its name says, the first one keeps Ray on loopback on Linux too.
ONE_MACHINE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}


def has_an_address() -> bool:
    """Whether RAY_ADDRESS names a cluster, as it does in a submitted job."""
    return os.environ.get("RAY_ADDRESS", "") not in ("", "local")


def joins_a_cluster() -> bool:
    """Whether there is a cluster already."""
    connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    return connected or has_an_address()


def isolate() -> None:
    """Keeps Ray, MLflow and the models' libraries off the network. They read this on import."""
    os.environ.update(NO_TELEMETRY)
    if not joins_a_cluster():
        os.environ.update(ONE_MACHINE)


@contextmanager
def cluster(
    env: Mapping[str, str] = {},
    workers: int | None = None,
    settings: Mapping[str, str] = {},
    setup: str | None = None,
) -> Iterator[None]:
    """Connects the main thread to Ray for the length of the block.

    `env` is added to the workers' environment. A private cluster has a logical CPU for each of
    `workers`, at least. All its processes get the variables in `settings`, and its workers first
    call the function named `setup`. A connection that the caller has made already is used as it is.
    """
    isolate()
    with unwinding(), ExitStack() as stack:
        variables = {**NO_TELEMETRY, **env}
        if joins_a_cluster():
            given = job_environment().get("env_vars", {})  # Ray refuses to set one of them twice.
            variables = {name: value for name, value in variables.items() if name not in given}
            stack.enter_context(_connection(None, variables))
        else:
            cpus = workers if workers and workers > (os.cpu_count() or 1) else None
            address = stack.enter_context(private_cluster(cpus, settings))
            stack.enter_context(
                _connection(address, {"HOME": str(Path.home()), **variables}, setup)
            )
        yield


@contextmanager
def _connection(
    address: str | None, variables: dict[str, str], setup: str | None = None
) -> Iterator[None]:
    import ray

    if ray.is_initialized():
        yield
        return
    # Despite log_to_driver, Ray reports a worker's death on standard output, among the results.
    ray._private.worker._worker_logs_enabled = False
    hook = {"worker_process_setup_hook": setup} if setup else {}  # None would clash with a job's.
    try:
        ray.init(
            address,
            runtime_env={"env_vars": variables, **hook},
            logging_level=logging.ERROR,
            log_to_driver=False,
        )
        _unwind_on_signals()  # Ray has put in a SIGTERM handler that prints a stack trace.
        yield
    finally:
        ray.shutdown()


@contextmanager
def unwinding() -> Iterator[None]:
    """Makes SIGTERM and SIGHUP run `finally` blocks as Ctrl-C does, unless under nohup."""
    with ExitStack() as stack:
        # SIGINT too, as Ray Train leaves its own handler in place.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.getsignal(number))
        _unwind_on_signals()
        yield


def _unwind_on_signals() -> None:
    def leave(number: int, frame: FrameType | None) -> None:
        sys.exit(128 + number)

    signal.signal(signal.SIGTERM, leave)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, leave)
