"""A query's way through the models, for every protocol."""

import asyncio
from collections.abc import AsyncGenerator

from crs_core.bundle.folder import Bundle
from crs_core.inference.briefing import Brief, Reply, answer, brief, unranked
from crs_core.inference.schema import ChatAnswer, ChatQuery, Query, Recommendation
from serve_app.models import Models

# A stream's status leaves with its items, so they wait this long for a full generator to refuse.
REFUSAL_SECONDS = 0.05

Parts = AsyncGenerator[Recommendation | str | ChatAnswer, None]


class Answering:
    """The queries must have passed their `check`."""

    def __init__(self, bundle: Bundle, models: Models) -> None:
        self._bundle, self._models = bundle, models

    async def recommend(self, query: Query) -> Recommendation:
        if not self._bundle.recommends:  # Only a chat gets this far.
            return unranked(self._bundle.version)
        return await self._models.rank(query)

    async def chat(self, query: ChatQuery) -> ChatAnswer:
        ranked = await self.recommend(query)
        return answer(ranked, await self._models.reply(brief(query, ranked)))

    async def stream(self, query: ChatQuery) -> Parts:
        """The items, each checked sentence, then the whole. The models never wait for a reader."""
        ranked = await self.recommend(query)
        parts: asyncio.Queue[str | Reply | None] = asyncio.Queue()
        writing = asyncio.create_task(self._write(brief(query, ranked), parts))
        try:
            if (await asyncio.wait([writing], timeout=REFUSAL_SECONDS))[0]:
                writing.result()
            yield ranked
            while (part := await parts.get()) is not None:
                yield part if isinstance(part, str) else answer(ranked, part)
            await writing
        finally:
            writing.cancel()
            await asyncio.gather(writing, return_exceptions=True)

    async def _write(self, brief: Brief, parts: asyncio.Queue[str | Reply | None]) -> None:
        try:
            async for part in self._models.stream(brief):
                parts.put_nowait(part)
        finally:
            parts.put_nowait(None)
