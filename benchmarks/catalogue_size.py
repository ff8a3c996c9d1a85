"""One recommendation's time on each bundle, side by side, as a multiple of the first's.

    python benchmarks/catalogue_size.py bundles/redial bundles/shop

Requests are the starts of practice chats on each bundle's catalogue. A number in every message
keeps them out of the caches.
"""

import statistics
import time

import typer

import crs_core
from crs_core.practice.chats import practice_chats

WARM_UP = 20


def main(bundles: list[str], requests: int = 300) -> None:
    pipelines = list(map(crs_core.load, bundles))
    chats = [practice_chats(p.bundle.catalog, WARM_UP + requests, "timing") for p in pipelines]
    times: list[list[float]] = [[] for _ in bundles]
    for n, round_ in enumerate(zip(*chats, strict=True)):
        for pipeline, chat, taken in zip(pipelines, round_, times, strict=True):
            said = chat.messages[:-1][: 1 + 2 * (n % 3)]
            messages = [{"role": m.role, "content": f"{m.content} #{n}x"} for m in said]
            started = time.perf_counter()
            pipeline.recommend(messages)
            taken.append(1000 * (time.perf_counter() - started))
    first = statistics.median(times[0][WARM_UP:])
    for bundle, pipeline, taken in zip(bundles, pipelines, times, strict=True):
        cuts = statistics.quantiles(taken[WARM_UP:], n=20)
        print(
            f"{bundle}: {len(pipeline.bundle.catalog):,} items, median {cuts[9]:.1f} ms "
            f"({cuts[9] / first:.2f} times), 95% within {cuts[18]:.1f} ms"
        )


if __name__ == "__main__":
    typer.run(main)
