"""F1 on the wanted and refused genres in Eberhard et al.'s Reddit requests.

    python benchmarks/wished_genres.py DATA --mentions mentions.jsonl [--half held-out]

DATA is a prepared dataset with a `genre` attribute, and only its genres count. The halves are those
of `stance.py`. No model is loaded, so a word such as "scary" stands for no genre here.
"""

import argparse
import hashlib
import json
from pathlib import Path

import numpy as np

from crs_core.data.dataset import Dataset
from crs_core.data.records import Message
from crs_core.understanding.wishes import refused_values, wanted_values
from crs_core.understanding.wishing import WishReader

HALVES = ("development", "held-out")
LABELS = {"wanted_genres": wanted_values, "unwanted_genres": refused_values}
RESAMPLES = 2000


def scores(counts: list[tuple[int, int, int]]) -> dict[str, object]:
    """From each request's right, found and labelled genres. Whole requests are resampled."""
    table = np.array(counts)
    draws = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
    sums = np.vstack([table.sum(0), table[draws].sum(1)])
    f1 = 200 * sums[:, 0] / np.maximum(sums[:, 1] + sums[:, 2], 1)
    interval = np.percentile(f1[1:], [2.5, 97.5]).round(1).tolist()
    totals = dict(zip(("right", "found", "labelled"), sums[0].tolist(), strict=True))
    return {**totals, "f1": round(f1[0], 1), "interval": interval}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data")
    parser.add_argument("--mentions", type=Path, required=True)
    parser.add_argument("--half", choices=HALVES, default=HALVES[0])
    options = parser.parse_args()
    linker = Dataset.open(options.data).linker
    reader = WishReader(linker.catalog)
    genres = {g.casefold() for item in linker.catalog.items for g in item.attributes["genre"]}
    counts: dict[str, list[tuple[int, int, int]]] = {label: [] for label in LABELS}
    with options.mentions.open(encoding="utf-8") as file:
        requests = list(map(json.loads, file))
    for request in requests:
        text = request["text"]
        if HALVES[hashlib.sha256(text.encode()).digest()[0] % 2] != options.half:
            continue
        wishes = reader.read([Message("user", text)], [linker.link(text)])
        for label, values in LABELS.items():
            found = genres.intersection(values(wishes))
            due = genres.intersection(map(str.casefold, request[label]))
            counts[label].append((len(found & due), len(found), len(due)))
    print(json.dumps({label: scores(rows) for label, rows in counts.items()}, indent=2))


if __name__ == "__main__":
    main()
