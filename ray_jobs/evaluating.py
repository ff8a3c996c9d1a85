"""Evaluation on several workers, each with its own copy of the bundle."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import ray
from ray.exceptions import RayError, RayTaskError

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.evaluation.spreading import R, Spread
from crs_core.inference.pipeline import Pipeline
from ray_jobs.cluster.capacity import plan_scale
from ray_jobs.runtime import cluster

RETRIES = 3

_loaded: dict[str, Pipeline] = {}


@contextmanager
def on_workers(locate: Callable[[], str], bundle: Bundle, workers: int | None) -> Iterator[Spread]:
    """Chunks are Ray tasks, so those of a lost worker or node go to another."""
    with cluster(workers=workers):
        scale = plan_scale(workers)
        task = ray.remote(num_cpus=scale.cpus, num_gpus=int(scale.gpu), max_calls=0)(_work)
        task = task.options(max_retries=RETRIES)
        opening = locate, bundle.version, bundle.fp32, scale.cpus

        def spread(
            work: Callable[[Pipeline, Any], R], chunks: Sequence[Any], what: str
        ) -> Iterable[R]:
            results: list[Any] = []
            running: list[Any] = []
            given = 0
            for chunk in chunks:
                if len(running) == scale.workers:
                    running = ray.wait(running)[1]
                results.append(task.remote(*opening, work, chunk))
                running.append(results[-1])
                while given < len(results) and results[given] not in running:
                    yield _result(results[given])
                    given += 1
            yield from map(_result, results[given:])

        yield spread


def _work(
    locate: Callable[[], str],
    version: str,
    fp32: bool,
    threads: int,
    work: Callable[[Pipeline, Any], R],
    chunk: Any,
) -> R:
    import torch

    import crs_core

    if version not in _loaded:
        torch.set_num_threads(threads)
        try:
            _loaded[version] = crs_core.load(locate(), fp32)
        except UserError as error:
            raise UserError(f"On a worker: {error} Every node must reach the bundle.") from None
    if _loaded[version].bundle.version != version:
        raise UserError("A worker sees another bundle at that address. Put it on shared storage.")
    return work(_loaded[version], chunk)


def _result(result: Any) -> Any:
    try:
        return ray.get(result)
    except RayTaskError as error:
        raise error.cause from None
    except RayError as error:
        raise UserError(f"A worker failed. Ray reports:\n{error}") from None
