"""The work that has no baseline, on a generated shop and on one ten times its size."""

import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import crs_core
from benchmarks.speed.bench import STAGES, Bench, brief
from benchmarks.speed.results import Cost
from benchmarks.speed.training import stage_scores

SHOP = Path(__file__).parents[1] / "large_shop.py"
USUAL, STEPS, CALLS = 7000, 8, 8


def growth(bench: Bench) -> Iterator[Cost]:
    for size in (bench.size(USUAL, 100), 10 * bench.size(USUAL, 100)):
        for work, unit, figures in _costs(bench, size):
            yield Cost(f"{size:,} items and chats: {work}", unit, figures)


def _costs(bench: Bench, size: int) -> Iterator[tuple[str, str, list[float]]]:
    shop = bench.work / f"shop-{size}"
    catalog, data, bundle = shop / "catalog.csv", shop / "data", shop / "bundle"
    bench.timed(sys.executable, SHOP, f"--items={size}", f"--chats={size}", "--out", shop)
    files = (
        "--catalog",
        catalog,
        "--attributes=category,maker,people",
        "--chats",
        shop / "chats.csv",
    )
    yield "`prepare`", "s", [bench.crs("prepare", *files, "--out", data, "--overwrite")]

    cuts = [setting for stage in STAGES for setting in brief(stage, STEPS)]
    seconds = bench.train("default", data, bundle, ["generators=knoformer,click", *cuts])
    yield f"`train`, {STEPS} steps a stage", "s", [seconds]
    for stage, scores in stage_scores(bundle).items():
        yield f"a {stage} step", "s", [1 / scores["steps_per_s"]]
    yield "`evaluate`", "s", [bench.crs("evaluate", bundle, "--data", data, "--replies=0")]
    updated = ("--catalog", catalog, "--out", shop / "updated", "--overwrite")
    yield "`update`", "s", [bench.crs("update", bundle, *updated)]

    pipeline = crs_core.load(bundle)
    yield "Python's `recommend`", "ms", _calls(pipeline.recommend)
    for name in pipeline.bundle.generators:
        yield f"Python's `chat`, {name}", "ms", _calls(pipeline.chat, generator=name)


def _calls(ask: Callable[..., object], **fields: str) -> list[float]:
    """The first one loads the models, and is left out."""
    milliseconds = []
    for _ in range(CALLS + 1):
        started = time.perf_counter()
        ask(f"Can you suggest something for order {time.monotonic_ns()}?", **fields)
        milliseconds.append(1000 * (time.perf_counter() - started))
    return milliseconds[1:]
