"""Which of a message's titles each of its verdicts is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from crs_core.understanding.clauses import Clause, Slot, clauses_of, mask
from crs_core.understanding.intents import inquires
from crs_core.understanding.linker import Mention
from crs_core.understanding.memory import by_message
from crs_core.understanding.verdicts import (
    AGAINST,
    KNOWN,
    PRONOUN,
    REACH,
    Verdict,
    on_earlier,
    on_list,
    on_title,
)

Stance = Literal["liked", "disliked", "neutral"]

# Whoever rules out more titles than this, with no verdict on them, lists what they know already.
MOST_REFUSALS = 5
# In clauses. Further from a title, "it" is something else.
LONGEST_WAIT = 3
# In words. A longer line with no bullet is prose, and ends a list.
LONGEST_HEADING = 8

_JUDGED = (Verdict.LIKED, *AGAINST)
_SECOND_THOUGHTS = ("but", "though", "although", "however", "(", "-", "–", "—")
_NAME = r"[A-Z][\w'’]{1,20}(?: (?:(?:of|the|in|a|to) ){0,2}[A-Z\d][\w'’]{0,20}){0,5}"
_UNLINKED = re.compile(rf"(?<=[a-z,:] )(?:{_NAME}(?:,? (?:and|n?or) |, )){{1,4}}$")
_LINK = re.compile(r"[*_\"]{0,3}\] ?\(http[^\s)]{1,300}\)")
_STAR = re.compile(r"^\*(?= )|(?<=^ )\*(?= )", re.MULTILINE)
_BULLET = re.compile(r"[-+•>]|\d{1,3}[.)]")
_ENTRY = re.compile(r"[\W\d]{0,6}(?:[\w/]{1,20}[ /]){0,3}§")
_NOT_THAT = re.compile(r"not (?:the )?$")
_EXAMPLE = re.compile(r"\b(?<!i )(?<!we )(?:like|similar to|such as) (?:the )?$")
_PLURAL = re.compile(r"\b(?:them|they|theyre|those|these|both|(?:like|of|for) either)\b")


@dataclass(frozen=True)
class Opinions:
    stances: dict[str, Stance]
    earlier: Verdict | None = None
    """On something from an earlier message, as in "didn't like it" or "seen it"."""
    plural: bool = False


@dataclass(slots=True)
class _List:
    """Titles that are named in a row, and share a verdict."""

    items: list[str]
    sentence: int
    before: str
    verdict: Verdict | None
    on_last: Verdict | None = None
    waited: int = 0


@dataclass(slots=True)
class _Reader:
    """Goes through a message's clauses. `marked` has the items that each "§" stands for."""

    marked: Iterator[list[str]]
    lists: list[_List] = field(default_factory=list)
    earlier: Verdict | None = None
    plural: bool = False
    heading: Verdict | None = None
    bulleted: bool = False
    sentence: int = 0
    recalling: bool = False
    """Whether the last clause was about what the user has seen."""

    def line(self, line: str) -> None:
        clauses = list(clauses_of(line, self.sentence))
        if not clauses:
            return
        self.sentence = clauses[-1].sentence + 1
        if "§" not in line and line.endswith(":"):
            self.heading, self.bulleted = _heading(clauses), False
            return
        entry = _ENTRY.match(line)
        for n, clause in enumerate(clauses):
            if clause.opener == ":" and _ENTRY.match(clause.text):
                self._clause(clause, _heading(clauses[max(n - LONGEST_WAIT, 0) : n]))
            elif not _introduces(clause, clauses[n + 1 : n + 2]):
                self._clause(clause, self.heading if entry and not n else None)
        if line.endswith(":"):
            self.heading, self.bulleted = _heading(clauses), False
        elif _BULLET.match(line):
            self.bulleted = True
        elif not entry:
            # A short line may be a heading with no colon, or a title that the catalogue lacks.
            short = "§" not in line and line.count(" ") < LONGEST_HEADING
            said = on_list(clauses[0].text) if short and line[-1] not in ".!?" else None
            self.heading = said or (self.heading if short and not self.bulleted else None)
            self.bulleted = False

    def _clause(self, clause: Clause, heading: Verdict | None) -> None:
        parts = clause.text.split("§")
        if len(parts) == 1 or PRONOUN.search(parts[0]):
            self._refer_back(clause, clause.text[: len(parts[0]) + 1])
        for n in range(1, len(parts)):
            before = parts[n - 1][-REACH:]
            verdict = on_title(before, parts[n][:REACH] + "§" * (n + 1 < len(parts)))
            if self.recalling and verdict is Verdict.REFUSED and _NOT_THAT.match(before):
                # "I've seen A, but not B."
                verdict = Verdict.KNOWN
            verdict = verdict or (heading if n == 1 else None)
            self.lists.append(_List(next(self.marked), clause.sentence, before, verdict))
        self.recalling = bool(KNOWN.search(clause.text))

    def _refer_back(self, clause: Clause, text: str) -> None:
        last = self.lists[-1] if self.lists else None
        if last:
            last.waited += 1
            if last.waited > LONGEST_WAIT or clause.sentence - last.sentence > 1:
                return
        verdict = on_earlier(text) or (Verdict.KNOWN if KNOWN.search(text) else None)
        if not verdict:
            return
        plural = bool(_PLURAL.search(text))
        if not last or (last.verdict in _JUDGED and "that one" in text and clause.opener == ","):
            # A bare "great" acknowledges the message, and says nothing of the item.
            polite = verdict is Verdict.LIKED and text.count(" ") < 2 and not PRONOUN.search(text)
            if not polite and _outweighs(verdict, self.earlier):
                self.earlier, self.plural = verdict, plural
        elif last.verdict is Verdict.REFUSED:
            if verdict in (Verdict.LIKED, Verdict.KNOWN) and PRONOUN.search(text):
                last.verdict = Verdict.KNOWN
        elif _awaits(last, clause, verdict):
            if plural or len(last.items) == 1:
                last.verdict = verdict
            else:
                last.on_last = verdict


