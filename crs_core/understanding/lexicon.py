"""Every way of spelling a catalogue's titles and attribute values, and where a text has them."""

import gc
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from crs_core.data.records import Catalog, Item
from crs_core.understanding.attributes import holds_categories
from crs_core.understanding.spellings import Form, plural, spellings, variants
from crs_core.understanding.typos import Typos

# A variant that more items share than a long series has points to none of them.
_MOST_NAMESAKES = 16
_MOST_TYPOS = 2
_SHORTEST_MISTYPED_WORD = 5


@dataclass(slots=True)
class Entry:
    """What one spelling can mean. A category is a value that is meant in lower case too.

    `items` have it as their title. `alluded` have it as a variant of theirs, in the given `form`.
    `holders` is the number of items that have the `value`.
    """

    phrase: str
    items: Sequence[Item] = ()
    alluded: Sequence[Item] = ()
    form: Form | None = None
    value: str | None = None
    category: bool = False
    holders: int = 0

    @property
    def in_full(self) -> bool:
        return bool(self.items or self.value)

    @property
    def may_be_item(self) -> bool:
        """A variant gives way to a value: a person isn't short for a show named after them."""
        return bool(self.items or (self.alluded and not self.value))


class Match(NamedTuple):
    """An entry on the words `first` to `last`, both included."""

    first: int
    last: int
    entry: Entry
    typos: int


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Entries hold no cycles, yet the collector would go over them again and again as they grow."""
    running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if running:
            gc.enable()


class Lexicon:
    """A trie of words, flattened: every beginning of an entry is a key too, if only to None."""

    @_collector_paused()
    def __init__(self, catalog: Catalog) -> None:
        self._entries: dict[str, Entry | None] = {}
        words: dict[str, None] = {}
        for item in catalog.items:
            spelt = spellings(item.title)
            for spelling in spelt:
                entry = self._entry(spelling)
                entry.items = _with(entry.items, item)
                words |= dict.fromkeys(spelling.split())
            for spelling, form in variants(item.title, spelt).items():
                self._add_variant(spelling, form, item)
        for shared in self._entries.values():
            if shared and len(shared.alluded) > _MOST_NAMESAKES:
                shared.alluded = ()
        values = _values(catalog)
        for value, kind in values.items():
            for spelling in spellings(value):
                self._add_value(spelling, value, *kind)
        # Plurals come last, so that they never displace a value that is spelt that way.
        for value, (category, holders) in values.items():
            for spelling in spellings(value) if category else ():
                self._add_value(plural(spelling), value, category, holders)
        self.title_words = words.keys()
        self._typos = Typos(words)

    def __contains__(self, spelling: str) -> bool:
        """Whether it is an entry or begins one."""
        return spelling in self._entries

    def __getitem__(self, spelling: str) -> Entry:
        if entry := self._entries[spelling]:
            return entry
        raise KeyError(spelling)

    def get(self, spelling: str) -> Entry | None:
        return self._entries.get(spelling)

    def find(self, words: Sequence[str]) -> list[Match]:
        """Every entry among folded words, overlapping or not, in the order of their ends."""
        entries, near = self._entries, self._typos.near
        found: list[Match] = []
        # Each is a key so far, with the space after it, its first word's place and its typos.
        begun: list[tuple[str, int, int]] = []
        earlier: list[tuple[str, int, int]] = []
        for last, word in enumerate(words):
            mended = near(word)
            begun.append(("", last, 0))
            if last and words[last - 1] + word in self.title_words:
                # A word typed as two: "money ball", "poet's".
                joined = [(s + words[last - 1], n, 1) for s, n, typos in earlier if not typos]
                earlier, begun = begun, begun + joined
            else:
                earlier = begun
            going_on = []
            for start, first, typos in begun:
                if (spelling := start + word) in entries:
                    going_on.append((spelling, first, typos))
                if mended and typos < _MOST_TYPOS:
                    for other in mended:
                        if (spelling := start + other) in entries:
                            going_on.append((spelling, first, typos + 1))
            begun = []
            for spelling, first, typos in going_on:
                begun.append((spelling + " ", first, typos))
                entry = entries[spelling]
                if entry and (
                    (entry.items or entry.alluded or entry.value)
                    if not typos
                    else self._may_be_mistyped(entry, word, first == last)
                ):
                    found.append(Match(first, last, entry, typos))
        return found

    def _may_be_mistyped(self, entry: Entry, last_word: str, alone: bool) -> bool:
        """One word has no others to vouch for it, so it must be long and in no title itself."""
        return bool(entry.items or entry.alluded) and not (
            alone and (len(last_word) < _SHORTEST_MISTYPED_WORD or last_word in self.title_words)
        )

    def _entry(self, spelling: str) -> Entry:
        if entry := self._entries.get(spelling):
            return entry
        entry = self._entries[spelling] = Entry(spelling)
        while (spelling := spelling.rpartition(" ")[0]) and spelling not in self._entries:
            self._entries[spelling] = None
        return entry

    def _add_variant(self, spelling: str, form: Form, item: Item) -> None:
        entry = self._entry(spelling)
        if entry.form is None or form < entry.form:
            entry.alluded, entry.form = (item,), form
        elif form == entry.form and len(entry.alluded) <= _MOST_NAMESAKES:
            entry.alluded = (*entry.alluded, item)

    def _add_value(self, spelling: str, value: str, category: bool, holders: int) -> None:
        entry = self._entry(spelling)
        if entry.value is None:
            entry.value, entry.category, entry.holders = value, category, holders


def _with(items: Sequence[Item], item: Item) -> list[Item]:
    """Most entries have no items, and share one empty tuple until they do."""
    if not isinstance(items, list):
        return [item]
    items.append(item)
    return items


def _values(catalog: Catalog) -> dict[str, tuple[bool, int]]:
    """Each case-folded value, whether it is a category, and how many items have it."""
    values: dict[str, tuple[bool, int]] = {}
    for attribute in catalog.attributes:
        categories = holds_categories(catalog, attribute)
        held = Counter(v.casefold() for item in catalog.items for v in item.attributes[attribute])
        for value, count in held.items():
            # "12" or "M" in a sentence is seldom the size.
            wordlike = len(value) > 2 and not value[0].isdigit()
            category, holders = values.get(value, (False, 0))
            values[value] = category or (categories and wordlike), max(holders, count)
    return values
