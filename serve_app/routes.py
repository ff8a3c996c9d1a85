"""The HTTP routes, over the models."""

import asyncio
from contextlib import aclosing
from typing import Annotated, Literal

from fastapi import APIRouter, Body, FastAPI, Response, Security
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from pydantic import BaseModel, Field

from crs_core.bundle.folder import Bundle
from crs_core.inference.schema import ChatAnswer, ChatQuery, Query, Recommendation
from serve_app.admission import GuardedRoute
from serve_app.answering import Answering, Parts
from serve_app.completions.routes import completions
from serve_app.errors import ErrorBody, Refusal, answer_errors_in_json
from serve_app.events import STREAMED, Events, EventStream, event
from serve_app.examples import Requests
from serve_app.hosts import local_names_only
from serve_app.models import Models
from serve_app.page.routes import add_page
from serve_app.queues import Unavailable

HEALTH_TIMEOUT_SECONDS = 5


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    bundle_version: str


class ChatRequest(ChatQuery):
    stream: bool = Field(False, description="Whether to answer in server-sent events.")


def api(bundle: Bundle, models: Models, key_digest: bytes | None) -> FastAPI:
    version, _ = bundle.version, bundle.catalog  # Read now, and not by the first request.
    # OpenTelemetry's logs would hold the text of errors, which may quote a conversation.
    app = FastAPIOffline(title="crs", version=version, redoc_url=None, telemetry={"logs": False})
    app.state.key_digest = key_digest
    answer_errors_in_json(app)
    answering, examples = Answering(bundle, models), Requests(bundle, private=bool(key_digest))
    v1 = APIRouter(
        prefix="/v1",
        route_class=GuardedRoute,
        responses={status: {"model": ErrorBody} for status in (401, 413, 422, 503)},
    )

    @v1.post("/recommend")
    async def recommend(
        query: Annotated[Query, Body(openapi_examples=examples.recommend)],
    ) -> Recommendation:
        """Ranks the catalogue for a conversation."""
        query.check(bundle)
        return await answering.recommend(query)

    @v1.post("/chat", response_model=ChatAnswer, responses=STREAMED)
    async def chat(
        query: Annotated[ChatRequest, Body(openapi_examples=examples.chat())],
    ) -> ChatAnswer | Response:
        """Ranks the catalogue, and writes the assistant's next message.

        With `stream`, the events are `items`, a `sentence` for each, and `done` or `error`.
        """
        query.check(bundle)
        if query.stream:
            return await EventStream.start(_events(answering.stream(query)), _failure)
        return await answering.chat(query)

    @app.get("/healthz", responses={503: {"model": ErrorBody}})
    async def healthz() -> Health:
        """Succeeds only while the models are loaded and answering."""
        try:
            async with asyncio.timeout(HEALTH_TIMEOUT_SECONDS):
                await models.ready()
        except TimeoutError:
            raise Unavailable("lost", "The models are not ready.") from None
        return Health(bundle_version=version)

    add_page(app, v1, bundle, models)
    # This only gives /docs its field for the key. `GuardedRoute` checks it.
    authorize = [Security(HTTPBearer(auto_error=False))] if key_digest else []
    for router in (v1, completions(bundle, answering, examples)):
        app.include_router(router, dependencies=authorize)
    if not key_digest:
        app.add_middleware(local_names_only)
    return app


async def _events(parts: Parts) -> Events:
    async with aclosing(parts):
        async for part in parts:
            if isinstance(part, str):
                yield event({"text": part}, "sentence")
            else:
                yield event(part, "done" if isinstance(part, ChatAnswer) else "items")


def _failure(error: Exception) -> bytes:
    return event(Refusal.of(error).body, "error")
