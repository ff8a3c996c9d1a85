"""The replicas that hold a model. Only they import torch."""

import asyncio
import ctypes
import gc
import os
import sys
from collections.abc import AsyncIterator, Callable, Iterable, Iterator, Sequence
from contextlib import aclosing, suppress
from typing import Any, ClassVar

import ray

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.garbage import collector_paused
from crs_core.inference.briefing import brief, unranked
from crs_core.inference.schema import ChatQuery, Query, QueryMessage
from crs_core.inference.threads import OVERLAP, keep_torch_from_spinning
from serve_app import rolling
from serve_app.access import keep_replica_on_loopback
from serve_app.batches import Batcher, Model
from serve_app.failures import Failure, logger
from serve_app.releases import Release
from serve_app.sizing import thread_count

# A model must answer this before it takes requests.
TRIAL = ChatQuery(messages=[QueryMessage(role="user", content="Hello")])
# A batch that outlasts its requests' time limit by this much is stuck.
STUCK_SECONDS = 120
LONG_CHARACTERS = 5000
# How long a thread that is back from the encoder waits for Python, while its core stands idle.
SWITCH_SECONDS = 0.001


class ModelReplica:
    BATCH: ClassVar[int]
    BATCHES_AT_ONCE: ClassVar[int] = 1

    def load(self, bundle: Bundle) -> Model:
        raise NotImplementedError

    async def __init__(self, release: Release, timeout: float) -> None:  # type: ignore[misc]
        keep_replica_on_loopback()
        keep_torch_from_spinning()
        sys.setswitchinterval(SWITCH_SECONDS)
        context = ray.get_runtime_context()
        assigned = context.get_assigned_resources()
        if not ray.get_gpu_ids():
            os.environ["CUDA_VISIBLE_DEVICES"] = ""
        (node,) = (node for node in ray.nodes() if node["NodeID"] == context.get_node_id())
        self._reserved = assigned.get("CPU", 0)
        # A cluster's head may declare none, to keep training off it.
        self._node_cores = node["Resources"].get("CPU") or os.cpu_count() or 1
        self._threads, self._timeout = 1, timeout
        self._batcher = Batcher(self.BATCH, self.BATCHES_AT_ONCE)
        self._models = {release.version: await asyncio.to_thread(self._loaded, release)}

        if (old := await rolling.predecessor(release)) and old.version != release.version:
            try:
                self._models[old.version] = await asyncio.to_thread(self._loaded, old)
                self._unloading = asyncio.create_task(self._unload(old.version))
            except UserError as error:  # Or a broken bundle could never be replaced.
                logger.warning("The previous bundle's requests will fail. %s", error)

    async def answer(self, version: str, cores: float, request: Any) -> AsyncIterator[Any]:
        """Any sentences, and then the result with the sizes of the batches not yet reported."""
        if version not in self._models:
            yield Failure(503, "The bundle is being replaced."), []
            return
        self._threads = thread_count(self._reserved, cores, self._node_cores)
        async with aclosing(self._batcher.outputs(self._models[version], request)) as outputs:
            async for output in outputs:
                yield output if isinstance(output, str) else (output, self._batcher.new_sizes())

    async def result(self, version: str, cores: float, request: Any) -> Any:
        """The end of `answer` alone, which costs Serve less than a stream."""
        return [output async for output in self.answer(version, cores, request)][-1]

    async def holds(self, version: str) -> bool:
        return version in self._models

    async def check_health(self) -> None:
        if self._batcher.seconds_in_batch > self._timeout + STUCK_SECONDS:
            raise RuntimeError("The model is stuck.")

    @collector_paused()
    def _loaded(self, release: Release) -> Model:
        import torch

        # An export keeps the threads that it is loaded with. They sleep when they have no work.
        torch.set_num_threads(thread_count(self._reserved, self._node_cores, self._node_cores))
        with release.loading() as bundle:
            model = self.load(bundle)

        def on_its_threads(
            requests: Sequence[Any], wanted: Callable[[int], bool]
        ) -> Iterable[tuple[int, Any]]:
            if torch.get_num_threads() != self._threads:  # The setting is the calling thread's.
                torch.set_num_threads(self._threads)
            return model(requests, wanted)

        return on_its_threads

    async def _unload(self, version: str) -> None:
        await rolling.ingress_replaced()
        del self._models[version]
        gc.unfreeze()  # Serve has frozen all that the constructor made.
        gc.collect()
        gc.freeze()
        with suppress(AttributeError):  # glibc keeps freed memory unless it is asked.
            ctypes.CDLL(None).malloc_trim(0)


class Recommender(ModelReplica):
    BATCH, BATCHES_AT_ONCE = 32, OVERLAP

    def load(self, bundle: Bundle) -> Model:
        from crs_core.inference.ranking import Ranker

        ranker = Ranker(bundle)
        ranker.rank([TRIAL])

        def rank(queries: Sequence[Query], wanted: Callable[[int], bool]) -> Iterator[Any]:
            """Long conversations go last and one by one, so that they hold up no others."""
            sizes = [sum(len(message.content) for message in q.messages) for q in queries]
            short = [row for row, size in enumerate(sizes) if size < LONG_CHARACTERS]
            for part in (short, *([row] for row in range(len(queries)) if row not in short)):
                if rows := list(filter(wanted, part)):
                    yield from zip(rows, ranker.rank([queries[n] for n in rows]), strict=True)

        return rank


class Generator(ModelReplica):
    BATCH = 16

    def load(self, bundle: Bundle) -> Model:
        from crs_core.inference.replying import Replier

        replier = Replier(bundle)
        replier.reply([brief(TRIAL, unranked(bundle.version))])
        return replier.stream
