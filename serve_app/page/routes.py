"""Serves the page's files. They need no key, as they hold nothing of the bundle."""

from importlib import resources
from pathlib import PurePath

from fastapi import APIRouter, FastAPI, HTTPException, Response
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from crs_core.bundle.folder import Bundle
from serve_app.models import Models
from serve_app.page.starters import Opening, Starters

MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
POLICY = (
    "default-src 'none'",
    *(f"{kind}-src 'self'" for kind in ("script", "style", "img", "connect")),
    *(f"{kind} 'none'" for kind in ("base-uri", "form-action", "frame-ancestors", "trusted-types")),
    # The browser then refuses every way of turning a string into markup.
    "require-trusted-types-for 'script'",
)
HEADERS = {
    "Content-Security-Policy": "; ".join(POLICY),
    "Cache-Control": "no-cache",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def add_page(app: FastAPI, v1: APIRouter, bundle: Bundle, models: Models) -> None:
    """Call it before `app` includes `v1`."""
    starters = Starters(bundle, models)
    folder = resources.files("serve_app.page") / "static"
    files = {
        file.name: (file.read_bytes(), MEDIA_TYPES[suffix])
        for file in folder.iterdir()
        if (suffix := PurePath(file.name).suffix) in MEDIA_TYPES
    }

    @v1.get("/starters")
    async def opening() -> Opening:
        """First messages, made from the catalogue, that the recommender is known to understand."""
        return await starters.opening()

    @app.api_route("/page/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    async def page_file(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        content, media_type = files[name]
        return Response(content, media_type=media_type, headers=HEADERS)

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return await page_file("index.html")

    app.add_middleware(_with_a_slash)


def _with_a_slash(app: ASGIApp) -> ASGIApp:
    """Sends a prefix such as `/crs` to `/crs/`, which the page's relative links need.

    FastAPI's own redirect names a scheme and a host, which are wrong behind a TLS proxy.
    """

    async def redirecting(scope: Scope, receive: Receive, send: Send) -> None:
        bare = scope["type"] == "http" and scope["path"] == scope.get("root_path") != "/"
        answer = RedirectResponse(f"./{scope['path'].rpartition('/')[2]}/") if bare else app
        await answer(scope, receive, send)

    return redirecting
