"""Runs a model on a batch, so that a request which fails takes no other with it."""

import asyncio
import logging
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

from crs_core.errors import UserError

Input = TypeVar("Input")
Output = TypeVar("Output")

logger = logging.getLogger("ray.serve")


@dataclass(frozen=True)
class Failure:
    """Returned, not raised: Ray logs exceptions, and their text may quote a conversation."""

    status: int
    message: str


class BatchRunner(Generic[Input, Output]):
    """The model has one thread to itself, and the event loop stays free to gather requests."""

    def __init__(self, model: Callable[[Sequence[Input]], Sequence[Output]]) -> None:
        self._model = model
        self._thread = ThreadPoolExecutor(1)

    async def run(self, batch: Sequence[Input]) -> list[Output | Failure]:
        return await asyncio.wrap_future(self._thread.submit(self._outcomes, batch))

    def _outcomes(self, batch: Sequence[Input]) -> list[Output | Failure]:
        try:
            return list(self._model(batch))
        except Exception as error:
            if len(batch) == 1:
                return [_failure(error)]
        return [outcome for request in batch for outcome in self._outcomes([request])]


def _failure(error: Exception) -> Failure:
    if isinstance(error, UserError):
        return Failure(422, str(error))
    kind = type(error).__name__
    logger.error("%s in the model:\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    return Failure(500, f"The model failed on this request with {kind}.")
