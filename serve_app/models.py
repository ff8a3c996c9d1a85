"""What the routes need of the models, wherever those run."""

from collections.abc import AsyncGenerator
from typing import Protocol

from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.schema import Query, Recommendation


class Models(Protocol):
    """Each raises `HTTPException`: 422, 500, or 503 with Retry-After.

    Cancelling a call, or closing the iterator, frees its work.
    """

    async def rank(self, query: Query) -> Recommendation: ...

    async def reply(self, brief: Brief) -> Reply: ...

    def stream(self, brief: Brief) -> AsyncGenerator[str | Reply, None]:
        """The checked sentences, then the whole reply. A full queue raises in this call."""

    async def ready(self) -> None:
        """Returns once every model is loaded and answering."""
