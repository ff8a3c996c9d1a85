"""Whether the top five items obey a conversation's wish, judged from the catalogue's own file.

    python benchmarks/wishes.py BUNDLE --catalog catalog.csv --about films [--batch fifth]
                                       [--conversations other.tsv]

The default conversations, `wish_conversations.tsv`, are model-written. Such a file is UTF-8 and
tab-separated, with no quoting, and its first line names these columns:

    batch      Any name. Each batch is scored on its own.
    catalogue  The name that `--about` picks the row by, such as `films` or `books`.
    wish       What must hold after the last turn: conditions on the catalogue's columns, joined by
               "; ". `genre=a,b` needs one of the two, `genre!=a,b` neither, and `year=1990..1999`
               includes both ends, of which one may be left out.
    turns      Joined by " | ". They alternate from the user's, and the last is the user's. An
               assistant's turn of "@" offers the bundle's own top item.

The judge shares no code with the product.
"""

import argparse
import csv
import json
import re
from pathlib import Path
from typing import Any

import crs_core

TOP = 5
COLUMNS = ("batch", "catalogue", "wish", "turns")
Row = dict[str, str]


def words(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z0-9]+', text.lower()))} "


def obeys(row: Row, wish: str) -> bool:
    """A value counts if it has the wished words, as "Romance novel" has "romance"."""
    for condition in wish.split("; "):
        column, sign, wanted = re.split("(!?=)", condition)
        if column == "year":
            first, last = wanted.split("..")
            year = row["year"]
            holds = bool(year) and float(first or "-inf") <= float(year) <= float(last or "inf")
        else:
            values = row[column].split("|")
            holds = any(words(w) in words(value) for w in wanted.split(",") for value in values)
        if holds != (sign == "="):
            return False
    return True


def passes(answer: Any, wish: str, catalog: dict[str, Row]) -> bool:
    """Where fewer than five works that weren't named obey, those must come first."""

    def work(item: str) -> tuple[str, str]:
        return words(catalog[item]["title"]), catalog[item]["year"]

    left = {work(item) for item, row in catalog.items() if obeys(row, wish)}
    left -= {work(mention.id) for mention in answer.mentions}
    if not left:
        raise SystemExit(f'No item in the catalogue obeys "{wish}".')
    due = min(TOP, len(left))
    return sum(obeys(catalog[item.id], wish) for item in answer.items[:due]) == due


def converse(pipeline: Any, turns: str) -> Any:
    messages: list[dict[str, Any]] = []
    for number, text in enumerate(turns.split(" | ")):
        message: dict[str, Any] = {"role": ("user", "assistant")[number % 2], "content": text}
        if text == "@":
            top = pipeline.recommend(messages, k=1).items[0]
            message |= {"content": f"You might like {top.title}.", "items": [top.id]}
        messages.append(message)
    return pipeline.recommend(messages, k=TOP)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("bundle")
    parser.add_argument("--catalog", type=Path, required=True)
    parser.add_argument("--about", required=True, help="Only the rows for this catalogue.")
    parser.add_argument("--batch", help="Only this batch of conversations.")
    parser.add_argument(
        "--conversations", type=Path, default=Path(__file__).with_name("wish_conversations.tsv")
    )
    options = parser.parse_args()
    with options.catalog.open(encoding="utf-8", newline="") as file:
        catalog = {row["id"]: row for row in csv.DictReader(file)}
    with options.conversations.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        if missing := set(COLUMNS).difference(rows.fieldnames or ()):
            raise SystemExit(f"{options.conversations} lacks: {', '.join(sorted(missing))}.")
        cases = [
            row
            for row in rows
            if row["catalogue"] == options.about and options.batch in (None, row["batch"])
        ]
    if not cases:
        raise SystemExit(f"{options.conversations} has no row for this --about and --batch.")
    pipeline = crs_core.load(options.bundle)
    scores: dict[str, dict[str, Any]] = {}
    for case in cases:
        score = scores.setdefault(case["batch"], {"cases": 0, "obeyed": 0, "failed": []})
        score["cases"] += 1
        if passes(converse(pipeline, case["turns"]), case["wish"], catalog):
            score["obeyed"] += 1
        else:
            score["failed"].append(case["turns"])
    print(json.dumps(scores, indent=2))


if __name__ == "__main__":
    main()
