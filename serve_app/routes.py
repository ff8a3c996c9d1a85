"""The HTTP routes, over the models."""

import asyncio
from typing import Literal

from fastapi import APIRouter, FastAPI, HTTPException
from pydantic import BaseModel

from crs_core.bundle.folder import Bundle
from crs_core.inference.briefing import answer, brief, unranked
from crs_core.inference.schema import ChatAnswer, ChatQuery, Query, Recommendation
from serve_app.admission import GuardedRoute
from serve_app.errors import ErrorBody, answer_errors_in_json
from serve_app.models import Models
from serve_app.page.routes import add_page

HEALTH_TIMEOUT_SECONDS = 5


class Health(BaseModel):
    status: Literal["ok"] = "ok"
    bundle_version: str


def api(bundle: Bundle, models: Models, key_digest: bytes | None) -> FastAPI:
    version, _ = bundle.version, bundle.catalog  # Read now, and not by the first request.
    app = FastAPI(title="crs", version=version, redoc_url=None)
    app.state.key_digest = key_digest
    answer_errors_in_json(app)
    v1 = APIRouter(
        prefix="/v1",
        route_class=GuardedRoute,
        responses={status: {"model": ErrorBody} for status in (401, 413, 422, 503)},
    )

    @v1.post("/recommend")
    async def recommend(query: Query) -> Recommendation:
        """Ranks the catalogue for a conversation."""
        query.check(bundle)
        if not bundle.recommends:  # Only a chat gets this far.
            return unranked(version)
        return await models.rank(query)

    @v1.post("/chat")
    async def chat(query: ChatQuery) -> ChatAnswer:
        """Ranks the catalogue, and writes the assistant's next message."""
        recommendation = await recommend(query)
        reply = await models.reply(brief(query, recommendation))
        return answer(recommendation, reply)

    @app.get("/healthz", responses={503: {"model": ErrorBody}})
    async def healthz() -> Health:
        """Succeeds only while the models are loaded and answering."""
        try:
            async with asyncio.timeout(HEALTH_TIMEOUT_SECONDS):
                await models.ready()
        except TimeoutError:
            raise HTTPException(503, "The models are not ready.", {"Retry-After": "5"}) from None
        return Health(bundle_version=version)

    add_page(app, v1, bundle, models)
    app.include_router(v1)
    return app
