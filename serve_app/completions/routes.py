"""The routes that OpenAI's clients call."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Path, Response
from pydantic import BaseModel

from crs_core.bundle.folder import Bundle
from serve_app.answering import Answering
from serve_app.completions.errors import CompletionError, CompletionRoute, failure
from serve_app.completions.request import MODEL, CompletionRequest
from serve_app.completions.response import Completing, Completion
from serve_app.events import STREAMED, EventStream
from serve_app.examples import Requests


class Model(BaseModel):
    id: str = MODEL
    object: Literal["model"] = "model"
    created: int
    owned_by: str = MODEL


class ModelList(BaseModel):
    object: Literal["list"] = "list"
    data: list[Model]


def completions(bundle: Bundle, answering: Answering, examples: Requests) -> APIRouter:
    served = Model(created=int(time.time()))
    router = APIRouter(
        prefix="/v1",
        tags=["OpenAI's protocol"],
        route_class=CompletionRoute,
        responses={status: {"model": CompletionError} for status in ("4XX", "5XX")},
    )

    @router.post("/chat/completions", response_model=Completion, responses=STREAMED)
    async def complete(
        request: Annotated[CompletionRequest, Body(openapi_examples=examples.chat(model=MODEL))],
    ) -> Completion | Response:
        """`/v1/chat` for OpenAI's clients. It follows no system or developer message."""
        _check_model(request.model)
        request.check(bundle)
        completing = Completing(request)
        if request.stream:
            chunks = completing.chunks(answering.stream(request.query))
            return await EventStream.start(chunks, failure)
        return completing.whole(await answering.chat(request.query))

    @router.get("/models")
    async def models() -> ModelList:
        """There is one, named `crs`."""
        return ModelList(data=[served])

    @router.get("/models/{name:path}")
    async def model(name: Annotated[str, Path(examples=[MODEL])]) -> Model:
        _check_model(name)
        return served

    return router


def _check_model(name: str) -> None:
    if name != MODEL:
        raise HTTPException(404, f'There is no model "{name}". Ask for "{MODEL}".')
