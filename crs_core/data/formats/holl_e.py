"""Holl-E (Moghe et al. 2018), with each chat's documents as a pool of sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

from crs_core.data.facts import sentences
from crs_core.data.formats.release import Release, listed
from crs_core.data.pools import pool_of
from crs_core.data.records import Message
from crs_core.data.report import Section
from crs_core.data.rows import Row
from crs_core.understanding.words import phrase

_NO_DOCUMENT = 4
_LEAST_OVERLAP = 0.5  # F1 of words


def _messages(row: Row, section: Section) -> Iterator[Message]:
    chat = listed(row.cells["chat"])
    documents = _documents(row, row.cells["documents"])
    pool = pool_of((piece for pieces in documents.values() for piece in pieces), row)
    spans, labels = listed(row.cells["spans"]), listed(row.cells["labels"])
    if min(len(spans), len(labels)) < len(chat) // 2 * 2:
        raise row.error('"spans" and "labels" need an entry for each message of "chat".')
    for number, text in enumerate(chat):
        content = row.clean("chat message", text)
        if number % 2 == 0:
            yield Message("user", content)
            continue
        holders: list[str] = []
        if (label := int(labels[number])) != _NO_DOCUMENT:
            holders = _holders(row.clean("span", spans[number]), documents[label])
            if not holders:
                section.note("Kept without gold, turns whose document lacks their span", row.where)
        gold = tuple(dict.fromkeys(map(pool.index, holders)))
        yield Message("assistant", content, knowledge=pool, gold=gold)


def _documents(row: Row, documents: dict[str, Any]) -> dict[int, list[str]]:
    """The pieces under each label. A comment or a fact is one piece, as in Kim et al. (2020)."""

    def entries(name: str, value: Any) -> list[str]:
        parts = value if isinstance(value, list) else [value]
        return [text for part in parts if phrase(text := row.clean(name, part))]

    def split(name: str) -> list[str]:
        return entries(name, sentences(row.clean(name, documents[name])))

    table = documents["fact_table"] or {}
    facts = ("box_office", "awards", "taglines", "similar_movies")
    return {
        0: split("plot"),
        1: split("review"),
        2: entries("comment", documents["comments"]),
        3: [fact for name in facts for fact in entries(name, table.get(name))],
    }


def _holders(span: str, pieces: Sequence[str]) -> list[str]:
    """The piece that holds the span, or else those that it runs over, or else the most like it."""
    wanted = phrase(span)
    if not wanted or not pieces:
        return []
    phrases = {piece: phrase(piece) for piece in pieces}
    if holding := [piece for piece in pieces if f" {wanted} " in f" {phrases[piece]} "]:
        return [min(holding, key=len)]
    document = f" {' '.join(phrases[piece] for piece in pieces)} "
    if (start := document.find(f" {wanted} ")) >= 0:
        owners = [piece for piece in pieces for _ in phrases[piece].split()]
        first = len(document[:start].split())
        return owners[first : first + len(wanted.split())]
    best = max(pieces, key=lambda piece: _overlap(wanted, phrases[piece]))
    return [best] if _overlap(wanted, phrases[best]) >= _LEAST_OVERLAP else []


def _overlap(one: str, other: str) -> float:
    ours, theirs = set(one.split()), set(other.split())
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


RELEASE = Release(
    "Holl-E",
    "holl-e",
    "main_data",
    {"train_data.json": "train", "dev_data.json": "valid", "test_data.json": "test"},
    _messages,
)
