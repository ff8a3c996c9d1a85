"""What a wish for an attribute value covers, and the looser ways in which people word one."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from crs_core.data.records import Catalog
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY, attribute_spans, holds_categories
from crs_core.understanding.nicknames import (
    CLIPPED,
    KNOWN_ITEMS,
    KNOWN_SHARE,
    Misspelt,
    adjectives,
    blends,
    clippings,
    initials,
    misspellings,
    modifiers,
    surnames,
)
from crs_core.understanding.typos import Typos
from crs_core.understanding.words import phrase

# A slip in a shorter word often makes another word.
SHORTEST_MISSPELT = 6
# A message this short may be a surname and little else.
FEW_WORDS = 4
ORDINARY_USES = 5
# Prose with fewer different words can't show that "car" is more than the start of "cardigans".
ENOUGH_WORDS = 2000
# A surname stands for a person who has this many times the items of the next who bears it.
LEAD = 2
LONG_SURNAME = 8
# A given name stands for a person who has this many items, and most of those that bear it.
FAMOUS_ITEMS = 15

_WORD = re.compile(r"[^\W\d_]+")
_OPENERS = frozenset({"", "A", "An", "Which", "What", "More", "Another", "Maybe", "Classic"})
_BEFORE_A_NAME = frozenset({"by", "with", "some", "any", "no", "starring", "like", "love", "from"})
_BEFORE_A_VALUE = _BEFORE_A_NAME - {"love"} | {"a", "an", "another", "more", "good", "best", "of"}
_BEFORE_A_VALUE |= {"or", "not", "but", "just", "only", "maybe", "want", "prefer", "read", "hate"}
_BEFORE_A_VALUE |= {"everything", "anything", "that", "into", "about", "try"}
_BEFORE_A_NAME |= {"w", "something", "nothing", "featuring", "stars", "did", "has", "gimme"}
_OWNER = re.compile(
    r"\b(?:(?:for )?(kid)(?:['’]?s|s['’])|(\w{3,20})['’]s|for (\w{3,20}))(?!\w)", re.I
)


class Values:
    """All values are case-folded."""

    def __init__(self, catalog: Catalog) -> None:
        self._uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.categories: set[str] = set()
        for name in catalog.attributes:
            held = Counter(v.casefold() for item in catalog.items for v in item.attributes[name])
            for value, count in held.items():
                self._uses[value][name] = count
            if holds_categories(catalog, name):
                self.categories.add(name)
        self._phrases = {value: phrase(value) for value in self._uses}
        self._with_word: defaultdict[str, list[str]] = defaultdict(list)
        self._by_initials: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        self._forms: dict[str, str] = {}
        for value, spelt in self._phrases.items():
            words = spelt.split()
            for word in set(words):
                self._with_word[word].append(value)
            if self.is_category(value):
                self._forms |= dict.fromkeys(adjectives(spelt), value)
                if len(words) == 2:
                    self._by_initials[words[0][:2], words[1][:2]].append(value)
        # A word that the catalogue's prose has in lower case is an ordinary one.
        prose = Counter(word for item in catalog.items for word in item.description.split())
        self._ordinary = {word.rstrip(".,;") for word in prose if word.islower()}
        commonest = sorted(self._uses, key=lambda value: -max(self._uses[value].values()))
        self._spelt = {self._phrases[value]: value for value in reversed(commonest)}
        counts: dict[str, int] = {}
        for value in commonest:
            counts.setdefault(self._phrases[value], max(self._uses[value].values()))
        kinds = {spelt: n for spelt, n in counts.items() if self.is_category(self._spelt[spelt])}
        self._misspelt = Misspelt(counts)
        # The prose may have a real blend too, but seldom.
        self._blends = {w: two for w, two in blends(kinds).items() if prose[w] < ORDINARY_USES}
        self._short = initials(kinds, lambda spelt: len(self.family(self._spelt[spelt])))
        self._short |= {c[:-1]: c for c in kinds if c.endswith("ics") and c[:-1] not in counts}
        for short, spelt in clippings(kinds).items() if len(prose) > ENOUGH_WORDS else ():
            if prose[short] < ORDINARY_USES and short not in counts:
                self._short |= {short: spelt, short + "s": spelt}
        alone = {word: self._spelt[spelt] for word, spelt in modifiers(kinds).items()}
        slips = {s: v for s, v in self._known_slips().items() if s not in self._ordinary}
        self._forms = alone | slips | self._forms
        self._surnames = self._known_surnames()
        self._surname_typos = Typos([s for s in self._surnames if len(s) > SHORTEST_MISSPELT])

    def attributes(self, value: str) -> tuple[str, ...]:
        """Every attribute that has the value, the commonest first."""
        return tuple(name for name, _ in self._uses[value].most_common())

    def usual(self, value: str) -> tuple[str, ...]:
        """Those of them that a bare mention means: not an actor's one screenplay."""
        uses = self._uses[value]
        return tuple(a for a in self.attributes(value) if 2 * uses[a] >= max(uses.values()))

    def is_category(self, value: str) -> bool:
        return self.attributes(value)[0] in self.categories

    def family(self, value: str) -> tuple[str, ...]:
        """The value, then its other spellings and its kinds: "urban fantasy" for "fantasy"."""
        spelt, attributes = self._phrases[value], self._uses[value].keys()
        if not (words := spelt.split()):
            return (value,)
        sharing = min((self._with_word[word] for word in words), key=len)
        if len(words) == 1 and not (self.is_category(value) and spelt.isalpha()):
            sharing = []
        kinds = [v for v in sharing if _is_kind(self._phrases[v], spelt)]
        related = (*kinds, *self._same_clipped(words))
        return tuple(dict.fromkeys([value, *(v for v in related if attributes & self._uses[v])]))

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The values that the linker leaves, with their spans, which may overlap."""
        words = list(_WORD.finditer(text))
        folded = [phrase(word[0]).replace(" ", "") or word[0] for word in words]
        for n, word in enumerate(words):
            size = 1
            while (
                size < 3 and n + size < len(words) and _adjoin(words[n + size - 1 : n + size + 1])
            ):
                size += 1
            if size > 1:
                yield from self._several(words[n : n + size], folded[n : n + size])
            if folded[n] in self._forms:
                yield *word.span(), self._forms[folded[n]]
            elif folded[n] in self._blends:
                yield from self._halves(*word.span(), folded[n])
            elif folded[n] in self._short:
                led = folded[max(n - (2 if len(word[0]) >= CLIPPED else 1), 0) : n]
                if word[0].isupper() or _BEFORE_A_VALUE.intersection(led):
                    yield *word.span(), self._spelt[self._short[folded[n]]]
            elif person := self._bearer(folded[n]):
                sure = _marked_as_a_name if folded[n] in self._ordinary else _stands_as_a_name
                if sure(words, n) or self._acts(person, words, n):
                    yield *word.span(), person
        for found in _OWNER.finditer(text):
            # "Children's", "kids" and "for children" all begin "children's literature".
            owner = "children" if found[1] else (found[2] or found[3]).casefold()
            if " s " in self._phrases.get(value := self._forms.get(owner + "s", ""), ""):
                yield found.start(found.lastindex or 0), found.end(), value

    def _several(
        self, words: list[re.Match[str]], folded: list[str]
    ) -> Iterator[tuple[int, int, str]]:
        start, end = words[0].start(), words[1].end()
        yield from ((start, end, value) for value in self._same_clipped(folded[:2]))
        if (pair := " ".join(folded[:2])) in self._blends:
            yield from self._halves(start, end, pair)
        elif pair in self._surnames:
            yield start, end, self._surnames[pair]
        elif not self._ordinary.issuperset(folded[:2]) and (found := self._misspelt(folded)):
            yield start, words[found[0] - 1].end(), self._spelt[found[1]]

    def _halves(self, start: int, end: int, blend: str) -> Iterator[tuple[int, int, str]]:
        first, second = self._blends[blend]
        yield start, start + CLIPPED, self._spelt[first]
        yield start + CLIPPED, end, self._spelt[second]

    def _bearer(self, word: str) -> str | None:
        """The person whose surname this is, perhaps with a slip."""
        known = word in self._ordinary or word in self._with_word
        if known or len(word) <= SHORTEST_MISSPELT:
            return self._surnames.get(word)
        return next((self._surnames[near] for near in self._surname_typos.near(word)), None)

    def _acts(self, person: str, words: list[re.Match[str]], n: int) -> bool:
        """Whether an ordinary word leads up to a surname that is long, or that its role follows."""
        before, surname = words[n - 1][0].casefold(), words[n][0].casefold()
        # "Leo DiCaprio" clips the given name.
        if n and len(before) >= CLIPPED and person.startswith(before) and before != surname:
            return True
        if n and before not in self._ordinary:
            return False
        after = " ".join(word[0] for word in words[n + 1 : n + 3])
        role = after == "is in" or attribute_spans(after.partition(" ")[0], self.attributes(person))
        if surname in self._ordinary:
            return bool(role) and words[n][0].istitle()
        return bool(role) or (len(surname) >= LONG_SURNAME and surname in self._surnames)

    def _same_clipped(self, words: list[str]) -> Iterator[str]:
        """The two-word categories that `words` shorten or spell out, as "sci-fi" does."""
        # "So no" is no social novel.
        key = tuple(word[:2] for word in words) if len(words[0]) >= CLIPPED else ()
        for value in self._by_initials.get(key, ()):
            pairs = list(zip(words, self._phrases[value].split(), strict=True))
            if all(_clips(a, b) for a, b in pairs) or all(_clips(b, a) for a, b in pairs):
                yield value

    def _known_surnames(self) -> dict[str, str]:
        bearers: defaultdict[str, Counter[str]] = defaultdict(Counter)
        given: defaultdict[str, Counter[str]] = defaultdict(Counter)
        spelling = {}
        for value, spelt in self._phrases.items():
            if " " in spelt and not self.is_category(value):
                for surname in surnames(spelt):
                    bearers[surname][spelt] += max(self._uses[value].values())
                given[spelt.split()[0]][spelt] += max(self._uses[value].values())
                spelling[spelt] = value
        known = {}
        for surname, people in bearers.items():
            (spelt, count), *next_best = people.most_common(2)
            rival = LEAD * sum(n for _, n in next_best)
            if len(surname) > 3 and count >= max(KNOWN_ITEMS, rival, people.total() / 3):
                known[surname] = spelling[spelt]
        for name, people in given.items():
            [(spelt, count)] = people.most_common(1)
            own = count >= max(FAMOUS_ITEMS, KNOWN_SHARE * people.total())
            if own and len(name) > 4 and name not in bearers and name not in self._ordinary:
                known[name] = spelling[spelt]
        return known

    def _known_slips(self) -> dict[str, str]:
        """Misspellings of the common one-word categories."""
        return {
            slip: value
            for value, uses in self._uses.items()
            if len(value) >= SHORTEST_MISSPELT and value.isalpha() and self.is_category(value)
            if uses.total() >= ITEMS_PER_CATEGORY
            for slip in misspellings(value)
            if slip not in self._uses
        }


def _clips(short: str, long: str) -> bool:
    return long.startswith(short) and len(short) < len(long) - 2


def _is_kind(longer: str, spelt: str) -> bool:
    return f" {spelt} " in f" {longer} " and f" non {spelt} " not in f" {longer} "


def _adjoin(pair: list[re.Match[str]]) -> bool:
    return pair[0].string[pair[0].end() : pair[1].start()] in (" ", "-", "'", "’")


def _marked_as_a_name(words: list[re.Match[str]], n: int) -> bool:
    """As an ordinary word must be: "anything by King"."""
    before = words[n - 1][0] if n else ""
    runs_on = n + 1 < len(words) and _adjoin(words[n : n + 2]) and words[n + 1][0].istitle()
    return (
        before in ("by", "with", "starring", "any", "some")
        and words[n][0].istitle()
        and not runs_on
    )


def _stands_as_a_name(words: list[re.Match[str]], n: int) -> bool:
    """Not as part of another person's name, nor as a word that only looks like one."""
    before = words[n - 1][0] if n else ""
    if before.casefold() in _BEFORE_A_VALUE | _BEFORE_A_NAME or (not n and len(words) <= FEW_WORDS):
        return True
    owns = words[n].string.startswith(("'s ", "’s "), words[n].end())
    return (owns or words[n][0].istitle()) and (before.islower() or before in _OPENERS)
