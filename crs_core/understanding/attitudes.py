"""A writer's attitude to each value that a message names, read from the words around it.

Titles only bound what is said of values. `opinions` reads what is said of them.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

from crs_core.understanding import cues
from crs_core.understanding.clauses import Clause, Slot, clauses_of, mask
from crs_core.understanding.cues import Attitude

# In characters. Further from a cue, a mention is in another thought.
REACH = 45
# Deeper into a clause, a verdict is on something else that the clause has brought up.
LONGEST_LEAD_IN = 24

_MARK = re.compile("[§¤]")
# Another request follows the refusal, unpunctuated: "no ¤ do you have any ¤".
_MOVED_ON = re.compile(r"¤ (?!or |and )[^¤]{0,45}\b(?:you|just|maybe|only)\b")


@dataclass(frozen=True, slots=True)
class Context:
    """A slot's attitude, if any is shown, and the words of its clause around its list."""

    attitude: Attitude | None
    before: str
    after: str
    run: int
    """Slots that are listed together share it."""


@dataclass(slots=True)
class _Run:
    is_item: bool
    sentence: int
    attitude: Attitude | None
    before: str
    after: str


def read_attitudes(text: str, slots: Sequence[Slot]) -> list[Context]:
    """`slots` are in order, and don't overlap."""
    masked, members = mask(text, slots)
    runs: list[_Run] = []
    sentence = 0
    for line in filter(None, map(str.strip, masked.split("\n"))):
        first, clauses = len(runs), list(clauses_of(line, sentence))
        for clause in clauses:
            runs += _runs(clause)
            judged = None if _MARK.search(clause.text) else _verdict(clause.text)
            if judged and runs and _awaits_verdict(runs[-1], clause):
                runs[-1].attitude = judged
            if len(runs) > first and _relents(runs[-1], clause):
                runs[-1].attitude = "asked"
        sentence = clauses[-1].sentence + 1 if clauses else sentence
    return [Context(runs[n].attitude, runs[n].before, runs[n].after, n) for n in members]


def _runs(clause: Clause) -> Iterator[_Run]:
    text = clause.text
    places = [mark.start() for mark in _MARK.finditer(text)]
    found = list(cues.BEFORE.finditer(text)) if places else []
    ends = [cue.end() for cue in found]
    remark = bool(places) and cues.REMARK.search(text, 0, REACH)
    for place in places:
        is_item, attitude = text[place] == "§", None
        before, after = text[max(place - REACH, 0) : place], text[place + 1 : place + 2 * REACH]
        if (n := bisect_right(ends, place)) and place - ends[n - 1] <= REACH:
            attitude = _cued(found[max(n - 2, 0) : n])
            spent = found[n - 1][0] == "non" and place > ends[n - 1] + 1
            if spent or (attitude == "disliked" and _MOVED_ON.search(text, ends[n - 1], place + 1)):
                attitude = None
        if (said := cues.AFTER.match(after)) and (attitude != "disliked" or " and " in before):
            # A plea changes nothing in "no horror and no war please".
            keeps = attitude == "disliked" and said.lastgroup == "asked"
            attitude = attitude if keeps else cast(Attitude, said.lastgroup)
        if attitude in (None, "neutral"):
            attitude = _afterthought(_MARK.split(after)[0]) or attitude
        if remark and remark.start() <= place and not is_item and attitude != "asked":
            attitude = "neutral"
        yield _Run(is_item, clause.sentence, attitude, before, after)


def _afterthought(after: str) -> Attitude | None:
    """What the rest of the clause says, as in "I saw § and hated it"."""
    _, joined, rest = after.partition(" and ")
    return _verdict(rest) if joined and cues.PRONOUN.search(rest) else None


def _cued(found: list[re.Match[str]]) -> Attitude:
    """The attitude that the nearest cue shows, in the light of the one before it."""
    kind = found[-1].lastgroup or ""
    if len(found) > 1 and found[0].lastgroup == "disliked":
        gap = found[1].start() - found[0].end()
        if kind in ("neutral", "asked") and gap <= len(" to "):
            return "disliked"
        if kind == "other" or found[-1][0] == "except":
            return "liked"
    return cues.MEANING[kind]


def _last_cue(text: str) -> Attitude | None:
    kinds = [cue.lastgroup or "" for cue in cues.BEFORE.finditer(text)]
    return cues.MEANING[kinds[-1]] if kinds else None


def _verdict(clause: str) -> Attitude | None:
    found = cues.VERDICT.search(clause)
    if not found or found.start() > LONGEST_LEAD_IN or found.lastgroup == "unsure":
        return None
    return "liked" if found.lastgroup == "liked" else "disliked"


def _relents(run: _Run, clause: Clause) -> bool:
    """As in "I usually avoid ¤, but I'd try one"."""
    if run.is_item or run.attitude is None or run.sentence != clause.sentence:
        return False
    if _MARK.search(clause.text) or _last_cue(clause.text) != "asked":
        return False
    return bool(cues.RELENTS.search(clause.text))


def _awaits_verdict(run: _Run, clause: Clause) -> bool:
    if run.is_item or clause.sentence - run.sentence > 1 or len(run.after) > REACH:
        return False
    return run.attitude is None and not re.search(r"\bth(at|is) one\b", clause.text)
