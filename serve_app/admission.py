"""What a request to /v1 passes before its fields are read: the key, the size and strict JSON."""

import hashlib
import hmac
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json

MAX_BODY_BYTES = 2**20


def key_digest(key: bytes) -> bytes:
    """Replicas get only this, so that the key stays out of the cluster's state."""
    return hashlib.sha256(key).digest()


class StrictRequest(Request):
    async def stream(self) -> AsyncGenerator[bytes, None]:
        size = 0
        async for chunk in super().stream():
            size += len(chunk)
            if size > MAX_BODY_BYTES:
                raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES} bytes.")
            yield chunk

    async def json(self) -> Any:
        # The standard parser lets in NaN and lone surrogates, which tokenisers can't encode.
        try:
            return from_json(await self.body(), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"The body is not valid JSON: {error}.") from None


class GuardedRoute(APIRoute):
    """Checks the key first, where a FastAPI dependency would run only after parsing the body."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            if expected := request.app.state.key_digest:
                _check_key(request, expected)
            return await handle(StrictRequest(request.scope, request.receive))

        return guarded


def _check_key(request: Request, expected: bytes) -> None:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    given = key_digest(key.encode("latin-1").strip())
    if scheme.lower() != "bearer" or not hmac.compare_digest(given, expected):
        raise HTTPException(
            401,
            'Send the API key in the header "Authorization: Bearer <key>".',
            {"WWW-Authenticate": "Bearer"},
        )
