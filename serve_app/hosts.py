"""Keeps other sites' pages away from a server that has no key.

A page can't send JSON to another origin unless CORS allows it, and nothing here does. But it can
point its own DNS name at 127.0.0.1, which makes the server its origin. That name is then the Host.
"""

import re

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from serve_app.errors import Refusal

# No site can own these: an address isn't looked up, and these names are reserved.
_UNOWNED = re.compile(
    r"((?:[\w-]+\.)*localhost\.?|host\.docker\.internal|\d+\.\d+\.\d+\.\d+|\[[\da-f:.]+\])(:\d+)?",
    re.I | re.ASCII,
)

FOREIGN = Refusal(
    403,
    "With no API key, this server answers only as localhost or by its IP address. "
    "To reach it by another name, start it with CRS_API_KEY set, "
    'or have your proxy send "Host: localhost".',
)


def local_names_only(app: ASGIApp) -> ASGIApp:
    async def checking(scope: Scope, receive: Receive, send: Send) -> None:
        hosts = Headers(scope=scope).getlist("host") if scope["type"] == "http" else []
        answer = app if all(map(_UNOWNED.fullmatch, hosts)) else FOREIGN.response
        await answer(scope, receive, send)

    return checking
