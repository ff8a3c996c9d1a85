"""Items at random: any, or one that goes with another. The popular are drawn more often."""

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Literal

from crs_core.data.facts import long_words
from crs_core.data.popularity import prior_mentions
from crs_core.data.records import Catalog, Item

# Of this many items that share something with another, the most alike is its kin.
SUITORS = 6
# A word in a larger share of the items says little about them.
COMMON_WORD, FEWEST_COMMON = 0.02, 20

Trait = tuple[Literal["value", "word"], str]


class Drawing:
    def __init__(
        self, catalog: Catalog, draw: random.Random, mentions: Mapping[str, int] = {}
    ) -> None:
        self.catalog, self._draw = catalog, draw
        priors = zip(catalog.items, prior_mentions(catalog).tolist(), strict=True)
        self._weights = {item.id: 1 + prior + mentions.get(item.id, 0) for item, prior in priors}
        self._sums: dict[Trait | None, list[float]] = {}

    def any(self) -> Item:
        return self._among(None, self.catalog.items)

    def holders(self, values: Sequence[str]) -> Iterator[Item]:
        """The items that have all the values, from a random one on."""
        fewest = min((self.catalog.holders[value] for value in values), key=len)
        start = self._draw.randrange(len(fewest))
        around = (fewest[(start + n) % len(fewest)] for n in range(len(fewest)))
        return (item for item in around if set(values).issubset(item.values))

    def kin(self, item: Item) -> Item | None:
        """Another title that shares values or rare words with it."""
        own = self._shared(item)
        groups = [*map(_values, item.attributes.values()), _words(item)]
        groups = [shared for group in groups if (shared := [t for t in group if t in own])]
        traits = (self._draw.choice(self._draw.choice(groups)) for _ in range(SUITORS) if groups)
        drawn = (self._among(trait, self._having(trait)) for trait in traits)
        suitors = [other for other in drawn if other.title != item.title]

        def likeness(other: Item) -> float:
            return sum(own.get(trait, 0) for trait in _traits(other))

        return max(suitors, key=likeness, default=None)

    def _shared(self, item: Item) -> dict[Trait, float]:
        """Its traits that others have too, with weights. Many that are common outweigh one."""
        counts = ((trait, len(self._having(trait))) for trait in _traits(item))
        return {t: math.log(1 + len(self.catalog) / n) ** 0.5 for t, n in counts if n > 1}

    def _among(self, key: Trait | None, items: Sequence[Item]) -> Item:
        if key not in self._sums:
            self._sums[key] = list(accumulate(self._weights[item.id] for item in items))
        return self._draw.choices(items, cum_weights=self._sums[key])[0]

    def _having(self, trait: Trait) -> Sequence[Item]:
        kind, text = trait
        return self.catalog.holders[text] if kind == "value" else self._rare_words.get(text, ())

    @cached_property
    def _rare_words(self) -> dict[str, list[Item]]:
        holders = defaultdict[str, list[Item]](list)
        for item in self.catalog.items:
            for _, word in _words(item):
                holders[word].append(item)
        most = max(COMMON_WORD * len(self.catalog), FEWEST_COMMON)
        return {word: items for word, items in holders.items() if len(items) <= most}


def _traits(item: Item) -> list[Trait]:
    return [*_values(item.values), *_words(item)]


def _values(values: Sequence[str]) -> list[Trait]:
    return [("value", value.casefold()) for value in values]


def _words(item: Item) -> list[Trait]:
    return [("word", word) for word in sorted(long_words(f"{item.title} {item.description}"))]