@by_message
def read_opinions(text: str, found: Sequence[Mention]) -> Opinions:
    slots, keys = _slots(text, found)
    # Stars are dropped as emphasis, so a bullet becomes a dash.
    masked, members = mask(_STAR.sub("-", text), slots)
    marked: dict[int, list[str]] = {}
    for n, slot, key in zip(members, slots, keys, strict=True):
        if slot.is_item:
            marked.setdefault(n, []).append(key)
    reader = _Reader(iter(marked.values()))
    for line in filter(None, map(str.strip, masked.split("\n"))):
        reader.line(line)
    stances = _stances(reader.lists)
    if unplaced := [m.key for m in found if m.start is None]:
        # The client has said what the message is about.
        return Opinions(stances | dict.fromkeys(unplaced, stance(reader.earlier)))
    return Opinions(stances, reader.earlier, reader.plural)


def stance(verdict: Verdict | None) -> Stance:
    """A title that is given without comment is an example of the user's taste."""
    if verdict in (None, Verdict.LIKED):
        return "liked"
    return "neutral" if verdict in (Verdict.KNOWN, Verdict.ASIDE) else "disliked"


def _slots(text: str, found: Sequence[Mention]) -> tuple[list[Slot], list[str]]:
    """A title's slot takes in its link, and the unknown names that are listed just before it."""
    slots, keys = list[Slot](), list[str]()
    for mention in found:
        start, end, is_item = mention.start, mention.end, mention.kind == "item"
        free = slots[-1].end if slots else 0
        if start is None or end is None or start < free:
            continue
        if link := _LINK.match(text, end):
            start, end = free + len(text[free:start].rstrip('[*_"')), link.end()
        if is_item and (names := _UNLINKED.search(text, max(free, start - REACH), start)):
            start = names.start()
        slots.append(Slot(start, end, is_item))
        keys.append(mention.key)
    return slots, keys


def _introduces(clause: Clause, following: Sequence[Clause]) -> bool:
    """As "hated" does in "loved: §, hated: §", where it says nothing of what came before."""
    return "§" not in clause.text and any(c.opener == ":" and "§" in c.text for c in following)


def _heading(clauses: Sequence[Clause]) -> Verdict | None:
    """What the last clause with a verdict says, in the sentence that leads up to a colon."""
    near = [c for c in clauses[-2:] if c.sentence == clauses[-1].sentence and "§" not in c.text]
    return next(filter(None, (on_list(clause.text) for clause in reversed(near))), None)


def _awaits(last: _List, clause: Clause, verdict: Verdict) -> bool:
    if last.verdict in _JUDGED:
        return clause.opener in _SECOND_THOUGHTS and _outweighs(verdict, last.verdict)
    if verdict not in _JUDGED:
        return False
    # In "one like §, but not funny", the rest is about what the user wants.
    return not _EXAMPLE.search(last.before) or bool(PRONOUN.search(clause.text))


def _outweighs(new: Verdict, old: Verdict | None) -> bool:
    """The last verdict stands, unless it is fainter."""
    if old is Verdict.LIKED:
        return new is Verdict.DISLIKED
    if old in AGAINST:
        return new is Verdict.LIKED or (old is Verdict.FAULTED and new is Verdict.ASIDE)
    return old is not Verdict.KNOWN or new in _JUDGED


def _stances(lists: list[_List]) -> dict[str, Stance]:
    refusals = sum(len(titles.items) for titles in lists if titles.verdict is Verdict.REFUSED)
    said: dict[str, Verdict | None] = {}
    for titles in lists:
        shared = titles.verdict
        if shared is Verdict.REFUSED and refusals > MOST_REFUSALS:
            shared = Verdict.KNOWN
        if shared is None and inquires(titles.before):
            shared = Verdict.ASIDE
        own = dict.fromkeys(titles.items, shared) | {titles.items[-1]: titles.on_last or shared}
        for item, verdict in own.items():
            # "Like §, but not § itself": a refusal doesn't undo an earlier mention.
            if item not in said or (verdict in _JUDGED and _outweighs(verdict, said[item])):
                said[item] = verdict
    return {item: stance(verdict) for item, verdict in said.items()}
