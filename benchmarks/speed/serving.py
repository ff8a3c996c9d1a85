"""`crs serve` with its defaults, beside the baseline's server. Only one is up at a time."""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.overload import megabytes, server_processes
from benchmarks.speed.bench import CRS, Bench
from benchmarks.speed.requests import Body, Requests, Visit
from benchmarks.speed.results import Cost, Ratio
from benchmarks.speed.servers import Server, running

CLIENTS = 16


@dataclass(frozen=True)
class Load:
    work: str
    target: float
    clients: int
    rounds: Sequence[Sequence[Visit]]


def recommendations(bench: Bench) -> Iterator[Ratio | Cost]:
    requests, rounds = Requests(bench.redial), range(bench.rounds)
    fresh = [requests.single(bench.size(960, CLIENTS)) for _ in rounds]
    growing = [requests.growing(bench.size(160, CLIENTS)) for _ in rounds]
    loads = [
        Load("/v1/recommend, 16 clients", 2, CLIENTS, fresh),
        Load("/v1/recommend, 16 growing conversations", 3, CLIENTS, growing),
    ]
    yield from _compared(bench, bench.recommender, "recommend", loads, requests)


def chats(bench: Bench) -> Iterator[Ratio | Cost]:
    requests, rounds = Requests(bench.wizard), range(bench.rounds)
    few, many = ([requests.single(bench.size(*n)) for _ in rounds] for n in ((24,), (96, CLIENTS)))
    loads = [
        Load("/v1/chat, one client", 2, 1, few),
        Load("/v1/chat, 16 clients", 4, CLIENTS, many),
    ]
    yield from _compared(bench, bench.knoformer, "chat", loads, requests)


def _compared(
    bench: Bench, bundle: Path, route: str, loads: Sequence[Load], requests: Requests
) -> Iterator[Ratio | Cost]:
    warm_up = requests.single(4)

    def rates(server: Server) -> list[list[float]]:
        server.rate(route, warm_up, 2)
        return [[server.rate(route, each, load.clients) for each in load.rounds] for load in loads]

    stock = {}
    for mode, flags in bench.modes.items():
        with running(bench, [sys.executable, bench.stock, "serve", *flags], "/docs") as server:
            stock[mode] = rates(server)
    with running(bench, [*CRS, "serve", bundle], "/healthz") as server:
        for n, (load, own) in enumerate(zip(loads, rates(server), strict=True)):
            theirs = {mode: found[n] for mode, found in stock.items()}
            yield Ratio(load.work, "requests/s", load.target, own, theirs)
        if route == "chat":
            seconds = [_first_sentence(server, body) for (body,) in requests.single(5)]
            yield Cost("The first streamed sentence", "s", seconds)


def footprint(bench: Bench) -> Iterator[Cost]:
    """With both models, after a burst of each kind of request."""
    requests, seconds, gigabytes = Requests(bench.redial), [], []
    for _ in range(bench.rounds):
        with running(bench, [*CRS, "serve", bench.default], "/healthz") as server:
            for route in ("recommend", "chat"):
                server.rate(route, requests.single(CLIENTS), CLIENTS)
            seconds.append(server.seconds_to_start)
            gigabytes.append(megabytes(server_processes(server.url)).total() * 2**20 / 1e9)
    yield Cost("`crs serve`, until ready", "s", seconds, 30)
    yield Cost("`crs serve`, memory", "GB", gigabytes, 5)


def _first_sentence(server: Server, body: Body) -> float:
    with httpx.Client(trust_env=False, timeout=60) as client:
        started = time.perf_counter()
        with client.stream("POST", f"{server.url}/v1/chat", json=body | {"stream": True}) as events:
            next(line for line in events.iter_lines() if line == "event: sentence")
            return time.perf_counter() - started
