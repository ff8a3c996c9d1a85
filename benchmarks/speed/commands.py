"""Whole commands, from the start of their process to its end."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.requests import Requests
from benchmarks.speed.results import Cost, Ratio

STOCK_FILE = Path(__file__).with_name("stock_file.py")


def file(bench: Bench) -> Iterator[Ratio]:
    requests, size, chats = Requests(bench.redial), bench.size(10_000), bench.work / "chats.jsonl"
    modes = {
        f"{mode}, {n} at a time": [n, *flags]
        for mode, flags in bench.modes.items()
        for n in (1, 32)
    }
    own, stock = [], {mode: [] for mode in modes}
    for _ in range(bench.rounds):
        rows = ({"id": str(n), **body} for n, (body,) in enumerate(requests.single(size)))
        chats.write_text("\n".join(map(json.dumps, rows)))
        for mode, flags in modes.items():
            seconds = bench.timed(sys.executable, "-P", STOCK_FILE, bench.stock, chats, *flags)
            stock[mode].append(size / seconds)
        own.append(size / bench.crs("recommend", bench.recommender, "--input", chats, "--json"))
    yield Ratio(f"`crs recommend --input`, {size:,} conversations", "a second", 3, own, stock)


def start(bench: Bench) -> Iterator[Cost]:
    rounds, asked = range(bench.rounds), (bench.recommender, "Something scary, like Alien.")
    yield Cost("`crs --help`", "s", [bench.crs("--help") for _ in rounds], 0.3)
    yield Cost(
        "`crs recommend`, from cold", "s", [bench.crs("recommend", *asked) for _ in rounds], 4
    )
