"""First messages made from a catalogue. No wording here knows what the catalogue holds."""

import heapq
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from crs_core.data.numbers import as_number
from crs_core.data.records import Catalog, Item
from crs_core.inference.schema import Recommendation
from crs_core.understanding.attributes import holds_categories
from crs_core.understanding.usage import Usage

TRIES = 3
LONGEST_NAME = 40
# Titles and values are drawn from this many of the best-known items.
KNOWN_ITEMS = 200

# Words, but no answer to a yes-or-no column and no stand-in for a missing value.
_NAMEABLE = re.compile(
    rf"(?!(?:yes|true|false|none|null|n/a|other|unknown|various)$)[^\W\d_]\D{{2,{LONGEST_NAME}}}",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Proposal:
    """A message, and all that it means."""

    text: str
    liked: str | None = None
    wanted: str | None = None
    refused: str | None = None
    bounded: bool = False

    def understood_in(self, answer: Recommendation) -> bool:
        values = ((self.wanted, True), (self.refused, False))
        meant = {(value.casefold(), wanted) for value, wanted in values if value}
        return (
            answer.type == "recommendation"
            and [(m.id, m.stance) for m in answer.mentions]
            == ([(self.liked, "liked")] if self.liked else [])
            and {(c.value, c.wanted) for c in answer.constraints if c.value} == meant
            and any(c.value is None for c in answer.constraints) == self.bounded
        )


def proposals(catalog: Catalog, usage: Usage) -> list[list[Proposal]]:
    """The kinds of message, each with a few to try. The best come first in both."""
    known = heapq.nlargest(
        KNOWN_ITEMS, catalog.items, key=lambda item: (usage.mentions(item), item.popularity or 0)
    )
    titled = [item for item in known if len(item.title) <= LONGEST_NAME]
    kinds = [name for name in catalog.attributes if holds_categories(catalog, name)]
    categories = _commonest(known, kinds)
    names = _commonest(known, [name for name in catalog.attributes if name not in kinds])
    return [
        [
            Proposal(f"I loved {item.title.rstrip('.')}. What do you suggest?", liked=item.id)
            for item in titled[:TRIES]
        ],
        [Proposal(f"I like {v}. What do you have?", wanted=v) for v in categories[:TRIES]],
        [Proposal(f"Any suggestions for a fan of {v}?", wanted=v) for v in names[:TRIES]],
        [Proposal(f"Something under {price}, please.", bounded=True) for price in _prices(known)],
        _by_decade(known, categories[TRIES : 2 * TRIES]),
        [
            Proposal(f"Show me something like {item.title.rstrip('.')}.", liked=item.id)
            for item in titled[TRIES : 2 * TRIES]
        ],
        [Proposal("What would you recommend?")],
    ]


def _commonest(items: list[Item], attributes: list[str]) -> list[str]:
    """Without those that nearly every item has, as a wish for one would change nothing."""
    held = Counter(
        value
        for item in items
        for value in dict.fromkeys(v for name in attributes for v in item.attributes[name])
    )
    return [v for v, n in held.most_common() if 3 * n <= 2 * len(items) and _NAMEABLE.fullmatch(v)]


def _prices(items: list[Item]) -> list[str]:
    """The median of the amounts of money, rounded to one figure, if there are any."""
    amounts = sorted(
        (number, value[0])
        for item in items
        for value in item.values
        if value and unicodedata.category(value[0]) == "Sc" and (number := as_number(value))
    )
    if not amounts:
        return []
    number, sign = amounts[len(amounts) // 2]
    rounded = float(f"{number:.1g}")
    return [f"{sign}{rounded:.0f}"] if rounded > max(amounts[0][0], 1) else []


def _by_decade(items: list[Item], unwanted: list[str]) -> list[Proposal]:
    """The commonest decade but the latest, which a user gets without asking."""
    decades = Counter(item.year // 10 * 10 for item in items if item.year)
    if len(decades) < 2:
        return []
    del decades[max(decades)]
    request = f"Something from the {decades.most_common(1)[0][0]}s"
    return [
        *(Proposal(f"{request}, but no {v}.", refused=v, bounded=True) for v in unwanted),
        Proposal(f"{request}, please.", bounded=True),
    ]
