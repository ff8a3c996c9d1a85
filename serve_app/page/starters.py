"""Tries each proposed starter on the recommender, and keeps those that it understands."""

import asyncio

from pydantic import BaseModel, Field

from crs_core.bundle.folder import Bundle
from crs_core.inference.schema import Query, QueryMessage
from serve_app.models import Models
from serve_app.page.proposals import Proposal, proposals

MOST_PROMPTS = 4


class Opening(BaseModel):
    prompts: list[str]
    recommends: bool = Field(description="If not, replies rest on a request's `knowledge` alone.")


class Starters:
    """They are made at the first request, and kept."""

    def __init__(self, bundle: Bundle, models: Models) -> None:
        self._bundle, self._models = bundle, models
        self._prompts: list[str] | None = None if bundle.recommends else []
        self._making = asyncio.Lock()

    async def opening(self) -> Opening:
        async with self._making:
            if self._prompts is None:
                self._prompts = await self._make()
        return Opening(prompts=self._prompts, recommends=self._bundle.recommends)

    async def _make(self) -> list[str]:
        bundle = self._bundle
        kinds = await asyncio.to_thread(lambda: proposals(bundle.catalog, bundle.usage))
        prompts: list[str] = []
        for kind in kinds:
            if len(prompts) < MOST_PROMPTS and (text := await self._first_understood(kind)):
                prompts.append(text)
        return prompts

    async def _first_understood(self, kind: list[Proposal]) -> str | None:
        for proposal in kind:
            query = Query(messages=[QueryMessage(role="user", content=proposal.text)], k=1)
            answer = await self._models.rank(query)
            # A remake or a namesake would make a poor first answer.
            echoes = any(m.title in item.title for m in answer.mentions for item in answer.items)
            if proposal.understood_in(answer) and not echoes:
                return proposal.text
        return None
