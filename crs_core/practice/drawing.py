"""Items at random: any, or one that goes with another. The popular are drawn more often."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate

from crs_core.data.facts import long_words
from crs_core.data.popularity import prior_mentions
from crs_core.data.records import Catalog, Item

# Of this many items that share something with another, the most alike is its kin.
SUITORS = 6
# A word in a larger share of the items says little about them.
COMMON_WORD, FEWEST_COMMON = 0.02, 20


class Drawing:
    def __init__(
        self, catalog: Catalog, draw: random.Random, mentions: Mapping[str, int] = {}
    ) -> None:
        self.catalog, self._draw = catalog, draw
        priors = zip(catalog.items, prior_mentions(catalog).tolist(), strict=True)
        self._weights = {item.id: 1 + prior + mentions.get(item.id, 0) for item, prior in priors}
        self._sums: dict[str | None, list[float]] = {}

    def any(self) -> Item:
        return self._among(None, self.catalog.items)

    def _holder(self, value: str) -> Item:
        return self._among(value, self._holders[value])

    def holders(self, values: Sequence[str]) -> Iterator[Item]:
        """The items that have all the values, from a random one on."""
        fewest = min((self._holders[value] for value in values), key=len)
        start = self._draw.randrange(len(fewest))
        around = (fewest[(start + n) % len(fewest)] for n in range(len(fewest)))
        return (item for item in around if set(values).issubset(item.values))

    def kin(self, item: Item) -> Item | None:
        """Another title that shares values or rare words with it."""
        own = self._traits(item)
        groups = [[v.casefold() for v in values] for values in item.attributes.values()]
        groups.append(sorted(own.keys() - set(item.values)))
        groups = [shared for group in groups if (shared := [t for t in group if t in own])]
        traits = (self._draw.choice(self._draw.choice(groups)) for _ in range(SUITORS) if groups)
        suitors = [other for other in map(self._holder, traits) if other.title != item.title]

        def likeness(other: Item) -> float:
            return sum(own.get(trait, 0) for trait in _traits(other))

        return max(suitors, key=likeness, default=None)

    def _traits(self, item: Item) -> dict[str, float]:
        """Those that others have too, each with its weight. Many that are common outweigh one."""
        counts = ((trait, len(self._holders.get(trait, ()))) for trait in _traits(item))
        return {t: math.log(1 + len(self.catalog) / n) ** 0.5 for t, n in counts if n > 1}

    def _among(self, key: str | None, items: Sequence[Item]) -> Item:
        if key not in self._sums:
            self._sums[key] = list(accumulate(self._weights[item.id] for item in items))
        return self._draw.choices(items, cum_weights=self._sums[key])[0]

    @cached_property
    def _holders(self) -> dict[str, list[Item]]:
        holders = defaultdict[str, list[Item]](list)
        for item in self.catalog.items:
            for trait in _traits(item):
                holders[trait].append(item)
        most = max(COMMON_WORD * len(self.catalog), FEWEST_COMMON)
        return {t: items for t, items in holders.items() if len(items) <= most or t[0] != " "}


def _traits(item: Item) -> list[str]:
    """Its values, and its words, which a space in front tells from values."""
    words = sorted(long_words(f"{item.title} {item.description}"))
    return [*item.values, *(f" {word}" for word in words)]
