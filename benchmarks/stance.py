"""How well dislikes are found, in percent, with 95% intervals from resampling whole texts.

    python benchmarks/stance.py DATA --mentions mentions.jsonl --redial redial_dataset.zip

DATA is ReDial, prepared. A hash puts each Reddit request and each labelled validation dialogue in
the development half or the held-out half. Tune on the first alone.
"""

import argparse
import hashlib
import json
import re
import time
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crs_core.data.dataset import Dataset
from crs_core.data.records import Message
from crs_core.understanding.sequels import Sequels
from crs_core.understanding.stance import disliked_items, read_stances
from crs_core.understanding.turns import link_messages

HALVES = ("development", "held-out")
RESAMPLES = 2000

Case = tuple[str, set[str], set[str]]  # A row of the report, and the found and labelled dislikes


def half(text: str) -> str:
    return HALVES[hashlib.sha256(text.encode()).digest()[0] % 2]


def key(title: str) -> str:
    title = re.sub(r" \(\d{4}(/\w+)?\)$", "", title).lower().replace("&", "and")
    return re.sub(r"^(the|an?) |\W", "", title)


def reddit_cases(dataset: Dataset, path: Path, chosen: str) -> Iterator[Case]:
    """The linker finds the titles. Films are matched by title, without year or article."""
    keys = {item.id: key(item.title) for item in dataset.catalog.items}
    listed, sequels = set(keys.values()), Sequels(dataset.catalog)
    with path.open(encoding="utf-8") as file:
        requests = [request for request in map(json.loads, file) if half(request["text"]) == chosen]
    for request in requests:
        messages = [Message("user", request["text"])]
        stances = read_stances(messages, link_messages(messages, dataset.linker))
        disliked = disliked_items(stances)
        found = {keys[item] for item in disliked}
        labelled = {key(film["title"]) for film in request["disliked"]}
        yield "Reddit, in the catalogue", found, labelled & listed
        yield "  with sequels", found | {keys[i] for i in sequels.of(disliked)}, labelled & listed
        yield "Reddit, linked", found, labelled & {keys[item] for item in stances[0]}
        yield "Reddit, all", found, labelled


def redial_cases(dataset: Dataset, path: Path, chosen: str) -> Iterator[Case]:
    """The titles are given. After the chat, each side said which films the seeker liked."""
    with zipfile.ZipFile(path) as archive, archive.open("train_data.jsonl") as file:
        records = {str(record["conversationId"]): record for record in map(json.loads, file)}
    for chat in dataset.chats("valid"):
        record = records[chat.id]
        if half(chat.id) != chosen or not record["initiatorQuestions"]:
            continue
        seeker, other = (
            {item for item, form in (record[side] or {}).items() if form["liked"] == 0}
            for side in ("initiatorQuestions", "respondentQuestions")
        )
        mentions = link_messages(chat.messages, dataset.linker)
        found = disliked_items(read_stances(chat.messages, mentions))
        yield "ReDial, by the seeker", found, seeker
        yield "ReDial, where both agree", found - (seeker ^ other), seeker & other


def report(name: str, counts: list[tuple[int, int, int]]) -> None:
    table = np.array(counts)
    draws = np.random.default_rng(0).integers(len(table), size=(RESAMPLES, len(table)))
    sums = np.vstack([table.sum(0), table[draws].sum(1)])
    f1 = 200 * sums[:, 0] / np.maximum(sums[:, 1] + sums[:, 2], 1)
    low, high = np.percentile(f1[1:], [2.5, 97.5])
    right, found, labelled = sums[0]
    print(
        f"{name:<26}{len(table):>4} texts {right:>3} right {found:>3} found {labelled:>3} labelled"
        f"  F1 {f1[0]:.1f} [{low:.1f}, {high:.1f}]"
    )


def report_speed(dataset: Dataset) -> None:
    """CPU time, without linking."""
    said = [[m] for chat in dataset.chats("valid") for m in chat.messages if m.role == "user"]
    mentions = [link_messages(messages, dataset.linker) for messages in said]
    began = time.process_time()
    list(map(read_stances, said, mentions))
    print(f"{1000 * (time.process_time() - began) / len(said):.3f} ms for a user's message")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data")
    parser.add_argument("--mentions", type=Path, required=True, help="labelled Reddit requests")
    parser.add_argument("--redial", type=Path, required=True, help="the zip, for its labels")
    parser.add_argument("--half", choices=HALVES, default=HALVES[0])
    options = parser.parse_args()
    dataset = Dataset.open(options.data)
    counts = defaultdict(list)
    for name, found, labelled in (
        *reddit_cases(dataset, options.mentions, options.half),
        *redial_cases(dataset, options.redial, options.half),
    ):
        counts[name].append((len(found & labelled), len(found), len(labelled)))
    for name, rows in counts.items():
        report(name, rows)
    report_speed(dataset)


if __name__ == "__main__":
    main()
