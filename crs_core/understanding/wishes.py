"""Wishes, and how a message's statements change those that stand. English only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from crs_core.understanding.bounds import Bounds
from crs_core.understanding.cues import Attitude

# How words that are no value point to one: as its other name ("scary"), as what an item deals with
# ("about soldiers"), or as a corner of it ("zombies").
Guess = Literal["name", "topic", "corner"]

_ALSO = re.compile(r"\b(?:also|as well|too(?! \w))\b")
# "One that's also a comedy" and "with some romance" ask for more of the same item.
_NARROWS = re.compile(
    r"\b(?:(?:thats|that are|but|be|is) also|with (?:some|a (?:bit|touch|hint) of|a little)|"
    r"elements?|mixed in|thrown in|on top|add (?:some|in)|(?:can|could|make) it\b[^.!?]{0,30}"
    r"\b(?:as well|also|too(?! \w)))\b"
)
# These ask for one item that is all of what is named.
_TOGETHER = re.compile(
    r"\b(?:both (?:together|in one)|at (?:once|the same time)|(?:thats|is|be|are) both|"
    r"and (?!watch|read|see)\S+ together|"
    r"(?:mix|blend|combin)(?:e?s|ed?|ing|ation|ture)?|cross(?:ed)? (?:between|with)|hybrid|meets)\b"
    r"(?! (?:it |things )?up)"
)
_CORRECTION = re.compile(
    r"\b(?:actually|no wait|wait,? no|scratch that|second thoughts?|i meant?)\b"
)
_CHANGES = re.compile(
    rf"\b(?:instead|rather|switch|change|forget|nvm|never ?mind)\b|{_CORRECTION.pattern}"
)


@dataclass(frozen=True)
class Wish:
    """For, or against, any of the case-folded `values` under `attributes`, or else `bounds`."""

    attributes: tuple[str, ...]
    wanted: bool
    values: tuple[str, ...] = ()
    bounds: Bounds | None = None
    message: int = 0
    """The one that last stated it."""

    def overlaps(self, other: "Wish") -> bool:
        if self.bounds and other.bounds:
            mine, theirs = self.bounds, other.bounds
            meet = max(mine.low, theirs.low) <= min(mine.high, theirs.high)
            return meet and self.attributes == other.attributes
        return not set(self.values).isdisjoint(other.values)

    def rivals(self, other: "Wish") -> bool:
        """Whether both are wanted of one attribute."""
        return (
            self.wanted and other.wanted and not set(self.attributes).isdisjoint(other.attributes)
        )


@dataclass(frozen=True)
class Statement:
    wish: Wish
    attitude: Attitude | None
    start: int = 0
    joint: bool = False
    """It is meant together with its rivals, as "drama" is in "crime drama"."""
    guess: Guess | None = None
    further: bool = False
    """It says more of the item, and replaces no wish: "one for children"."""
    apart: bool = False
    """It is a guess that nothing ties to the item, as "hit" is in "hit me with a thriller"."""


def refused_values(wishes: Sequence[Wish]) -> list[str]:
    return [value for wish in wishes if not wish.wanted for value in wish.values]


def wanted_values(wishes: Sequence[Wish]) -> list[str]:
    return [value for wish in wishes if wish.wanted for value in wish.values]


def updated(wishes: list[Wish], said: list[Statement], text: str, narrows: bool) -> list[Wish]:
    """The wishes after a message, whose `text` is as the cues expect it.

    `narrows` says that it answers a question such as "What kind?".
    """
    wanted: list[Statement] = []
    for statement in _trusted(_one_part_refused(said, wishes), wishes, text):
        wish = statement.wish
        if statement.attitude == "indifferent" or not wish.wanted:
            wishes = [rest for old in wishes if (rest := _without(old, wish))]
            wanted = [s for s in wanted if not _withdraws(wish, s.wish)]
            wishes += [] if wish.wanted else [wish]
        else:
            wishes = [old for old in wishes if old.wanted or not _withdraws(wish, old)]
            wanted.append(statement)
    together = bool(_TOGETHER.search(text)) and " or " not in text
    main = _foremost([s for s in wanted if not s.further], text)
    further = _combined([s for s in wanted if s.further], together)
    fresh = _combined(main, together) + further
    adds = _ALSO.search(text) and all(s.attitude != "asked" for s in wanted)
    narrows = narrows or together or bool(_NARROWS.search(text))
    changes = _CHANGES.search(text)
    for wish in fresh:
        rivals = [old for old in wishes if old.rivals(wish) and old.message < wish.message]
        if (narrows or wish in further) and wish.values and not changes:
            rivals = [old for old in rivals if old.overlaps(wish)]
        wishes = [old for old in wishes if old not in rivals]
        if rivals and wish.bounds and rivals[-1].bounds:
            wish = replace(wish, bounds=wish.bounds.narrowed(rivals[-1].bounds) or wish.bounds)
        elif rivals and adds:
            wish = _either(rivals[-1], wish)
        wishes.append(wish)
    return [wish for wish in wishes if not (wish.bounds and wish.bounds.endless)]


def _trusted(said: list[Statement], wishes: list[Wish], text: str) -> list[Statement]:
    """Without the guesses that would undo or dilute what the user has said outright."""
    stated = [s.wish for s in said if not (s.guess or (s.further and s.wish.wanted))]
    outright = [s.wish for s in said if not s.guess]
    named = [s.wish for s in said if s.guess == "name"]
    changes = _CHANGES.search(text) or "after all" in text
    standing = stated if changes else stated + wishes

    def holds(statement: Statement) -> bool:
        wish = statement.wish
        if any(wish.overlaps(other) and other.wanted != wish.wanted for other in standing):
            return False
        if not wish.wanted:
            return statement.guess != "corner"
        if statement.apart and " or " not in text and any(map(wish.rivals, outright)):
            return False
        # "A comedy about zombies" is a comedy.
        return statement.guess == "name" or not any(map(wish.rivals, standing + named))

    guesses = [s for s in said if s.guess and holds(s)]
    # They come last, so that they narrow what was stated unless they are offered as a choice.
    return [s for s in said if not s.guess] + [
        replace(s, joint=s.wish.wanted and " or " not in text) for s in guesses
    ]


def _one_part_refused(said: list[Statement], wishes: list[Wish]) -> list[Statement]:
    """Of "no romantic comedies" the first part is refused, unless the user wants that one."""
    wanted = set(wanted_values([*wishes, *(statement.wish for statement in said)]))
    kept: list[Statement] = []
    for statement in said:
        if statement.wish.wanted or not statement.joint or not kept or kept[-1].wish.wanted:
            kept.append(statement)
        elif wanted.intersection(kept[-1].wish.values[:1]):
            kept[-1] = statement
    return kept


def _combined(wanted: list[Statement], together: bool) -> list[Wish]:
    """One message's rivals are alternatives, unless they are wanted jointly."""
    wishes: list[Wish] = []
    for statement in wanted:
        wish = statement.wish
        n = next((n for n, old in enumerate(wishes) if old.rivals(wish)), None)
        joint = statement.joint or (together and not wish.bounds)
        if n is None or (joint and not wish.overlaps(wishes[n])):
            wishes.append(wish)
        else:
            wishes[n] = _either(wishes[n], wish)
    return wishes


