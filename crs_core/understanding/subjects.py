"""The items, values and ranges that one message names, whatever it says of them. English only."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from crs_core.understanding.bounds import Bounds
from crs_core.understanding.clauses import Slot
from crs_core.understanding.cues import BEFORE
from crs_core.understanding.descriptions import Description, Meaning, descriptions
from crs_core.understanding.flags import ANSWERS
from crs_core.understanding.linker import Mention
from crs_core.understanding.memory import by_message
from crs_core.understanding.overlaps import without_overlaps
from crs_core.understanding.ranges import Ranges
from crs_core.understanding.wishes import Guess
from crs_core.understanding.wordings import Wordings
from crs_core.understanding.words import Span

# After these a title that is also a surname or a year is not the title.
_NO_TITLE = re.compile(
    r"\b(?:an?|any|some|by|from|with|starring|year|(?:out|made) in) $", re.IGNORECASE
)
_ALONE = re.compile(r"\s*(?:(?:how|what) about |maybe )?", re.IGNORECASE)


class Subject(NamedTuple):
    start: int
    end: int
    what: str | Bounds | None
    """A value or a range. None stands for an item."""
    guess: Guess | None = None

    @property
    def slot(self) -> Slot:
        return Slot(self.start, self.end, self.what is None)


class Subjects:
    def __init__(self, wordings: Wordings, ranges: Ranges) -> None:
        self._wordings, self._ranges = wordings, ranges
        self._remembered = by_message(self._read)

    def __call__(
        self, text: str, found: list[Mention], meanings: Mapping[str, Meaning]
    ) -> list[Subject]:
        """In order. Of descriptions that overlap, the one with the strongest meaning counts."""
        named, unread = self._remembered(text, found)
        meant = [(each, meaning) for each in unread if (meaning := meanings.get(each.words(text)))]
        if not meant:
            return named
        meant.sort(key=lambda pair: -pair[1].strength)
        guesses = (
            _guessed(each, meaning) for each, meaning in meant if meaning.value not in ANSWERS
        )
        return without_overlaps([*named, *guesses], len(text))

    def unread(self, text: str, found: list[Mention]) -> list[str]:
        """The descriptions that are no value or range in any of its wordings."""
        return [each.words(text) for each in self._remembered(text, found)[1]]

    def _read(self, text: str, found: list[Mention]) -> tuple[list[Subject], list[Description]]:
        described, named = list(descriptions(text, found)), self._named(text, found)
        taken = {n for each in named for n in range(each.start, each.end)} if described else set()
        return named, [each for each in described if taken.isdisjoint(range(each.start, each.end))]

    def _named(self, text: str, found: list[Mention]) -> list[Subject]:
        placed = [(m.start, m.end, m) for m in found if m.start is not None and m.end is not None]
        ranges, loose = list(self._ranges.find(text)), list(self._wordings.find(text))
        if not (placed or ranges or loose):
            return []
        values = [(start, end, m.key) for start, end, m in placed if m.kind == "value"]
        idioms = self._wordings.idioms(text) if values else ()
        values = [value for value in values if value[1] not in idioms]
        spans = [(start, end) for start, end, m in placed if m.kind == "item"]
        titles = _true_titles(text, spans, [other[:2] for other in (*ranges, *loose)])
        ends = {end for _, end in titles}
        candidates = [
            *(Subject(start, end, None) for start, end in titles),
            *(Subject(*r) for r in ranges if not _dates_a_title(text, r[0], ends)),
            *(Subject(*v) for v in sorted(values + loose, key=lambda value: value[0] - value[1])),
        ]
        return without_overlaps((s for s in candidates if s.what not in ANSWERS), len(text))


def _guessed(description: Description, meaning: Meaning) -> Subject:
    guess: Guess = "corner" if not meaning.same else "topic" if description.topic else "name"
    return Subject(description.start, description.end, meaning.value, guess)


def _true_titles(text: str, titles: list[Span], others: list[Span]) -> list[Span]:
    """Without those that are part of a name, a range or a cue, as in "2010 and up"."""
    if not titles:
        return []
    cues = [cue.span() for cue in BEFORE.finditer(text)]
    around = {n: span for span in sorted(cues + others, key=_length) for n in range(*span)}

    def stands(title: Span) -> bool:
        if (other := around.get(title[0])) is None or other[1] < title[1]:
            return True
        # Alone, a word is more often the person than a title that is their name.
        alone = _ALONE.fullmatch(text, 0, title[0]) and not text[title[1] :].strip(" .!?")
        if alone and text[title[0]].isalpha():
            return False
        return other == title and not _NO_TITLE.search(text[max(title[0] - 8, 0) : title[0]])

    return list(filter(stands, titles))


def _length(span: Span) -> int:
    return span[1] - span[0]


def _dates_a_title(text: str, start: int, title_ends: set[int]) -> bool:
    gaps = (" ", " (", ", ", " from ", " in ", " from the ")
    return any(start - len(gap) in title_ends and text.endswith(gap, 0, start) for gap in gaps)
