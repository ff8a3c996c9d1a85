"""The people whom a surname, or a famous given name, stands for."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from crs_core.data.records import Item
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.descriptions import is_empty
from crs_core.understanding.memory import by_word
from crs_core.understanding.nicknames import CLIPPED, KNOWN_ITEMS, KNOWN_SHARE, surnames
from crs_core.understanding.typos import Typos
from crs_core.understanding.values import Values

# A slip in a shorter word often makes another word.
SHORTEST_MISSPELT = 6
# A message this short may be a surname and little else.
FEW_WORDS = 4
# A surname stands for a person who has this many times the items of the next who bears it.
LEAD = 2
LONG_SURNAME = 7
# A given name stands for a person who has this many items, and most of those that bear it.
FAMOUS_ITEMS = 15

_OPENERS = frozenset({"", "A", "An", "Which", "What", "More", "Another", "Maybe", "Classic"})
_BEFORE_A_NAME = frozenset({"by", "with", "some", "any", "no", "starring", "like", "love", "from"})
BEFORE_A_VALUE = _BEFORE_A_NAME - {"love"} | {"a", "an", "another", "more", "good", "best", "of"}
BEFORE_A_VALUE |= {"or", "not", "but", "just", "only", "maybe", "want", "prefer", "read", "hate"}
BEFORE_A_VALUE |= {"everything", "anything", "that", "into", "about", "try"}
_BEFORE_A_NAME |= {"w", "something", "nothing", "featuring", "stars", "did", "has", "gimme"}
_AFTER_A_NAME = re.compile(r" (?:instead|please|then|next)\b", re.IGNORECASE)
_KIN = ("brothers", "bros", "sisters", "siblings")
_INFLECTED = re.compile(r"\w{3,}(?:[^r]ed|ing)")


class People:
    def __init__(self, values: Values, ordinary: set[str], sample: Sequence[Item]) -> None:
        self._values, self._ordinary = values, ordinary
        self.surnames, self._mostly_given = self._known_surnames()
        self.surnames |= self._teams(sample)
        self._surname_typos = Typos([s for s in self.surnames if len(s) > SHORTEST_MISSPELT])
        self.bearer = by_word(self._bearer)

    def is_named(self, word: str, person: str, words: list[re.Match[str]], n: int) -> bool:
        """Whether `words[n]`, which is `word` when folded, names its `bearer` where it stands."""
        sure = _marked_as_a_name if word in self._ordinary else _stands_as_a_name
        return sure(words, n) or self._acts(person, words, n)

    def _bearer(self, word: str) -> str | None:
        """The person whose surname this is, perhaps with a slip."""
        known = word in self._ordinary or self._values.has_word(word)
        if known or len(word) <= SHORTEST_MISSPELT:
            return self.surnames.get(word)
        return next((self.surnames[near] for near in self._surname_typos.near(word)), None)

    def _acts(self, person: str, words: list[re.Match[str]], n: int) -> bool:
        """Whether an ordinary word leads up to a surname that is long, or that its role follows."""
        before, surname = words[n - 1][0].casefold(), words[n][0].casefold()
        # "Leo DiCaprio" clips the given name.
        if n and len(before) >= CLIPPED and person.startswith(before) and before != surname:
            return True
        # A catalogue with little prose shows few words to be ordinary.
        if n and not (before in self._ordinary or is_empty(before) or _INFLECTED.fullmatch(before)):
            return False
        after = " ".join(word[0] for word in words[n + 1 : n + 3])
        role = after == "is in" or attribute_spans(
            after.partition(" ")[0], self._values.attributes(person)
        )
        if surname in self._ordinary:
            return bool(role) and words[n][0].istitle()
        telling = surname in self.surnames and surname not in self._mostly_given
        return bool(role) or (len(surname) >= LONG_SURNAME and telling)

    def _teams(self, sample: Sequence[Item]) -> dict[str, str]:
        """ "The Coens" and "Coen brothers" stand for the busier of namesakes who work together."""
        together = Counter[str]()
        for held in (held for item in sample for held in item.attributes.values() if held[1:]):
            last = [value.rpartition(" ")[2] for value in held]
            if len(set(last)) < len(last):
                shared = Counter(last)
                together.update(
                    v.casefold() for v, s in zip(held, last, strict=True) if shared[s] > 1
                )
        teams: dict[str, str] = {}
        for person in sorted(together, key=self._values.count):
            given, _, surname = self._values.phrases[person].rpartition(" ")
            if given and together[person] >= KNOWN_ITEMS and not self._values.is_category(person):
                teams |= {f"{surname} {kin}": person for kin in _KIN}
                if surname + "s" not in self._ordinary:
                    teams[f"the {surname}s"] = person
        return teams

    def _known_surnames(self) -> tuple[dict[str, str], set[str]]:
        """And those of them that are more often somebody's given name."""
        counts, spelling = Counter[str](), {}
        for value, spelt in self._values.phrases.items():
            if " " in spelt and not self._values.is_category(value):
                counts[spelt] = counts.get(spelt, 0) + self._values.count(value)
                spelling[spelt] = value
        bearers: defaultdict[str, list[str]] = defaultdict(list)
        given: defaultdict[str, list[str]] = defaultdict(list)
        for spelt in counts:
            for surname in surnames(spelt):
                bearers[surname].append(spelt)
            given[spelt.partition(" ")[0]].append(spelt)

        def total(people: list[str]) -> int:
            return sum(map(counts.__getitem__, people))

        known = {}
        for surname, people in bearers.items():
            if len(surname) > 3 and (items := total(people)) >= KNOWN_ITEMS:
                best, *others = sorted(people, key=counts.__getitem__, reverse=True)
                if counts[best] >= max(KNOWN_ITEMS, LEAD * total(others[:1]), items / 3):
                    known[surname] = spelling[best]
        for name, people in given.items():
            if len(name) > 4 and name not in bearers and name not in self._ordinary:
                best = max(people, key=counts.__getitem__)
                if counts[best] >= max(FAMOUS_ITEMS, KNOWN_SHARE * total(people)):
                    known[name] = spelling[best]
        return known, {s for s in known if 0 < total(bearers[s]) < total(given[s])}


def adjoins(words: list[re.Match[str]], n: int) -> bool:
    """Whether only a space or a joiner parts `words[n]` from a next word."""
    gap = words[n].string[words[n].end() : words[n + 1].start()] if n + 1 < len(words) else ""
    return gap in (" ", "-", "'", "’")


def _marked_as_a_name(words: list[re.Match[str]], n: int) -> bool:
    """As an ordinary word must be: "anything by King"."""
    before = words[n - 1][0] if n else ""
    runs_on = adjoins(words, n) and words[n + 1][0].istitle()
    return (
        before in ("by", "with", "starring", "any", "some")
        and words[n][0].istitle()
        and not runs_on
    )


def _stands_as_a_name(words: list[re.Match[str]], n: int) -> bool:
    """Not as part of another person's name, nor as a word that only looks like one."""
    before = words[n - 1][0] if n else ""
    if before.casefold() in BEFORE_A_VALUE | _BEFORE_A_NAME or (not n and len(words) <= FEW_WORDS):
        return True
    text, end = words[n].string, words[n].end()
    marked = text.startswith(("'s ", "’s "), end) or bool(_AFTER_A_NAME.match(text, end))
    return (marked or words[n][0].istitle()) and (before.islower() or before in _OPENERS)
