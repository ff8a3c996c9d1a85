"""Server-sent events."""

from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Any, Self

from fastapi.sse import EventSourceResponse, format_sse_event
from pydantic_core import to_json
from starlette.requests import ClientDisconnect
from starlette.types import Receive, Scope, Send

from serve_app.disconnects import while_connected

Events = AsyncGenerator[bytes, None]

# The second keeps nginx from holding events back.
HEADERS = {"Cache-Control": "no-cache", "X-Accel-Buffering": "no"}
STREAMED: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}
"""For a route's `responses`."""


def event(data: object, name: str | None = None) -> bytes:
    """In ASCII, as some clients also split lines at Unicode's other line ends."""
    return format_sse_event(data_str=to_json(data, ensure_ascii=True).decode(), event=name)


class EventStream(EventSourceResponse):
    """However it ends, its events are closed at once, which frees the work behind them."""

    def __init__(self, first: bytes, rest: Events, failure: Callable[[Exception], bytes]) -> None:
        async def body() -> Events:
            yield first
            try:
                async for each in rest:
                    yield each
            except Exception as error:
                yield failure(error)

        super().__init__(body(), headers=HEADERS)
        self._rest = rest

    @classmethod
    async def start(cls, events: Events, failure: Callable[[Exception], bytes]) -> Self:
        """An error before the first event is raised. A later one ends the stream as `failure`."""
        return cls(await anext(events), events, failure)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with aclosing(self._rest):
            with suppress(ClientDisconnect, OSError):
                await while_connected(receive, self.stream_response(send))
