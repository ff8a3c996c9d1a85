"""Runs a model on batches of the requests that are still wanted. One that fails, fails alone."""

import asyncio
import time
from collections.abc import AsyncGenerator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from serve_app.failures import Failure

# As `Replier.stream`: for each row that is wanted, any sentences and then its result.
Model = Callable[[Sequence[Any], Callable[[int], bool]], Iterable[tuple[int, Any]]]


@dataclass(eq=False)
class Job:
    model: Model
    request: Any
    outputs: asyncio.Queue[Any] = field(default_factory=asyncio.Queue)
    loop: asyncio.AbstractEventLoop = field(default_factory=asyncio.get_running_loop)
    sentences: list[str] = field(default_factory=list)
    wanted: bool = True

    def give(self, output: Any) -> None:
        """From the model's thread."""
        if isinstance(output, str):
            self.sentences.append(output)
        else:
            self.wanted = False
        self.loop.call_soon_threadsafe(self.outputs.put_nowait, output)


class Batcher:
    """A lone request starts at once, and a batch is what came while all `threads` were busy.

    `serve.batch` would go on with a streamed request after its client has left.
    """

    def __init__(self, size: int, threads: int = 1) -> None:
        self._size, self._most = size, threads
        self._threads = ThreadPoolExecutor(threads)  # The event loop stays free to gather requests.
        self._waiting: list[Job] = []
        self._sizes: list[int] = []
        self._started: dict[asyncio.Future[None], float] = {}

    async def outputs(self, model: Model, request: Any) -> AsyncGenerator[Any, None]:
        """Its sentences, then its result or a `Failure`."""
        self._waiting.append(job := Job(model, request))
        self._start_batch()
        try:
            while isinstance(output := await job.outputs.get(), str):
                yield output
            yield output
        finally:
            job.wanted = False
            if job in self._waiting:
                self._waiting.remove(job)

    def new_sizes(self) -> list[int]:
        """Those of the batches that have started since the last call."""
        sizes, self._sizes = self._sizes, []
        return sizes

    @property
    def seconds_in_batch(self) -> float:
        now = time.monotonic()
        return now - min(self._started.values(), default=now)

    def _start_batch(self) -> None:
        if self._waiting and len(self._started) < self._most:
            batch = [job for job in self._waiting if job.model is self._waiting[0].model]
            del batch[self._size :]
            self._waiting = [job for job in self._waiting if job not in batch]
            self._sizes.append(len(batch))
            running = asyncio.wrap_future(self._threads.submit(_run, batch))
            self._started[running] = time.monotonic()
            running.add_done_callback(self._end_batch)

    def _end_batch(self, running: "asyncio.Future[None]") -> None:
        del self._started[running]
        self._start_batch()


def _run(batch: list[Job]) -> None:
    # A row that is run again must repeat what it has sent.
    repeats = [list(job.sentences) for job in batch]
    try:
        for row, output in batch[0].model(
            [job.request for job in batch], lambda n: batch[n].wanted
        ):
            if not repeats[row]:
                batch[row].give(output)
            elif repeats[row].pop(0) != output:
                raise RuntimeError("A reply changed when it was written again.")
        if any(job.wanted for job in batch):
            raise RuntimeError("The model left a request without a result.")
    except Exception as error:
        if len(batch) == 1:
            batch[0].give(Failure.of(error))
        else:
            for job in batch:
                if job.wanted:
                    _run([job])
