"""F1 on the disliked films of Eberhard et al.'s Reddit requests, with bootstrap intervals.

    python benchmarks/stance.py DATA --mentions mentions.jsonl [--half held-out]

DATA is a prepared dataset, whose linker finds the titles. A hash of each request's text puts it
in the development half or the held-out half. Films are matched by title, without year or article.
"""

import argparse
import hashlib
import json
import re
from pathlib import Path

import numpy as np

from crs_core.data.dataset import Dataset
from crs_core.data.records import Message
from crs_core.understanding.stance import disliked_items, read_stances

HALVES = ("development", "held-out")
RESAMPLES = 2000


def key(title: str) -> str:
    title = re.sub(r" \(\d{4}(/\w+)?\)$", "", title).lower().replace("&", "and")
    return re.sub(r"^(the|an?) |\W", "", title)


def scores(counts: list[tuple[int, int, int]]) -> dict[str, object]:
    """From each request's right, found and labelled dislikes. Whole requests are resampled."""
    table = np.array(counts)
    draws = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
    right, found, labelled = table.sum(0).tolist()
    sums = table[draws].sum(1)
    resampled = 200 * sums[:, 0] / np.maximum(sums[:, 1] + sums[:, 2], 1)
    return {
        "right": right,
        "found": found,
        "labelled": labelled,
        "f1": round(200 * right / max(found + labelled, 1), 1),
        "interval": np.percentile(resampled, [2.5, 97.5]).round(1).tolist(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data")
    parser.add_argument("--mentions", type=Path, required=True)
    parser.add_argument("--half", choices=HALVES, default=HALVES[0])
    options = parser.parse_args()
    linker = Dataset.open(options.data).linker
    listed = {key(item.title) for item in linker.catalog.items}
    counts: dict[str, list[tuple[int, int, int]]] = {"in_catalogue": [], "linked": [], "all": []}
    with options.mentions.open(encoding="utf-8") as file:
        requests = list(map(json.loads, file))
    for request in requests:
        text = request["text"]
        if HALVES[hashlib.sha256(text.encode()).digest()[0] % 2] != options.half:
            continue
        stances = read_stances([Message("user", text)], [linker.link(text)])
        linked = {key(linker.catalog[item].title) for item in stances[0]}
        found = {key(linker.catalog[item].title) for item in disliked_items(stances)}
        gold = {key(film["title"]) for film in request["disliked"]}
        for name, due in (
            ("in_catalogue", gold & listed),
            ("linked", gold & linked),
            ("all", gold),
        ):
            counts[name].append((len(found & due), len(found), len(due)))
    results = {name: scores(rows) for name, rows in counts.items()}
    print(json.dumps({"requests": len(counts["all"]), **results}, indent=2))


if __name__ == "__main__":
    main()
