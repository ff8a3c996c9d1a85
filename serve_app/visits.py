"""What surrounds the routes: each request's time limit, its count, and `/metrics`."""

from fastapi import APIRouter, FastAPI, Response
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from serve_app.admission import CLIENT_LEFT, GuardedRoute
from serve_app.failures import log_without_text
from serve_app.metrics import Metrics
from serve_app.queues import Visit, visit


def watched(app: FastAPI, metrics: Metrics, timeout: float) -> ASGIApp:
    guarded = APIRouter(route_class=GuardedRoute)

    @guarded.get("/metrics", response_class=Response)
    async def prometheus() -> Response:
        """Rates, latencies, batch sizes, queue depths and fallbacks, in Prometheus's format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app.include_router(guarded)
    return Watcher(app, metrics, timeout)


class Watcher:
    def __init__(self, app: ASGIApp, metrics: Metrics, timeout: float) -> None:
        self._app, self._metrics, self._timeout = app, metrics, timeout

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        visit.set(current := Visit(self._timeout))
        reading, begun, status = True, CLIENT_LEFT, CLIENT_LEFT

        async def receive_in_time() -> Message:
            nonlocal reading
            if not reading:
                return await receive()
            async with current.in_time():
                message = await receive()
            reading = message.get("more_body", False)
            return message

        async def send_and_note(message: Message) -> None:
            nonlocal begun, status
            if message["type"] == "http.response.start":
                begun = message["status"]
            elif not message.get("more_body"):
                status = begun
            await send(message)

        try:
            await self._app(scope, receive_in_time, send_and_note)
        except Exception as error:  # The app has answered. Serve would log the error's text.
            status = 500
            log_without_text(error)
        finally:
            current.end()
            route = getattr(scope.get("route"), "path", "other")
            self._metrics.requests.labels(route, str(status)).inc()
            if status == 200:
                self._metrics.latency.labels(route).observe(current.elapsed)
        return None
