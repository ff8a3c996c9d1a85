"""How well and how fast the linker finds titles. Scores are in percent, and times are CPU time.

    python benchmarks/linking.py --data data/redial --mentions mentions.jsonl --ids catalog.csv

Tune on `--halves development` alone, so that the held-out half stays a test.
"""

import argparse
import csv
import hashlib
import json
import random
import re
import statistics
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from crs_core.data.dataset import Dataset
from crs_core.data.records import Catalog
from crs_core.understanding.linker import Linker, Usage

HALVES = ("development", "held-out")
RESAMPLES = 2000
# Longer posts are lists, and often only their first titles were labelled.
SHORT_POST_LINES = 15
MESSAGE_WORDS = 100
GENERATED_TITLES = 100_000

LABEL_YEAR = re.compile(r" \(\d{4}(?:/[IVX]+)?\)$")
CHAT_YEAR = re.compile(r" *\(\d{4}\)")
TYPINGS: dict[str, Callable[[str], str]] = {
    "as written": str,
    "lower case": str.lower,
    "no punctuation": lambda text: " ".join(re.findall(r"\w+", re.sub("['’]", "", text.lower()))),
}

Post = dict[str, Any]
Case = tuple[str, set[str]]  # A text, and the titles or ids that it names


def half(text: str) -> str:
    return HALVES[hashlib.sha256(text.encode()).digest()[0] >= 128]


def lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.splitlines())


def key(title: str) -> str:
    return "".join(re.findall(r"[^\W_]", title.casefold()))


def post_case(post: Post, titles: set[str], by_id: Mapping[str, str]) -> Case:
    """A label that isn't a catalogue title counts only if `by_id` gives it one."""
    named = set()
    for label in post["liked"] + post["disliked"]:
        title = key(LABEL_YEAR.sub("", label["title"]))
        named.add(title if title in titles else by_id.get(label["imdb_id"], ""))
    return post["text"], named & titles


def scores(counts: np.ndarray) -> np.ndarray:
    """Precision, recall and F1 from [..., (right, linked, labelled)]."""
    right, linked, labelled = np.moveaxis(counts, -1, 0)
    shares = [(right, linked), (right, labelled), (2 * right, linked + labelled)]
    return np.stack([100 * part / np.maximum(whole, 1) for part, whole in shares], -1)


def linked_ids(linker: Linker, text: str) -> set[str]:
    return {mention.key for mention in linker.link(text) if mention.kind == "item"}


def keys(catalog: Catalog, ids: Iterable[str]) -> set[str]:
    return {key(catalog[item].title) for item in ids}


def report(name: str, results: Iterable[tuple[set[str], set[str]]]) -> None:
    """From each text's links and labels. Micro-averaged, with 95% intervals from resampling."""
    rows = [(len(linked & labelled), len(linked), len(labelled)) for linked, labelled in results]
    counts, draw = np.array(rows), np.random.default_rng(0)
    sums = [counts[draw.integers(len(rows), size=len(rows))].sum(0) for _ in range(RESAMPLES)]
    lows, highs = np.percentile(scores(np.array(sums)), [2.5, 97.5], axis=0)
    figures = zip(("precision", "recall", "F1"), scores(counts.sum(0)), lows, highs, strict=True)
    shown = "  ".join(f"{n} {score:.1f} [{low:.1f}, {high:.1f}]" for n, score, low, high in figures)
    print(f"{name:<32}{len(rows):>6} texts {counts[:, 2].sum():>5} titles  {shown}")


def chat_cases(dataset: Dataset) -> list[Case]:
    """Validation messages without their years, which would give the titles away."""
    return [
        (CHAT_YEAR.sub("", m.content), set(m.items or ()))
        for chat in dataset.chats("valid")
        for m in chat.messages
    ]


def grown(catalog: Catalog, size: int) -> Catalog:
    """Each new item is a real one with half of its title's words drawn from all of the text."""
    draw = random.Random(0)
    words = [w for item in catalog.items for w in f"{item.title} {item.description}".split()]
    words = [word.title() for word in words if word.isalpha()]
    items = list(catalog.items)
    titles = {item.title for item in items}
    while len(items) < size:
        model = draw.choice(catalog.items)
        title = " ".join(draw.choice((word, draw.choice(words))) for word in model.title.split())
        if title not in titles:
            titles.add(title)
            items.append(replace(model, id=f"generated-{len(items)}", title=title))
    return Catalog(tuple(items), catalog.attributes)


def report_speed(catalog: Catalog, usage: Usage, texts: Sequence[str]) -> None:
    """Each message is linked once, by a new linker, so that no cache has seen it."""
    words = re.findall(r"\S+\s*", "\n".join(texts))
    starts = range(0, len(words) - MESSAGE_WORDS, MESSAGE_WORDS)
    began = time.process_time()
    linker = Linker(catalog, usage)
    loading, times = time.process_time() - began, []
    for message in ["".join(words[start : start + MESSAGE_WORDS]) for start in starts]:
        began = time.process_time()
        linker.link(message)
        times.append(1000 * (time.process_time() - began))
    print(
        f"{len(catalog):>7,} titles: loads in {loading:.2f} s; {len(times)} messages of "
        f"{MESSAGE_WORDS} words take {statistics.median(times):.2f} ms at the median and "
        f"{np.percentile(times, 95):.2f} ms at the 95th percentile"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", required=True, help="a dataset whose chats came with items")
    parser.add_argument("--mentions", type=Path, required=True, help="labelled posts")
    parser.add_argument("--ids", type=Path, help="a CSV of title and imdb_id, to match labels by")
    parser.add_argument("--halves", nargs="+", choices=HALVES, default=HALVES)
    options = parser.parse_args()

    dataset = Dataset.open(options.data)
    linker, catalog = dataset.linker, dataset.catalog
    titles = keys(catalog, catalog.rows) - {""}
    with options.mentions.open(encoding="utf-8") as file:
        posts = [post for post in map(json.loads, file) if half(post["text"]) in options.halves]
    matchings: dict[str, dict[str, str]] = {"title": {}}
    if options.ids:
        with options.ids.open(encoding="utf-8", newline="") as file:
            rows = csv.DictReader(file)
            matchings["title or id"] = {row["imdb_id"]: key(row["title"]) for row in rows}
    ways = {name: [name] for name in options.halves}
    if len(ways) > 1:
        ways["both halves"] = options.halves
    for matching, by_id in matchings.items():
        for name in ways:
            chosen = [post for post in posts if half(post["text"]) in ways[name]]
            cases = [post_case(post, titles, by_id) for post in chosen]
            results = [(keys(catalog, linked_ids(linker, text)), named) for text, named in cases]
            report(f"{name}, {matching}", results)
            short = (lines(text) <= SHORT_POST_LINES for text, _ in cases)
            report("  short posts", compress(results, short))
    chats = chat_cases(dataset)
    for name, typed in TYPINGS.items():
        results = [(linked_ids(linker, typed(text)), named) for text, named in chats]
        report(f"chats, {name}, title", ((keys(catalog, a), keys(catalog, b)) for a, b in results))
        report(f"chats, {name}, id", results)
    for sized in (catalog, grown(catalog, GENERATED_TITLES)):
        report_speed(sized, dataset.usage, [post["text"] for post in posts])


if __name__ == "__main__":
    main()
