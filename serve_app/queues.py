"""Which requests a model takes on, and for how long."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Literal

from fastapi import HTTPException

# For each replica, a queue takes a burst of this many batches.
BURST_BATCHES = 4
# Once a request has been in it this long, the load is no burst, and it takes only one batch.
STANDING_SECONDS = 2
RETRY_SECONDS = 1


class Unavailable(HTTPException):
    def __init__(self, reason: Literal["full", "late", "lost"], message: str) -> None:
        super().__init__(503, f"{message} Try again.", {"Retry-After": str(RETRY_SECONDS)})
        self.reason = reason


class Queue:
    """The requests that a model is working on or has yet to, and when each came."""

    def __init__(self, batch: int) -> None:
        self.replicas = 0
        self._batch = batch
        self._since: dict[object, float] = {}

    def __len__(self) -> int:
        return len(self._since)

    def admit(self, request: object) -> bool:
        if request not in self._since:
            now = time.monotonic()
            standing = now - next(iter(self._since.values()), now) > STANDING_SECONDS
            batches = max(self.replicas, 1) * (1 if standing else BURST_BATCHES)
            if len(self) >= batches * self._batch:
                return False
            self._since[request] = now
        return True

    def leave(self, request: object) -> None:
        self._since.pop(request, None)


@dataclass(eq=False)
class Visit:
    """One HTTP request: its time limit, and the queues that it has a place in."""

    seconds: float
    started: float = field(default_factory=time.monotonic)
    queues: set[Queue] = field(default_factory=set)

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self.started

    def join(self, queue: Queue) -> bool:
        self.queues.add(queue)
        return queue.admit(self)

    def end(self) -> None:
        for queue in self.queues:
            queue.leave(self)

    @asynccontextmanager
    async def in_time(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(self.seconds - self.elapsed):
                yield
        except TimeoutError:
            message = f"The request took over its limit of {self.seconds:g} seconds."
            raise Unavailable("late", message) from None


visit: ContextVar[Visit] = ContextVar("visit")
