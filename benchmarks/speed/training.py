"""`crs train` beside the baseline. Both train every weight with the models' own dropout.

Start-up and validation are left out. A recommender's turn is an assistant's that names an item.
"""

import json
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.speed.bench import MINILM, Bench, brief
from benchmarks.speed.results import Ratio

STEPS = 32
# The baseline's graph is 128 wide, and reads no item's text.
RECOMMENDER = (
    "encoder={tune: true, max_tokens: 256}",
    "graph={width: 128, item_text: false}",
    "pretraining=false",
)
# The paper's recipe already has the baseline's generator, pooling, lengths, passes and dropout.
KNOFORMER = (f"encoder.name={MINILM}", "knoformer={picks: 2, batch: 8}", "engine.recompute=false")


def recommender(bench: Bench) -> Iterator[Ratio]:
    rates = _rates(bench, "recommender", "recommender", bench.redial, RECOMMENDER)
    yield Ratio("Recommender training, encoder tuned", "turns/s", 6, *rates)


def knoformer(bench: Bench) -> Iterator[Ratio]:
    rates = _rates(bench, "knoformer", "knoformer-paper-seen", bench.wizard, KNOFORMER)
    yield Ratio("Knoformer training", "turns/s", 2.5, *rates)


def stage_scores(bundle: Path) -> dict[str, dict[str, float]]:
    return json.loads((bundle / "manifest.json").read_bytes())["scores"]


def _rates(
    bench: Bench, stage: str, recipe: str, data: Path, settings: Sequence[str]
) -> tuple[list[float], dict[str, list[float]]]:
    steps, out = bench.size(STEPS, 4), bench.work / "trained"
    own, stock = [], {mode: [] for mode in bench.modes}
    for seed in range(bench.rounds):
        for mode, flags in bench.modes.items():
            command = [sys.executable, bench.stock, f"train-{stage}", f"--steps={steps // 2}"]
            printed = subprocess.check_output([*command, *flags], stderr=subprocess.DEVNULL)
            stock[mode].append(json.loads(printed.splitlines()[-1])["turns_per_s"])
        bench.train(recipe, data, out, [*settings, *brief(stage, steps), f"seed={seed}"])
        own.append(stage_scores(out)[stage]["turns_per_s"])
    return own, stock
