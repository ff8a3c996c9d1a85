"""A query's way through the models, for every protocol."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from crs_core.bundle.folder import Bundle
from crs_core.inference.briefing import answer, brief, unranked
from crs_core.inference.schema import ChatAnswer, ChatQuery, Query, Recommendation
from serve_app.models import Models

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
        """The items, each checked sentence, then the whole. A full queue raises before them all."""
        ranked = await self.recommend(query)
        async with aclosing(self._models.stream(brief(query, ranked))) as parts:
            yield ranked
            async for part in parts:
                yield part if isinstance(part, str) else answer(ranked, part)
