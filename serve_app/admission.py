"""What a request to /v1 passes before its fields are read: the key, the size and strict JSON."""

import hashlib
import hmac
from collections.abc import AsyncGenerator, Callable, Coroutine
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from serve_app.disconnects import while_connected
from serve_app.errors import Refusal

MAX_BODY_BYTES = 2**20
# nginx's status for a client that has left. Only metrics see it.
CLIENT_LEFT = 499


def key_digest(key: bytes) -> bytes:
    """Replicas get only this, so that the key stays out of the cluster's state."""
    return hashlib.sha256(key).digest()


class StrictRequest(Request):
    async def stream(self) -> AsyncGenerator[bytes, None]:
        size, announced = 0, self.headers.get("Content-Length", "")
        _check_size(float(announced) if announced.isdecimal() else 0)
        async for chunk in super().stream():
            _check_size(size := size + len(chunk))
            yield chunk

    async def json(self) -> Any:
        # The standard parser lets in NaN and lone surrogates, which tokenisers can't encode.
        try:
            return from_json(await self.body(), allow_inf_nan=False)
        except ValueError as error:
            raise HTTPException(422, f"The body is not valid JSON: {error}.") from None


class GuardedRoute(APIRoute):
    """Checks the key first, where a FastAPI dependency would run only after parsing the body.

    It cancels the work of a client that leaves, and answers every error itself: one that reached
    the server would be logged with its text.
    """

    def refuse(self, error: Exception) -> Response:
        return Refusal.of(error).response

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                if expected := request.app.state.key_digest:
                    _check_key(request, expected)
                strict = StrictRequest(request.scope, request.receive)
                await strict.body()
                return await while_connected(request.receive, handle(strict))
            except ClientDisconnect:
                return Response(status_code=CLIENT_LEFT)
            except Exception as error:
                return self.refuse(error)

        return guarded


def _check_size(size: float) -> None:
    if size > MAX_BODY_BYTES:
        raise HTTPException(413, f"The body is over the limit of {MAX_BODY_BYTES} bytes.")


def _check_key(request: Request, expected: bytes) -> None:
    scheme, _, key = request.headers.get("Authorization", "").partition(" ")
    given = key_digest(key.encode("latin-1").strip())
    if scheme.lower() != "bearer" or not hmac.compare_digest(given, expected):
        raise HTTPException(
            401,
            'Send the API key in the header "Authorization: Bearer <key>".',
            {"WWW-Authenticate": "Bearer"},
        )
