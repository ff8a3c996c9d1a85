"""A server for the length of a block, and clients that keep it busy."""

import asyncio
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import aiohttp
import httpx

from benchmarks.speed.bench import Bench
from benchmarks.speed.requests import Visit

START_SECONDS = 600


@dataclass(frozen=True)
class Server:
    url: str
    seconds_to_start: float

    def rate(self, route: str, visits: Sequence[Visit], clients: int) -> float:
        """Requests a second. Each client sends its next as soon as it has an answer."""
        return asyncio.run(self._rate(f"{self.url}/v1/{route}", visits, clients))

    async def _rate(self, url: str, visits: Sequence[Visit], clients: int) -> float:
        waiting = iter(visits)

        async def client(session: aiohttp.ClientSession) -> None:
            for visit in waiting:
                for body in visit:
                    async with session.post(url, json=body) as response:
                        await response.read()

        async with aiohttp.ClientSession(raise_for_status=True) as session:
            started = time.perf_counter()
            await asyncio.gather(*(client(session) for _ in range(clients)))
            return sum(map(len, visits)) / (time.perf_counter() - started)


@contextmanager
def running(bench: Bench, command: Sequence[object], ready: str) -> Iterator[Server]:
    """`ready` is a route that gives 200 once the server answers."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, started = f"http://127.0.0.1:{port}", time.perf_counter()
    words = [*map(str, command), f"--port={port}"]
    with (
        (bench.work / "log").open("a") as log,
        subprocess.Popen(words, cwd=bench.work, stdout=log, stderr=log) as process,
        httpx.Client(trust_env=False) as client,
    ):
        try:
            while not _answers(client, url + ready):
                if process.poll() is not None or time.perf_counter() - started > START_SECONDS:
                    raise SystemExit(f"This did not start, and {log.name} says why: {words}")
                time.sleep(0.2)
            yield Server(url, time.perf_counter() - started)
        finally:
            process.terminate()


def _answers(client: httpx.Client, url: str) -> bool:
    with suppress(httpx.TransportError):
        return client.get(url).is_success
    return False
