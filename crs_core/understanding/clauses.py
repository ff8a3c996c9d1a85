"""A message as the cues expect it: plain clauses, with a mark for each list of things named."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from crs_core.understanding.judgements import NOT_IN

# In characters, between two things in a list.
LONGEST_JOIN = 16

_JOIN = re.compile(r"[\W_]*(?:(?:and|n?or|n?or even)\W+)?(?:(?:an?|the|any)\W+)?", re.IGNORECASE)
_STOP = re.compile(r"[.!?;:\n(]")
# A comment in brackets is on a list's last title alone.
_ASIDE = re.compile(r"[\"*_]{0,3} ?\(\D")
_OWN_CLAUSE = re.compile(r" (?:\w{1,12} )?(?:please|instead|is|was|would|sounds|though)\b", re.I)
_NOT_IN = re.compile(NOT_IN, re.IGNORECASE)
_BOUNDARY = re.compile(
    r"(\n|[.!?;:,()…—–]|(?<= )-(?= )|"
    r"(?<!thing )(?<!anyone )(?<!body )\bbut\b|\b(?:though|although|however|because|cause|since|"
    r"whereas|while|unless|so(?= (?:i|we|no|any\w*|some\w*|please|maybe)\b)|"
    r"and(?= (?:i|im|id|ive|we|it|now)\b))\b)"
)
_UNSAID, _BLANK = re.compile("['’`*_\"“”]"), re.compile("[§¤\t\r]")


class Slot(NamedTuple):
    """Where a message names something."""

    start: int
    end: int
    is_item: bool


class Clause(NamedTuple):
    text: str
    opener: str
    sentence: int


def plain(text: str) -> str:
    """As the cues expect it."""
    return _BLANK.sub(" ", _UNSAID.sub("", text.lower())).replace("non-", "non ")


def mask(text: str, slots: Sequence[Slot]) -> tuple[str, list[int]]:
    """The text with one mark for each list of slots, and the list that each slot is in."""
    parts, members = list[str](), list[int]()
    end = 0
    for n, slot in enumerate(slots):
        if not (n and _continues(text, slots[n - 1], slot)):
            parts.append(plain(text[end : slot.start]) + ("§" if slot.is_item else "¤"))
        members.append(len(parts) - 1)
        end = slot.end
    return "".join(parts) + plain(text[end:]), members


def _continues(text: str, last: Slot, slot: Slot) -> bool:
    gap = text[last.end : slot.start]
    if last.is_item != slot.is_item or len(gap) > LONGEST_JOIN or _STOP.search(gap):
        return False
    # In "a comedy he is not in", only the person is refused.
    if _ASIDE.match(text, slot.end) or (gap == " " and _NOT_IN.match(text, slot.end)):
        return False
    # "No horror, comedy please" is no list.
    own_clause = gap.strip() in (",", ", a", ", an") and _OWN_CLAUSE.match(text, slot.end)
    # Nor is "not the 80s, the 90s".
    contrast = gap.strip() in (", the", ", a", ", an") and len(text) - slot.end <= 1
    return bool(_JOIN.fullmatch(gap)) and not (own_clause or contrast)


def clauses_of(line: str, sentence: int) -> Iterator[Clause]:
    parts = ["", *_BOUNDARY.split(line), ""]
    for n in range(1, len(parts), 2):
        if text := " ".join(parts[n].split()):
            yield Clause(text, parts[n - 1], sentence)
            sentence += parts[n + 1] in (".", "!", "?")
