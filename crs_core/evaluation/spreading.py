"""Evaluation's slow work comes in chunks, which one process or many can take."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Protocol, TypeVar

from crs_core.inference.pipeline import Pipeline

T = TypeVar("T")
R = TypeVar("R")

# A whole number of the pipeline's batches, so that the batches don't depend on who takes a chunk.
CHUNK = 64


class Spread(Protocol):
    """Gives `work(pipeline, chunk)` for each chunk, in order. `what` is for a progress bar."""

    def __call__(
        self, work: Callable[[Pipeline, Any], R], chunks: Sequence[Any], what: str
    ) -> Iterable[R]: ...


def here(pipeline: Pipeline) -> Spread:
    return lambda work, chunks, what: (work(pipeline, chunk) for chunk in chunks)


def chunked(values: Sequence[T]) -> list[Sequence[T]]:
    return [values[start : start + CHUNK] for start in range(0, len(values), CHUNK)]