def _foremost(wanted: list[Statement], text: str) -> list[Statement]:
    """Without those that give way to a rival: to one asked for outright, or to a correction."""
    corrections = [found.start() for found in _CORRECTION.finditer(text)]

    def rank(statement: Statement) -> tuple[bool, bool]:
        corrected = bool(corrections) and statement.start > corrections[-1]
        return corrected, statement.attitude == "asked"

    return [
        s for s in wanted if not any(rank(o) > rank(s) and o.wish.rivals(s.wish) for o in wanted)
    ]


def _withdraws(new: Wish, old: Wish) -> bool:
    """Whether they are about the same thing. "No urban fantasy" leaves a wish for fantasy."""
    if new.bounds and old.bounds:
        inside = new.bounds.widened(old.bounds) == (old.bounds if new.wanted else new.bounds)
        return inside and new.attributes == old.attributes
    return bool(old.values) and old.values[0] in new.values


def _without(old: Wish, new: Wish) -> Wish | None:
    """What is left of an earlier wish once `new` is refused, or said not to matter."""
    if old.bounds or not old.overlaps(new):
        return None if _withdraws(replace(new, wanted=False), old) else old
    rest = tuple(value for value in old.values if value not in new.values)
    return replace(old, values=rest) if rest else None


def _either(old: Wish, new: Wish) -> Wish:
    if old.bounds and new.bounds:
        return replace(
            new, bounds=old.bounds.narrowed(new.bounds) or old.bounds.widened(new.bounds)
        )
    shared = tuple(name for name in old.attributes if name in new.attributes)
    return replace(new, attributes=shared, values=tuple(dict.fromkeys(old.values + new.values)))
