"""The cases and replies that the page shows. They are drawn at random, so none is flattering."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from crs_core.evaluation.generation import Replied
from crs_core.evaluation.recall import TOP, Case

EXAMPLES = 5

Shown = TypeVar("Shown", Case, Replied)


@dataclass(frozen=True)
class Favourite:
    """The percentages of cases in which an item is offered, and in which it is the target."""

    item: str
    offered: float
    wanted: float


def good_cases(cases: Sequence[Case]) -> list[Case]:
    return _drawn(case for case in cases if case.rank <= TOP)


def bad_cases(cases: Sequence[Case]) -> list[Case]:
    return _drawn(case for case in cases if case.rank > TOP)


def some_replies(replied: Sequence[Replied]) -> list[Replied]:
    """Those that rest on facts, if any do."""
    return _drawn([each for each in replied if each.trace.reply.knowledge] or replied)


def favourites(cases: Sequence[Case]) -> list[Favourite]:
    """The items that are offered most."""
    offered = Counter(item for case in cases for item in case.top)
    wanted = Counter(case.target for case in cases)
    return [
        Favourite(item, 100 * count / len(cases), 100 * wanted[item] / len(cases))
        for item, count in offered.most_common(TOP)
    ]


def _drawn(examples: Iterable[Shown]) -> list[Shown]:
    """At most one from a conversation."""
    shuffled = list(examples)
    random.Random(0).shuffle(shuffled)
    return list({each.turn.conversation: each for each in shuffled}.values())[:EXAMPLES]
