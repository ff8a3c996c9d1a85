"""The category that a word such as "scary" stands for."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from crs_core.data.records import Catalog, Message
from crs_core.inference.probes import NEUTRAL, OFFERS, Probes
from crs_core.understanding.statements import qualities

# Nearly all of the offers must have the category, and far more than do for no wish at all.
LEAST_SHARE, LEAST_GAIN = 0.8, 0.3
# They must also be the offers for the category itself: "zombies" are only a corner of horror.
LEAST_OVERLAP = 0.5
# Each new word costs a pass through the model.
MOST_WORDS = 8
REMEMBERED_WORDS = 10_000


class Meanings:
    def __init__(self, probes: Probes, catalog: Catalog, categories: Collection[str]) -> None:
        self._probes, self._catalog, self._categories = probes, catalog, sorted(categories)
        self._meaning = lru_cache(REMEMBERED_WORDS)(self._category)

    def __call__(self, messages: Sequence[Message]) -> dict[str, str]:
        """For the user's latest such words, those that have a clear meaning."""
        said = [word for m in messages if m.role == "user" for _, word in qualities(m.content)]
        words = list(dict.fromkeys(reversed(said)))[:MOST_WORDS] if self._categories else []
        return {word: value for word in words if (value := self._meaning(word))}

    def _category(self, word: str) -> str | None:
        offers = self._probes.offers(word)
        for value, count in self._held(offers).most_common(1):
            if (
                count >= LEAST_SHARE * OFFERS
                and count - self._held(self._probes.offers(NEUTRAL))[value] >= LEAST_GAIN * OFFERS
                and len(offers & self._probes.offers(value)) >= LEAST_OVERLAP * OFFERS
            ):
                return value
        return None

    def _held(self, rows: set[int]) -> Counter[str]:
        items = (self._catalog.items[row] for row in sorted(rows))
        held = (item.attributes[name] for item in items for name in self._categories)
        return Counter(value.casefold() for values in held for value in values)
