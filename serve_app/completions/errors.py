"""Errors with the statuses and fields that OpenAI's clients expect."""

from typing import Literal

from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from serve_app.admission import GuardedRoute
from serve_app.errors import Problem, Refusal
from serve_app.events import event

CODES = {401: "invalid_api_key", 404: "model_not_found"}


class CompletionProblem(Problem):
    type: Literal["invalid_request_error", "server_error"]
    param: str | None
    code: str | None


class CompletionError(BaseModel):
    error: CompletionProblem


class CompletionRoute(GuardedRoute):
    def refuse(self, error: Exception) -> JSONResponse:
        refusal = Refusal.of(error)
        status = 400 if refusal.status == 422 else refusal.status
        return JSONResponse(_body(refusal, error).model_dump(), status, refusal.headers)


def failure(error: Exception) -> bytes:
    """For a stream that has begun. The client raises it as an `APIError`."""
    return event(_body(Refusal.of(error), error))


def _body(refusal: Refusal, error: Exception) -> CompletionError:
    param, code = None, CODES.get(refusal.status)
    if isinstance(error, RequestValidationError) and (first := error.errors()[0])["loc"][1:]:
        param = first["loc"][1]
        # Clients answer this one by dropping old messages.
        if (param, first["type"]) == ("messages", "too_long"):
            code = "context_length_exceeded"
    problem = CompletionProblem(
        message=refusal.body.error.message,
        type="server_error" if refusal.status >= 500 else "invalid_request_error",
        param=param,
        code=code,
    )
    return CompletionError(error=problem)
