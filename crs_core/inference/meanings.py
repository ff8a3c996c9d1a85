"""The category that words such as "scary" or "love story" stand for, by the sentence encoder.

Words are compared with each category's name and with the text of its items. So it takes no list of
any domain's words, and no chats.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import torch
from torch import Tensor
from torch.nn.functional import normalize

from crs_core.data.records import Catalog
from crs_core.inference.probes import Probes
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY, attributes_named, label, stem
from crs_core.understanding.descriptions import Meaning
from crs_core.understanding.nicknames import CLIPPED, KNOWN_ITEMS

# For the sum of the cosines with a category's name and with its items.
LEAST_STRENGTH = 0.56
# The encoder has only a faint idea of a word that it reads in pieces. Such a word may also be built
# on the category's name, as "biopic" is.
RARE_BONUS, SPELLING_BONUS = 0.12, 0.2
# For each e-fold of items. It only chooses among the categories that are strong enough.
SIZE_BONUS = 0.2
# A category's other names have this cosine with its name, and its corners have less.
LEAST_LIKENESS = 0.42
# A word this near to the average item is true of them all, as "book" is of books.
GENERIC = 0.47
# A rarer category is more often a chance neighbour than what was meant.
LEAST_SHARE = 0.005
# The text of a few items tells little, so only another name, this like its own, means such a one.
CLOSE_LIKENESS = 0.6
# These bound the work, at the start and for a request.
MOST_ITEMS, MOST_ATTRIBUTES, MOST_CATEGORIES, MOST_DESCRIPTIONS = 10_000, 3, 150, 32
# What these share with the names is the wording around them, and no meaning.
_BLAND = ["good", "nice", "different", "other", "popular", "interesting"]
_BLAND += ["special", "ordinary", "usual", "suitable", "similar", "big"]


class Meanings:
    def __init__(self, probes: Probes, catalog: Catalog, categories: Collection[str]) -> None:
        self._probes, self._attributes = probes, catalog.attributes
        rows = sorted(random.Random(0).sample(range(len(catalog)), min(len(catalog), MOST_ITEMS)))
        held = {name: _holders(catalog, rows, name) for name in sorted(categories)}
        common = Counter(name for name in held for each in held[name].values() if _common(each))
        richest = [name for name, _ in common.most_common(MOST_ATTRIBUTES)]
        self._kinds = [_Kinds(probes, name, held[name]) for name in richest]
        self._average = normalize(probes.item_vectors.mean(0), dim=0).cpu()
        # The words that have been found to fit every item. They are few, and in most requests.
        self._generic: set[str] = set()

    def __call__(self, said: Iterable[str]) -> dict[str, Meaning]:
        """Those of these descriptions that have a clear meaning, the weakest first."""
        if not (self._kinds and (asked := list(filter(self._may_tell, said)))):
            return {}
        words = dict.fromkeys(word for each in asked for word in each.split())
        rare = set(filter(self._probes.is_rare, words))
        plain = [word for word in words if word.isalpha() and word not in rare]
        # One call, since each costs as much as several more texts.
        texts = [text for kinds in self._kinds for text in kinds.texts(asked)]
        vectors = self._probes.vectors(texts + plain)
        *labelled, bare = vectors.split([len(asked)] * len(self._kinds) + [len(plain)])
        self._generic.update(compress(plain, normalize(bare) @ self._average >= GENERIC))
        found = [
            pair
            for kinds, read in zip(self._kinds, labelled, strict=True)
            for pair in kinds(asked, read, rare).items()
            if self._may_tell(pair[0])
        ]
        return dict(sorted(found, key=lambda pair: pair[1].strength))

    def _may_tell(self, words: str) -> bool:
        named = (attributes_named(word, self._attributes) for word in words.split())
        return self._generic.isdisjoint(words.split()) and not any(named)


class _Kinds:
    """One attribute's categories. Its name gives the words their sense: "colour: orange"."""

    def __init__(self, probes: Probes, attribute: str, holders: dict[str, list[int]]) -> None:
        self._label, self._values = label(attribute), list(holders)
        self._sizes = [math.log(len(rows)) for rows in holders.values()]
        self._common = list(map(_common, holders.values()))
        self._nouns = {v: stem(v.split()[-1]) for v in compress(holders, self._common) if " " in v}
        read, items = probes.vectors(self.texts(self._values + _BLAND)), probes.item_vectors
        names, bland = read.split([len(holders), len(_BLAND)])
        self._centre = (names[self._common].mean(0) + bland.mean(0)) / 2
        self._names = normalize(names - self._centre)
        means = torch.stack([items[rows].mean(0) for rows in holders.values()])
        self._items = normalize(means - items.mean(0)).cpu()

    def texts(self, said: Sequence[str]) -> list[str]:
        return [f"{self._label}: {words}" for words in said]

    def __call__(
        self, said: Sequence[str], read: Tensor, rare: Collection[str]
    ) -> dict[str, Meaning]:
        """`read` has the vectors of their `texts`."""
        vectors = normalize(read - self._centre)
        by_name, by_items = vectors @ self._names.T, vectors @ self._items.T
        sums = by_name + by_items + RARE_BONUS * torch.tensor([[each in rare] for each in said])
        found: dict[str, list[tuple[float, Meaning]]] = defaultdict(list)
        for row, n in (sums >= LEAST_STRENGTH - SPELLING_BONUS).nonzero().tolist():
            words, value = said[row], self._values[n]
            # The linker has had its reasons to leave a value's own name.
            renames = " " not in words + value and words != value and words not in rare
            if not (self._common[n] or (renames and by_name[row, n] >= CLOSE_LIKENESS)):
                continue
            built = words in rare and words[:CLIPPED] == value[:CLIPPED]
            strength = float(sums[row, n]) + SPELLING_BONUS * built
            if strength >= LEAST_STRENGTH and not self._shares_a_noun(words, value):
                same = built or float(by_name[row, n]) >= LEAST_LIKENESS
                rank = built + strength + SIZE_BONUS * self._sizes[n]
                found[words].append((rank, Meaning(value, strength, same)))
        return {words: max(found[words], key=lambda pair: pair[0])[1] for words in found}

    def _shares_a_noun(self, words: str, value: str) -> bool:
        """By "short story", "stories" tells nothing, and "love stories" only looks like it."""
        *modifiers, noun = words.split()
        nouns = [self._nouns.get(value)] if modifiers else self._nouns.values()
        return stem(noun) in nouns


def _common(holders: Sequence[int]) -> bool:
    return len(holders) >= ITEMS_PER_CATEGORY


def _holders(catalog: Catalog, sample: Sequence[int], attribute: str) -> dict[str, list[int]]:
    """The rows of the commonest categories that are words and set some items apart."""
    rows = defaultdict(list)
    for row in sample:
        for value in catalog.items[row].attributes[attribute]:
            rows[value.casefold()].append(row)
    least = max(KNOWN_ITEMS, LEAST_SHARE * len(sample))
    fit = (v for v in rows if least <= len(rows[v]) <= len(sample) / 2)
    worded = sorted((v for v in fit if v[:1].isalpha()), key=lambda v: -len(rows[v]))
    return {value: rows[value] for value in worded[:MOST_CATEGORIES]}
