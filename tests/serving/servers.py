"""A real `crs serve` process, and a client for it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx

from tests.processes import CRS, Command, running

HELLO = {"messages": [{"role": "user", "content": "Hello"}]}


@dataclass(frozen=True)
class Server:
    command: Command
    url: str
    client: httpx.Client


@contextmanager
def serving(bundle: Path, env: Mapping[str, str] = {}, port: int = 0) -> Iterator[Server]:
    with running([*CRS, "serve", bundle, "--port", str(port)], env) as command:
        url = command.wait_for(r"(?s)Serving at (\S+).*Ctrl-C")[1]
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
            yield Server(command, url, client)
