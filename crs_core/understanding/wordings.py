"""The looser ways in which people word a value: "animated", "romcom", "thriler", "any Dickens"."""

import re
from collections import Counter
from collections.abc import Container, Iterator, Sequence
from itertools import chain, zip_longest

from crs_core.data.records import Catalog, Item
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY
from crs_core.understanding.memory import by_word
from crs_core.understanding.nicknames import (
    CLIPPED,
    KNOWN_ITEMS,
    Misspelt,
    adjectives,
    blends,
    clippings,
    initials,
    misspellings,
    modifiers,
)
from crs_core.understanding.people import BEFORE_A_VALUE, SHORTEST_MISSPELT, People, adjoins
from crs_core.understanding.values import Values
from crs_core.understanding.words import phrase

ORDINARY_USES = 5
# Prose with fewer different words can't show that "car" is more than the start of "cardigans".
ENOUGH_WORDS = 2000
# These bound the start. The first is enough to know the common words.
MOST_DESCRIPTIONS, MOST_MISSPELT = 20_000, 500

_WORD = re.compile(r"[^\W\d_]+")
_PAIR = re.compile(r"\b(\w+)[ -](?=(\w+))")
_HYPHENATED = re.compile(r"\b([a-z]+)-([a-z]+)\b")
_OWNER = re.compile(
    r"\b(?:(?:for )?(kid)(?:['’]?s|s['’])|(\w{3,20})['’]s|for (\w{3,20}))(?!\w)", re.I
)


class Wordings:
    def __init__(self, catalog: Catalog, values: Values) -> None:
        self._values = values
        # A word that the catalogue's prose has in lower case is an ordinary one.
        sample = catalog.items[:: len(catalog) // MOST_DESCRIPTIONS + 1]
        prose = Counter(chain.from_iterable(item.description.split() for item in sample))
        self._ordinary = {word.rstrip(".,;") for word in prose if word.islower()}
        self._spelt: dict[str, str] = {}
        for value, spelt in values.phrases.items():
            self._spelt.setdefault(spelt, value)
        counts = {spelt: values.count(value) for spelt, value in self._spelt.items()}
        kinds = {spelt: n for spelt, n in counts.items() if values.is_category(self._spelt[spelt])}
        self._misspelt, self._people = Misspelt(counts), People(values, self._ordinary, sample)
        # The prose may have a real blend too, but seldom.
        self._blends = {w: two for w, two in blends(kinds).items() if prose[w] < ORDINARY_USES}
        self._short, self._forms = self._short_forms(kinds, prose), self._other_forms(kinds)
        self._idioms = _idioms(sample, kinds)
        self._pairs = {*self._blends, *self._people.surnames}

    def idioms(self, text: str) -> set[int]:
        """The ends of the compounds that only look like a category, as "live action" does."""
        pairs = _PAIR.finditer(text) if self._idioms else ()
        return {p.end(2) for p in pairs if (p[1].lower(), p[2].lower()) in self._idioms}

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The values that the linker leaves, with their spans, which may overlap."""
        words = list(_WORD.finditer(text))
        folded = [_folded(word[0]) for word in words]
        for n, (first, second) in enumerate(zip_longest(folded, folded[1:])):
            if second and self._may_pair(first, second) and adjoins(words, n):
                end = n + 2 + adjoins(words, n + 1)
                yield from self._several(words[n:end], folded[n:end])
            if first in self._forms:
                yield *words[n].span(), self._forms[first]
            elif first in self._blends:
                yield from self._halves(*words[n].span(), first)
            elif first in self._short:
                led = folded[max(n - (2 if len(words[n][0]) >= CLIPPED else 1), 0) : n]
                if words[n][0].isupper() or BEFORE_A_VALUE.intersection(led):
                    yield *words[n].span(), self._spelt[self._short[first]]
            elif (person := self._people.bearer(first)) and self._people.is_named(
                first, person, words, n
            ):
                yield *words[n].span(), person
        for found in _OWNER.finditer(text):
            # "Children's", "kids" and "for children" all begin "children's literature".
            owner = "children" if found[1] else (found[2] or found[3]).casefold()
            if " s " in self._values.phrases.get(value := self._forms.get(owner + "s", ""), ""):
                yield found.start(found.lastindex or 0), found.end(), value

    def _may_pair(self, first: str, second: str) -> bool:
        """Most pairs are ordinary words, in which `_several` can find nothing."""
        return (
            first not in self._ordinary
            or second not in self._ordinary
            or (first[:2], second[:2]) in self._values.by_initials
            or f"{first} {second}" in self._pairs
        )

    def _several(
        self, words: list[re.Match[str]], folded: list[str]
    ) -> Iterator[tuple[int, int, str]]:
        start, end = words[0].start(), words[1].end()
        yield from ((start, end, value) for value in self._values.same_clipped(folded[:2]))
        if (pair := " ".join(folded[:2])) in self._blends:
            yield from self._halves(start, end, pair)
        elif pair in self._people.surnames:
            yield start, end, self._people.surnames[pair]
        elif not self._ordinary.issuperset(folded[:2]) and (found := self._misspelt(folded)):
            yield start, words[found[0] - 1].end(), self._spelt[found[1]]

    def _halves(self, start: int, end: int, blend: str) -> Iterator[tuple[int, int, str]]:
        first, second = self._blends[blend]
        yield start, start + CLIPPED, self._spelt[first]
        yield start + CLIPPED, end, self._spelt[second]

    def _short_forms(self, kinds: dict[str, int], prose: Counter[str]) -> dict[str, str]:
        """The folded categories that "ya", "classic" and "docu" stand for."""
        short = initials(kinds, lambda spelt: len(self._values.family(self._spelt[spelt])))
        short |= {c[:-1]: c for c in kinds if c.endswith("ics") and c[:-1] not in self._spelt}
        for start, spelt in clippings(kinds).items() if len(prose) > ENOUGH_WORDS else ():
            if prose[start] < ORDINARY_USES and start not in self._spelt:
                short |= {start: spelt, start + "s": spelt}
        return short

    def _other_forms(self, kinds: dict[str, int]) -> dict[str, str]:
        """The categories by their telling first words, their misspellings and their adjectives."""
        common = [c for c, n in kinds.items() if n >= ITEMS_PER_CATEGORY and c.isalpha()]
        long = [spelt for spelt in common if len(spelt) >= SHORTEST_MISSPELT][:MOST_MISSPELT]
        slips = {slip: spelt for spelt in long for slip in misspellings(spelt)}
        forms = modifiers(kinds)
        forms |= {
            s: c for s, c in slips.items() if s not in self._ordinary and s not in self._spelt
        }
        forms |= {form: spelt for spelt in reversed(kinds) for form in adjectives(spelt)}
        return {form: self._spelt[spelt] for form, spelt in forms.items()}


@by_word
def _folded(word: str) -> str:
    return phrase(word).replace(" ", "") or word


def _idioms(items: Sequence[Item], categories: Container[str]) -> set[tuple[str, str]]:
    """Those that several items' prose hyphenates, while none of them has the category."""
    uses, meant = Counter[tuple[str, str]](), set[tuple[str, str]]()
    for item in (item for item in items if "-" in item.description):
        for pair in {p for p in _HYPHENATED.findall(item.description) if p[1] in categories}:
            uses[pair] += 1
            if any(pair[1] == v.casefold() for held in item.attributes.values() for v in held):
                meant.add(pair)
    return {pair for pair, count in uses.items() if count >= KNOWN_ITEMS} - meant
