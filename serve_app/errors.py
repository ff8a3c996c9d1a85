"""Every error leaves as `{"error": {"message": ...}}`."""

from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from crs_core.errors import UserError

# Messages quote names from the request, which may be of any length.
MAX_MESSAGE_CHARACTERS = 400


class Problem(BaseModel):
    message: str


class ErrorBody(BaseModel):
    error: Problem


def answer_errors_in_json(app: FastAPI) -> None:
    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        return _response(422, _describe(error.errors()[0]))

    @app.exception_handler(UserError)
    async def mistaken(request: Request, error: UserError) -> JSONResponse:
        return _response(422, str(error))

    @app.exception_handler(404)
    async def unknown(request: Request, error: HTTPException) -> JSONResponse:
        routes = ", ".join(app.openapi()["paths"])
        return _response(404, f"There is no such route. The routes are {routes}.")

    @app.exception_handler(405)
    async def wrong_method(request: Request, error: HTTPException) -> JSONResponse:
        allowed = (error.headers or {})["Allow"]
        return _response(405, f"This route takes {allowed}, not {request.method}.", error.headers)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        return _response(error.status_code, error.detail, error.headers)

    @app.exception_handler(Exception)
    async def broken(request: Request, error: Exception) -> JSONResponse:
        return _response(500, f"The server failed with {type(error).__name__}.")


def _response(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    if len(message) > MAX_MESSAGE_CHARACTERS:
        half = MAX_MESSAGE_CHARACTERS // 2
        message = f"{message[:half]}…{message[-half:]}"
    return JSONResponse(ErrorBody(error=Problem(message=message)).model_dump(), status, headers)


def _describe(error: Mapping[str, Any]) -> str:
    """One of pydantic's errors as a sentence that starts with the field's path."""
    path = [str(part) for part in error["loc"][1:]]
    if not path:
        return 'The body must be a JSON object with "messages", sent as application/json.'
    if path[0] == "filters" and len(path) > 2:
        # Pydantic reports each side of the union apart, under its Python name.
        return f'filters.{path[1]}: give a list of values, or a range such as {{"min": 1990}}.'
    reason = "There is no such field" if error["type"] == "extra_forbidden" else error["msg"]
    return f"{'.'.join(path)}: {reason}."
