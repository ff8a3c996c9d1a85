"""The catalogue as its CSV has it, and its phrases in a text."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

WORD = re.compile(r"\w+")

Words = tuple[str, ...]
Span = tuple[int, int]


def words(text: str) -> Words:
    return tuple(word.casefold() for word in WORD.findall(text))


def holds(text: str, phrase: str) -> bool:
    return bool(words(phrase)) and f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


@dataclass(frozen=True)
class Row:
    title: str
    year: str
    description: str
    values: tuple[str, ...]


class Phrases:
    """Finds any of many phrases in a text, as whole words in any case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._known = set(map(words, phrases))
        self._longest = max(map(len, self._known), default=0)

    def find(self, text: str) -> Iterator[Span]:
        found, folded = list(WORD.finditer(text)), words(text)
        for first in range(len(found)):
            for last in range(first, min(first + self._longest, len(found))):
                if folded[first : last + 1] in self._known:
                    yield found[first].start(), found[last].end()


class Catalog:
    def __init__(self, path: Path, attributes: Sequence[str], people: Sequence[str]) -> None:
        lines = read_csv(path, "id", "title", *attributes, *people)
        self.rows = {
            line["id"]: Row(
                " ".join(line["title"].split()),
                line.get("year", ""),
                line.get("description", ""),
                values_of(line, [*attributes, *people]),
            )
            for line in lines
        }
        self.by_title = defaultdict[Words, list[Row]](list)
        for row in self.rows.values():
            self.by_title[words(row.title)].append(row)
        self.titles = Phrases(row.title for row in self.rows.values())
        self.values = Phrases(value for row in self.rows.values() for value in row.values)
        self.people = Phrases(name for line in lines for name in values_of(line, people))


def values_of(line: dict[str, str], columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(value for name in columns for value in line[name].split("|") if value.strip())


def read_csv(path: Path, *columns: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        if missing := [name for name in columns if name not in (reader.fieldnames or ())]:
            raise SystemExit(f'{path} has no column "{missing[0]}".')
        return list(reader)
