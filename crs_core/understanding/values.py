"""The catalogue's attribute values: who holds each, and what a wish for one covers."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crs_core.data.records import Catalog
from crs_core.understanding.attributes import worded_values
from crs_core.understanding.nicknames import CLIPPED
from crs_core.understanding.words import phrase

# This bounds a wish, whatever the size of the catalogue. The commonest count.
MOST_KINDS = 500
BROAD_KINDS = 2
# "Science fiction" has more than this many times the items of "science", so they are not the same.
LEAD = 3


class Values:
    """All values are case-folded."""

    def __init__(self, catalog: Catalog) -> None:
        self.categories: set[str] = set()
        self._uses: dict[str, dict[str, int]] = {}
        # Each value's commonest attribute, and its count there.
        self._commonest: dict[str, str] = {}
        self._counts: dict[str, int] = {}
        for name, categories, held in worded_values(catalog):
            if categories:
                self.categories.add(name)
            for value, count in held.items():
                self._uses.setdefault(value, {})[name] = count
                if count > self._counts.get(value, 0):
                    self._commonest[value], self._counts[value] = name, count
        # Each value's folded words. Here and below, the commonest come first.
        self.phrases = {v: phrase(v) for v in sorted(self._uses, key=self.count, reverse=True)}
        self._with_word: defaultdict[str, list[str]] = defaultdict(list)
        self.by_initials: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for value, spelt in self.phrases.items():
            words = spelt.split()
            for word in set(words):
                self._with_word[word].append(value)
            if len(words) == 2 and self.is_category(value):
                self.by_initials[words[0][:2], words[1][:2]].append(value)
        # These say little, as "novel" does where there are "romance" and "romance novel".
        self.broad = self._broad()

    def count(self, value: str) -> int:
        """Of the items that hold it under its commonest attribute."""
        return self._counts[value]

    def has_word(self, word: str) -> bool:
        return word in self._with_word

    def attributes(self, value: str) -> tuple[str, ...]:
        """Every attribute that has the value, the commonest first."""
        uses = self._uses.get(value, {})
        return tuple(sorted(uses, key=uses.__getitem__, reverse=True))

    def usual(self, value: str) -> tuple[str, ...]:
        """Those of them that a bare mention means: not an actor's one screenplay."""
        uses = self._uses[value]
        return tuple(a for a in self.attributes(value) if 2 * uses[a] >= self.count(value))

    def is_category(self, value: str) -> bool:
        return self._commonest[value] in self.categories

    def plainest(self, value: str) -> str:
        """Without a noun that adds nothing: "romance" for "romance novel"."""
        rest, _, noun = value.rpartition(" ")
        common = rest in self._uses and LEAD * self.count(rest) >= self.count(value)
        return rest if common and noun in self.broad else value

    def family(self, value: str) -> tuple[str, ...]:
        """The value, then its other spellings and its kinds: "urban fantasy" for "fantasy"."""
        spelt, attributes = self.phrases[value], self._uses[value].keys()
        if not (words := spelt.split()):
            return (value,)
        sharing = min((self._with_word[word] for word in words), key=len)[:MOST_KINDS]
        if len(words) == 1 and not (self.is_category(value) and spelt.isalpha()):
            sharing = []
        kinds = [v for v in sharing if _is_kind(self.phrases[v], spelt)]
        related = (*kinds, *self.same_clipped(words))
        akin = (v for v in related if not attributes.isdisjoint(self._uses[v]))
        return tuple(dict.fromkeys([value, *akin]))

    def same_clipped(self, words: list[str]) -> Iterator[str]:
        """The two-word categories that `words` shorten or spell out, as "sci-fi" does."""
        # "So no" is no social novel.
        key = (words[0][:2], words[1][:2]) if len(words) == 2 and len(words[0]) >= CLIPPED else ()
        for value in self.by_initials.get(key, [])[:MOST_KINDS]:
            pairs = list(zip(words, self.phrases[value].split(), strict=True))
            if all(_clips(a, b) for a, b in pairs) or all(_clips(b, a) for a, b in pairs):
                yield value

    def _broad(self) -> set[str]:
        pairs = (self.phrases[v].split() for values in self.by_initials.values() for v in values)
        nouns = Counter(noun for first, noun in pairs if first in self._uses)
        return {noun for noun, count in nouns.items() if count >= BROAD_KINDS}


def _clips(short: str, long: str) -> bool:
    return long.startswith(short) and len(short) < len(long) - 2


def _is_kind(longer: str, spelt: str) -> bool:
    return f" {spelt} " in f" {longer} " and f" non {spelt} " not in f" {longer} "
