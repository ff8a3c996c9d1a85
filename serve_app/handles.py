"""The models, as the ingress reaches them: through a bounded queue and a Serve handle each."""

import math
import os
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable
from contextlib import aclosing, asynccontextmanager, suppress
from functools import cached_property
from typing import Any

from fastapi import HTTPException
from ray.exceptions import RayError
from ray.serve.exceptions import RayServeException
from ray.serve.handle import DeploymentHandle

from crs_core.bundle.folder import Bundle
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.schema import ChatQuery, Query, Recommendation
from serve_app.failures import Failure
from serve_app.metrics import Metrics
from serve_app.queues import Queue, Unavailable, Visit, visit

LOST = (RayError, RayServeException)


class RemoteModel:
    def __init__(
        self, name: str, handle: DeploymentHandle, batch: int, version: str, metrics: Metrics
    ) -> None:
        self.queue = Queue(batch)
        self.cores = 1.0  # Each replica's share of the cluster's.
        self.lost_at = -math.inf  # When a call last lost its replica.
        self._name, self._version, self._metrics = name, version, metrics
        self._given = handle
        self._batches = metrics.batches.labels(name)
        for reason in ("full", "late", "lost", "error"):  # Or a rate would miss the first.
            metrics.failures.labels(name, reason)
        metrics.depth.labels(name).set_function(lambda: len(self.queue))
        metrics.replicas.labels(name).set_function(lambda: self.queue.replicas)

    @cached_property
    def _handle(self) -> DeploymentHandle:
        """A handle belongs to the event loop that first uses it, and the constructor has none."""
        # It was made in the command's process, which lacks the cluster's settings.
        by_grpc = os.environ.get("RAY_SERVE_USE_GRPC_BY_DEFAULT") == "1"
        return self._given.options(_by_reference=not by_grpc)

    @cached_property
    def _streaming(self) -> DeploymentHandle:
        return self._handle.options(stream=True, method_name="answer")

    def reserve(self) -> Visit:
        """A place for the current request, until it has its result or ends."""
        if not (current := visit.get()).join(self.queue):
            self._metrics.failures.labels(self._name, "full").inc()
            raise Unavailable("full", f"The {self._name} has too many requests.")
        return current

    async def result(self, current: Visit, request: Any) -> Any:
        call = self._handle.result.remote(self._version, self.cores, request)
        async with self._waiting(current, call):
            output = await self._in_time(call, current)
        return self._checked(*output)

    async def outputs(self, current: Visit, request: Any) -> AsyncGenerator[Any, None]:
        """Any sentences, and then the result."""
        call = self._streaming.remote(self._version, self.cores, request)
        async with self._waiting(current, call):
            while isinstance(output := await self._in_time(anext(call), current), str):
                yield output
        yield self._checked(*output)

    async def ready(self) -> None:
        """This passes no queue, so that a full one doesn't look like a missing model."""
        with suppress(*LOST):
            if self.queue.replicas and await self._handle.holds.remote(self._version):
                return
        raise Unavailable("lost", f"The {self._name} is not ready.")

    @asynccontextmanager
    async def _waiting(self, current: Visit, call: Any) -> AsyncIterator[None]:
        try:
            yield
        except BaseException as error:
            if isinstance(error, Unavailable):
                self._metrics.failures.labels(self._name, error.reason).inc()
            with suppress(*LOST):  # It raises the error of a call that reached no replica.
                call.cancel()
            raise
        finally:
            self.queue.leave(current)

    async def _in_time(self, output: Awaitable[Any], current: Visit) -> Any:
        try:
            async with current.in_time():
                return await output
        except LOST:
            self.lost_at = time.monotonic()
            raise Unavailable("lost", f"The {self._name}'s process stopped.") from None

    def _checked(self, result: Any, batch_sizes: list[int]) -> Any:
        for size in batch_sizes:
            self._batches.observe(size)
        if not isinstance(result, Failure):
            return result
        reason = "lost" if result.status == 503 else "error"
        self._metrics.failures.labels(self._name, reason).inc()
        if reason == "lost":
            raise Unavailable("lost", result.message)
        raise HTTPException(result.status, result.message)


class RemoteModels:
    """Implements `Models`."""

    def __init__(
        self,
        bundle: Bundle,
        recommender: RemoteModel | None,
        generator: RemoteModel,
        metrics: Metrics,
    ) -> None:
        self._recommender, self._generator = recommender, generator
        self._writes, self._metrics = bool(bundle.generators), metrics

    async def rank(self, query: Query) -> Recommendation:
        assert self._recommender
        if isinstance(query, ChatQuery):  # If it is to be refused, then before any work.
            self._generator.reserve()
        ranked: Recommendation = await self._recommender.result(self._recommender.reserve(), query)
        return ranked

    async def reply(self, brief: Brief) -> Reply:
        (reply,) = [output async for output in self.stream(brief) if isinstance(output, Reply)]
        return reply

    def stream(self, brief: Brief) -> AsyncGenerator[str | Reply, None]:
        """A full queue raises here, before a response can have started."""
        return self._counted(self._generator.reserve(), brief)

    async def ready(self) -> None:
        for model in filter(None, (self._recommender, self._generator)):
            await model.ready()

    async def _counted(self, current: Visit, brief: Brief) -> AsyncGenerator[str | Reply, None]:
        to_write = self._writes and brief.generator != "plain" and not brief.nothing_left
        async with aclosing(self._generator.outputs(current, brief)) as outputs:
            async for output in outputs:
                if isinstance(output, Reply):
                    self._metrics.replies.labels(output.generator).inc()
                    self._metrics.fallbacks.inc(to_write and output.generator == "plain")
                yield output
