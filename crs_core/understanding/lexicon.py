"""Every way of spelling a catalogue's titles and attribute values, and where a text has them."""

import re
from collections import Counter
from dataclasses import dataclass, field

import ahocorasick

from crs_core.data.records import Catalog, Item
from crs_core.understanding.words import phrase

_APOSTROPHE = re.compile("['’]")
_JOINER = re.compile(r"(?<=\w)['’.·-](?=\w)")
_PUNCTUATED = re.compile("['’.·&-]")
_ITEMS_PER_CATEGORY = 10


@dataclass(slots=True)
class Entry:
    """What one spelling can mean. A category is a value that is meant in lower case too."""

    phrase: str
    words: int
    items: list[Item] = field(default_factory=list)
    value: str | None = None
    category: bool = False


class Lexicon:
    def __init__(self, catalog: Catalog) -> None:
        self.entries: dict[str, Entry] = {}
        for item in catalog.items:
            for spelling in _spellings(item.title):
                self._entry(spelling).items.append(item)
        values = _values(catalog)
        for value, category in values.items():
            for spelling in _spellings(value):
                self._add_value(spelling, value, category)
        # Plurals come last, so that they never displace a value that is spelt that way.
        for value in (value for value, category in values.items() if category):
            for spelling in _spellings(value):
                self._add_value(_plural(spelling), value, category=True)
        self._automaton = ahocorasick.Automaton()
        for spelling, entry in self.entries.items():
            self._automaton.add_word(f" {spelling} ", entry)
        self._automaton.make_automaton()

    def find(self, text: str) -> list[tuple[int, Entry]]:
        """Every entry in `text`, overlapping or not, with the number of its first word."""
        if not self.entries:
            return []
        padded = f" {phrase(text)} "
        found = []
        counted = words = 0
        for end, entry in self._automaton.iter(padded):
            words += padded.count(" ", counted, end)
            counted = end
            found.append((words - entry.words, entry))
        return found

    def _entry(self, spelling: str) -> Entry:
        if spelling not in self.entries:
            self.entries[spelling] = Entry(spelling, spelling.count(" ") + 1)
        return self.entries[spelling]

    def _add_value(self, spelling: str, value: str, category: bool) -> None:
        entry = self._entry(spelling)
        if entry.value is None:
            entry.value, entry.category = value, category


def _spellings(name: str) -> list[str]:
    """People leave out apostrophes, hyphens, dots and ampersands."""
    forms = [name]
    if _PUNCTUATED.search(name):
        forms += [_APOSTROPHE.sub("", name), _JOINER.sub("", name), name.replace("&", " ")]
    return [spelling for spelling in dict.fromkeys(map(phrase, forms)) if spelling]


def _plural(spelling: str) -> str:
    if re.search("[^aeiou]y$", spelling):
        return spelling[:-1] + "ies"
    return spelling + ("es" if spelling.endswith(("s", "x", "ch", "sh")) else "s")


def _values(catalog: Catalog) -> dict[str, bool]:
    """Each case-folded value, and whether it is a category rather than a name.

    Names are capitalised, have several words and belong to few items. That is judged for the
    attribute as a whole, so that a person who goes by one word is still a name.
    """
    values: dict[str, bool] = {}
    for attribute in catalog.attributes:
        uses = Counter(value for item in catalog.items for value in item.attributes[attribute])
        short = sum(count for value, count in uses.items() if " " not in value or value.islower())
        category = 2 * short > uses.total() or uses.total() >= _ITEMS_PER_CATEGORY * len(uses)
        for value in map(str.casefold, uses):
            # "12" or "M" in a sentence is seldom the size.
            wordlike = len(value) > 2 and not value[0].isdigit()
            values[value] = values.get(value, False) or (category and wordlike)
    return values
