"""Times `crs` beside a stock implementation on transformers and PyG. Run it on idle cores.

    python -m benchmarks.speed --stock path/to/stock.py --data path/to/data [--only recommend]

Each ratio is the median over the rounds, with the least and the greatest. Both sides get the same
requests, and no text stands in two of them. `growth` has no baseline, and runs only when named.
"""

import argparse
from pathlib import Path

from benchmarks.speed import commands, growth, serving, training
from benchmarks.speed.bench import Bench

JOBS = {
    "train-recommender": training.recommender,
    "train-knoformer": training.knoformer,
    "recommend": serving.recommendations,
    "chat": serving.chats,
    "file": commands.file,
    "start": commands.start,
    "footprint": serving.footprint,
    "growth": growth.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stock", type=Path, required=True, help="the baseline's script")
    parser.add_argument("--data", type=Path, required=True, help="holds redial/ and wizard/")
    parser.add_argument("--work", type=Path, default=".bench", help="keeps datasets and bundles")
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS)[:-1])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of each round's size")
    options = parser.parse_args()
    paths = (path.resolve() for path in (options.stock, options.data, options.work))
    bench = Bench(*paths, options.rounds, options.scale)
    bench.work.mkdir(parents=True, exist_ok=True)
    print(f"The baseline's modes: {', '.join(bench.modes)}. {bench.rounds} rounds.", flush=True)
    for name in options.only:
        for result in JOBS[name](bench):
            print(result, flush=True)


if __name__ == "__main__":
    main()
