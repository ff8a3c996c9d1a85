"""The category that words such as "scary" or "love story" stand for, by the sentence encoder.

Words are compared with each category's name and with the text of its items. So it takes no list of
any domain's words, and no chats.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence

import torch
from torch import Tensor
from torch.nn.functional import normalize

from crs_core.data.records import Catalog, Message
from crs_core.inference.probes import Probes
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY, attributes_named, label, stem
from crs_core.understanding.descriptions import Meaning, descriptions
from crs_core.understanding.linker import Mention
from crs_core.understanding.nicknames import CLIPPED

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
# These bound the work, at the start and for a request.
MOST_ATTRIBUTES, MOST_CATEGORIES, MOST_DESCRIPTIONS = 3, 150, 32
# What these share with the names is the wording around them, and no meaning.
_BLAND = ["good", "nice", "different", "other", "popular", "interesting"]
_BLAND += ["special", "ordinary", "usual", "suitable", "similar", "big"]


class Meanings:
    def __init__(self, probes: Probes, catalog: Catalog, categories: Collection[str]) -> None:
        self._probes, self._attributes = probes, catalog.attributes
        held = {name: _holders(catalog, name) for name in sorted(categories)}
        richest = sorted(filter(held.get, held), key=lambda name: -len(held[name]))
        self._kinds = [_Kinds(probes, name, held[name]) for name in richest[:MOST_ATTRIBUTES]]
        self._average = normalize(probes.item_vectors.mean(0), dim=0).cpu()

    def __call__(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]]
    ) -> dict[str, Meaning]:
        """For the user's latest descriptions, those that have a clear meaning."""
        said = [
            each.words
            for message, found in zip(messages, mentions, strict=True)
            if message.role == "user"
            for each in descriptions(message.content, found)
        ]
        latest = list(dict.fromkeys(reversed(said)))[:MOST_DESCRIPTIONS]
        if not latest:
            return {}
        rare = set(filter(self._probes.is_rare, latest))
        found = [pair for kinds in self._kinds for pair in kinds(latest, rare).items()]
        telling = (pair for pair in found if not any(map(self._generic, pair[0].split())))
        return dict(sorted(telling, key=lambda pair: pair[1].strength))

    def _generic(self, word: str) -> bool:
        if attributes_named(word, self._attributes):
            return True
        nearness = float(normalize(self._probes.vectors([word]))[0] @ self._average)
        return nearness >= GENERIC and not self._probes.is_rare(word)


class _Kinds:
    """One attribute's categories. Its name gives the words their sense: "colour: orange"."""

    def __init__(self, probes: Probes, attribute: str, holders: dict[str, list[int]]) -> None:
        self._probes, self._label, self._values = probes, label(attribute), list(holders)
        self._sizes = [math.log(len(rows)) for rows in holders.values()]
        self._nouns = {value: stem(value.split()[-1]) for value in holders if " " in value}
        names, items = self._read(self._values), probes.item_vectors
        self._centre = (names.mean(0) + self._read(_BLAND).mean(0)) / 2
        self._names = normalize(names - self._centre)
        means = torch.stack([items[rows].mean(0) for rows in holders.values()])
        self._items = normalize(means - items.mean(0)).cpu()

    def __call__(self, said: Sequence[str], rare: Collection[str]) -> dict[str, Meaning]:
        vectors = normalize(self._read(said) - self._centre)
        by_name, by_items = vectors @ self._names.T, vectors @ self._items.T
        sums = by_name + by_items + RARE_BONUS * torch.tensor([[each in rare] for each in said])
        found: dict[str, list[tuple[float, Meaning]]] = defaultdict(list)
        for row, n in (sums >= LEAST_STRENGTH - SPELLING_BONUS).nonzero().tolist():
            words, value = said[row], self._values[n]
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

    def _read(self, texts: Sequence[str]) -> Tensor:
        return self._probes.vectors([f"{self._label}: {text}" for text in texts])


def _holders(catalog: Catalog, attribute: str) -> dict[str, list[int]]:
    """The rows of the commonest categories that are words and set some items apart."""
    rows = defaultdict(list)
    for row, item in enumerate(catalog.items):
        for value in item.attributes[attribute]:
            rows[value.casefold()].append(row)
    least = max(ITEMS_PER_CATEGORY, LEAST_SHARE * len(catalog))
    fit = (v for v in rows if least <= len(rows[v]) <= len(catalog) / 2)
    worded = sorted((v for v in fit if v[:1].isalpha()), key=lambda v: -len(rows[v]))
    return {value: rows[value] for value in worded[:MOST_CATEGORIES]}
