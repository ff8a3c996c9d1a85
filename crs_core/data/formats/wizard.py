"""Wizard of Wikipedia (Dinan et al. 2019) in its official layout."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from crs_core.data.download import download
from crs_core.data.formats.release import Release, listed
from crs_core.data.pools import pool_of
from crs_core.data.records import Message, Role
from crs_core.data.report import Section
from crs_core.data.rows import Row
from crs_core.errors import UserError

URL = "http://parl.ai/downloads/wizard_of_wikipedia/wizard_of_wikipedia.tgz"
SHA256 = "2a549627a83fea745efa2076a41d1c0078ad002ab2b54eae6a4e3d3d66ae24b7"

_ROLES: dict[str, Role] = {"wizard": "assistant", "apprentice": "user"}
_NO_GOLD = "no_passages_used"


def fetch() -> Path:
    return download(URL, "wizard_of_wikipedia.tgz", _check_official)


def _messages(row: Row, section: Section) -> Iterator[Message]:
    turns = listed(row.cells["dialog"])
    topic = _sentences(row, row.cells["chosen_topic_passage"])
    for number, turn in enumerate(turns):
        role = _ROLES[turn["speaker"].rpartition("_")[2].lower()]
        content = row.clean("text", turn["text"])
        if role == "user":
            yield Message(role, content)
            continue
        if number == 0:
            # The topic is all that an opening wizard has to answer.
            yield Message("user", row.text("chosen_topic"))
        # A turn's own passages were retrieved with its text, so they would give the reply away.
        earlier = reversed(turns[max(number - 2, 0) : number])
        pool = pool_of([*topic, *(s for before in earlier for s in _retrieved(row, before))], row)
        yield Message(role, content, knowledge=pool, gold=_gold(row, turn, pool, section))


def _retrieved(row: Row, turn: dict[str, Any]) -> Iterator[str]:
    for passage in listed(turn["retrieved_passages"]):
        for sentences in passage.values():
            yield from _sentences(row, sentences)


def _sentences(row: Row, passage: Any) -> list[str]:
    return [row.clean("passage's sentence", sentence) for sentence in listed(passage)]


def _gold(
    row: Row, turn: dict[str, Any], pool: tuple[str, ...], section: Section
) -> tuple[int, ...]:
    """Found by its text, since the position in a checked sentence's key is often wrong."""
    gold = []
    for checked in (turn.get("checked_sentence") or {}).values():
        sentence = row.clean("checked_sentence", checked)
        if sentence in pool:
            gold.append(pool.index(sentence))
        elif sentence and sentence != _NO_GOLD:
            section.note("Kept without gold, turns whose pool lacks their sentence", row.where)
    return tuple(dict.fromkeys(gold))


def _check_official(path: Path) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != SHA256:
            raise UserError(f"{path} doesn't have the official archive's checksum.")


RELEASE = Release(
    "Wizard of Wikipedia",
    "wizard",
    "wizard_of_wikipedia",
    {
        "train.json": "train",
        "valid_random_split.json": "valid",
        "test_random_split.json": "test",
        "valid_topic_split.json": "valid-unseen",
        "test_topic_split.json": "test-unseen",
    },
    _messages,
)
