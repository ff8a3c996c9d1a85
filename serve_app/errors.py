"""Every error leaves as `{"error": {"message": ...}}`, and none is logged with its text."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from crs_core.errors import UserError
from crs_core.inference.schema import MAX_FILTER_VALUES
from serve_app.failures import log_without_text

# Messages quote names from the request, which may be of any length.
MAX_MESSAGE_CHARACTERS = 400


class Problem(BaseModel):
    message: str


class ErrorBody(BaseModel):
    error: Problem


@dataclass(frozen=True)
class Refusal:
    status: int
    message: str
    headers: Mapping[str, str] | None = None

    @classmethod
    def of(cls, error: Exception) -> Self:
        """An unforeseen error is logged as its type and stack: its text may quote a user."""
        if isinstance(error, HTTPException):
            return cls(error.status_code, error.detail, error.headers)
        if isinstance(error, RequestValidationError):
            # Of a union's sides, the one that got as far as its own check says most.
            found = min(error.errors(), key=lambda each: each["type"] != "value_error")
            return cls(422, _describe(found))
        if isinstance(error, UserError):
            return cls(422, str(error))
        log_without_text(error)
        return cls(500, f"The server failed with {type(error).__name__}.")

    @property
    def body(self) -> ErrorBody:
        message, half = self.message, MAX_MESSAGE_CHARACTERS // 2
        if len(message) > MAX_MESSAGE_CHARACTERS:
            message = f"{message[:half]}…{message[-half:]}"
        return ErrorBody(error=Problem(message=message))

    @property
    def response(self) -> JSONResponse:
        return JSONResponse(self.body.model_dump(), self.status, self.headers)


def answer_errors_in_json(app: FastAPI) -> None:
    """For what no `GuardedRoute` has caught."""

    @app.exception_handler(404)
    async def unknown(request: Request, error: HTTPException) -> JSONResponse:
        routes = ", ".join(app.openapi()["paths"])
        return Refusal(404, f"There is no such route. The routes are {routes}.").response

    @app.exception_handler(405)
    async def wrong_method(request: Request, error: HTTPException) -> JSONResponse:
        allowed = (error.headers or {}).get("Allow", "GET")
        message = f"This route takes {allowed}, not {request.method}."
        return Refusal(405, message, {"Allow": allowed}).response

    @app.exception_handler(HTTPException)
    @app.exception_handler(Exception)
    async def refused(request: Request, error: Exception) -> JSONResponse:
        return Refusal.of(error).response


def _describe(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence that starts with the field's path."""
    path = [str(part) for part in error["loc"][1:]]
    if error["type"] == "value_error":
        path = path[:2] if path[:1] == ["filters"] else path
        return f"{'.'.join(path) or 'The body'}: {error['msg'].removeprefix('Value error, ')}."
    if not path:
        return 'The body must be a JSON object with "messages", sent as application/json.'
    if path[0] == "filters" and len(path) > 2:
        # Pydantic reports each side of the union apart, under its Python name.
        return (
            f"filters.{path[1]}: give a list of at most {MAX_FILTER_VALUES} values, "
            'or a range such as {"min": 1990}.'
        )
    reason = "There is no such field" if error["type"] == "extra_forbidden" else error["msg"]
    return f"{'.'.join(path)}: {reason}."
