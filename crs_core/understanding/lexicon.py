"""Every way of spelling a catalogue's titles and attribute values, and where a text has them."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crs_core.data.records import Catalog, Item
from crs_core.garbage import collector_paused
from crs_core.understanding.attributes import worded_values
from crs_core.understanding.flags import ANSWERS
from crs_core.understanding.memory import by_word
from crs_core.understanding.spellings import Form, plural, spellings, variants
from crs_core.understanding.typos import Typos

# A variant that more items share than a long series has points to none of them.
_MOST_NAMESAKES = 16
_MOST_TYPOS = 2
_SHORTEST_MISTYPED_WORD = 5


@dataclass(slots=True, eq=False)
class Entry:
    """What one spelling can mean. A category is a value that is meant in lower case too.

    `items` have it as their title. `alluded` have it as a variant of theirs, in the given `form`.
    `holders` is the number of items that have the `value`. `longer` has the spellings that go on
    from this one, by their next word.
    """

    phrase: str
    items: Sequence[Item] = ()
    alluded: Sequence[Item] = ()
    form: Form | None = None
    value: str | None = None
    category: bool = False
    holders: int = 0
    longer: "dict[str, Entry] | None" = None

    @property
    def means_something(self) -> bool:
        """Otherwise it only begins other spellings."""
        return bool(self.items or self.alluded or self.value)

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


# What may follow a spelling so far, its first word's place and its typos.
_Begun = tuple[dict[str, Entry], int, int]


class _Word(NamedTuple):
    """A typed word's `readings` are itself and then what it may be a slip for, with their typos.

    `alone` has the entries that it is by itself, and `opens` what may follow it, of which
    `followers` has the next words.
    """

    readings: dict[str, int]
    alone: list[tuple[Entry, int]]
    opens: list[tuple[dict[str, Entry], int]]
    followers: frozenset[str]


_NO_WORD = _Word({}, [], [], frozenset())


class Lexicon:
    """A trie of words: every beginning of an entry is an entry too, if with no meaning."""

    @collector_paused()
    def __init__(self, catalog: Catalog) -> None:
        self._entries: dict[str, Entry] = {}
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
            if len(shared.alluded) > _MOST_NAMESAKES:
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
        self._word = by_word(self._read)

    def __contains__(self, spelling: str) -> bool:
        """Whether it is an entry or begins one."""
        return spelling in self._entries

    def __getitem__(self, spelling: str) -> Entry:
        return self._entries[spelling]

    def get(self, spelling: str) -> Entry | None:
        entry = self._entries.get(spelling)
        return entry if entry and entry.means_something else None

    def find(self, words: Sequence[str]) -> list[Match]:
        """Every entry among folded words, overlapping or not, in the order of their ends."""
        found: list[Match] = []
        # Spellings of several words that reach the previous word, and those that reach the one
        # before it. What single words begin is in `previous` and `penultimate`.
        begun: list[_Begun] = []
        earlier: list[_Begun] = []
        previous = penultimate = _NO_WORD
        for last, word in enumerate(words):
            current = self._word(word)
            readings = current.readings
            going_on: list[_Begun] = []
            if not previous.followers.isdisjoint(readings):
                opened = [(longer, last - 1, typos) for longer, typos in previous.opens]
                self._go_on(begun + opened, readings, word, last, found, going_on)
            elif begun:
                self._go_on(begun, readings, word, last, found, going_on)
            for entry, typos in current.alone:
                found.append(Match(last, last, entry, typos))
            if last and words[last - 1] + word in self.title_words:
                # A word typed as two: "money ball", "poet's".
                joined = {words[last - 1] + other: slip for other, slip in readings.items()}
                before = [(longer, first, 1) for longer, first, typos in earlier if not typos]
                before += [(longer, last - 2, 1) for longer, n in penultimate.opens if not n]
                before.append((self._entries, last - 1, 1))
                self._go_on(before, joined, word, last, found, going_on)
            earlier, begun, penultimate, previous = begun, going_on, previous, current
        return found

    def _go_on(
        self,
        begun: list[_Begun],
        readings: dict[str, int],
        word: str,
        last: int,
        found: list[Match],
        going_on: list[_Begun],
    ) -> None:
        """Adds the matches that end at a word, and the spellings that go on after it."""
        missing = readings.keys().isdisjoint
        for longer, first, earlier in begun:
            if missing(longer.keys()):
                continue
            for reading, slip in readings.items():
                if (entry := longer.get(reading)) and (typos := earlier + slip) <= _MOST_TYPOS:
                    if self._stands(entry, typos, word, alone=False):
                        found.append(Match(first, last, entry, typos))
                    if entry.longer:
                        going_on.append((entry.longer, first, typos))

    def _read(self, word: str) -> _Word:
        readings = {word: 0} | dict.fromkeys(self._typos.near(word), 1)
        entries = [(self._entries[w], slip) for w, slip in readings.items() if w in self._entries]
        opens = [(entry.longer, slip) for entry, slip in entries if entry.longer]
        return _Word(
            readings,
            [(entry, n) for entry, n in entries if self._stands(entry, n, word, alone=True)],
            opens,
            frozenset().union(*(longer for longer, _ in opens)) if opens else _NO_WORD.followers,
        )

    def _stands(self, entry: Entry, typos: int, last_word: str, alone: bool) -> bool:
        """A slip in one word has no others to vouch for it, so it must be long and in no title."""
        if not typos:
            return entry.means_something
        return bool(entry.items or entry.alluded) and not (
            alone and (len(last_word) < _SHORTEST_MISTYPED_WORD or last_word in self.title_words)
        )

    def _entry(self, spelling: str) -> Entry:
        if entry := self._entries.get(spelling):
            return entry
        entry = child = self._entries[spelling] = Entry(spelling)
        while " " in child.phrase:
            start, _, word = child.phrase.rpartition(" ")
            known = self._entries.get(start)
            parent = known or self._entries.setdefault(start, Entry(start))
            if parent.longer is None:
                parent.longer = {}
            parent.longer[sys.intern(word)] = child
            if known:
                break
            child = parent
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
    for _, categories, held in worded_values(catalog):
        for value, count in held.items():
            # "12" or "M" in a sentence is seldom the size.
            wordlike = len(value) > 2 and not value[0].isdigit()
            category, holders = values.get(value, (False, 0))
            values[value] = category or (categories and wordlike), max(holders, count)
    return {value: kind for value, kind in values.items() if value not in ANSWERS}
