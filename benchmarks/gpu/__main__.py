"""Speed on one GPU: the product beside a stock implementation, like for like, with no Ray.

Both sides run BERT-base and BART-base, and train every weight with the models' own dropout.
`--recipe` also times each of that recipe's stages. Run it from the repository's root.

    python -m benchmarks.gpu --stock path/to/stock.py --redial data/redial --wizard data/wizard
"""

import argparse
import runpy
from itertools import chain
from pathlib import Path
from types import SimpleNamespace

import torch

from benchmarks.gpu.measuring import Meter
from benchmarks.gpu.replies import replies
from benchmarks.gpu.training import knoformer, recommender, stages
from crs_core.data.dataset import Dataset
from crs_core.recipes import load_recipe

JOBS = {"recommender": recommender, "knoformer": knoformer, "replies": replies}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stock", type=Path, required=True, help="the baseline's script")
    parser.add_argument("--redial", type=Path, required=True, help="from `crs prepare`")
    parser.add_argument("--wizard", type=Path, required=True, help="from `crs prepare`")
    parser.add_argument("--jobs", nargs="*", choices=JOBS, default=list(JOBS))
    parser.add_argument("--recipe", action="append", default=[], help="a name or a file")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--steps", type=int, default=12, help="in each round")
    parser.add_argument("--warm-up", type=int, default=60, help="our steps before the rounds")
    parser.add_argument("--peak", type=float, default=989, help="in bf16 TFLOP/s: an H100 SXM's")
    options = parser.parse_args()
    if not torch.cuda.is_available():
        parser.error("torch sees no GPU.")
    stock = SimpleNamespace(**runpy.run_path(str(options.stock)))
    redial, wizard = Dataset.open(options.redial), Dataset.open(options.wizard)
    meter = Meter(options.rounds, options.steps, options.warm_up, options.peak)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}. Medians and ranges.")
    rows = [
        stages(meter, source, redial if load_recipe(source).recommender.enabled else wizard)
        for source in options.recipe
    ]
    rows += [JOBS[j](meter, stock, redial if j == "recommender" else wizard) for j in options.jobs]
    for row in chain(*rows):
        print(row, flush=True)


if __name__ == "__main__":
    main()
