"""Finds a catalogue's items and attribute values in raw text, for training and serving alike."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from crs_core.data.records import Catalog
from crs_core.garbage import collector_paused
from crs_core.understanding.guessing import Guesser
from crs_core.understanding.lexicon import Entry, Lexicon, Match
from crs_core.understanding.marks import Place
from crs_core.understanding.namesakes import likeliest, of_year
from crs_core.understanding.overlaps import without_overlaps
from crs_core.understanding.usage import Usage
from crs_core.understanding.words import Span, phrase, word_spans

__all__ = ["Linker", "Mention", "Usage"]

_TITLE_AND_YEAR = re.compile(r"(.*\S)[\s,]*(?:[(\[](-?\d{3,4})[)\]]|\s(\d{4}))\s*", re.DOTALL)


@dataclass(frozen=True)
class Mention:
    """`key` is an item's id or a case-folded value. An item's span includes its "(year)"."""

    kind: Literal["item", "value"]
    key: str
    start: int | None
    end: int | None


@dataclass(slots=True)
class _Claim:
    """A possible mention. Where two overlap, the one with the higher rank stands."""

    start: int
    end: int
    kind: Literal["item", "value"]
    key: str
    typos: int = 0
    odds: float = 0
    given: bool = False

    @property
    def rank(self) -> tuple[bool, int, int, float]:
        return self.given, self.end - self.start, -self.typos, self.odds


class Linker:
    """`lexicon` saves making the catalogue's again, for a caller that has it."""

    @collector_paused()
    def __init__(self, catalog: Catalog, usage: Usage, lexicon: Lexicon | None = None) -> None:
        self.catalog = catalog
        self._usage = usage
        self._lexicon = lexicon or Lexicon(catalog)
        self._guesser = Guesser(catalog, usage, self._lexicon)

    def link(self, text: str, items: Sequence[str] | None = None) -> list[Mention]:
        """The mentions in `text`, in order.

        With `items`, those are the only items linked. One whose title isn't in the text comes
        last, without offsets. Ids that the catalogue lacks are left out.
        """
        words, spans, matches = self._find(text)
        places = _in_full(text, spans, (m for m in matches if items or m.entry.value))
        claims = [claim for place, entry in places if (claim := self._value(place, entry))]
        if items is None:
            claims += self._guessed(text, words, spans, matches)
        elif items:
            claims += [c for place, entry in places if (c := self._given(place, entry, items))]
            if unplaced := set(items).difference(c.key for c in claims if c.kind == "item"):
                guessed = self._guessed(text, words, spans, matches)
                claims += [claim for claim in guessed if claim.key in unplaced]
        mentions = _settle(claims, len(text))
        if items:
            placed = {mention.key for mention in mentions if mention.kind == "item"}
            absent = (i for i in dict.fromkeys(items) if i not in placed and i in self.catalog)
            mentions += [Mention("item", item, None, None) for item in absent]
        return mentions

    def link_literally(self, text: str) -> list[Mention]:
        """The values, and every title that is spelt in full and is marked or not ordinary.

        This is for checking a reply, where a misspelt title is an error and not a mention, and
        where a doubtful one has to be looked into.
        """
        claims: list[_Claim] = []
        for place, entry in _in_full(text, *self._find(text)[1:]):
            listed = bool(claims) and text[claims[-1].end : place.start].strip() == ","
            if claim := self._literal(place, entry, listed) or self._value(place, entry):
                claims.append(claim)
        return _settle(claims, len(text))

    def resolve(self, name: str) -> str | None:
        """The id for a text that is wholly a title, with or without a year."""
        readings: list[tuple[str, int | None]] = [(name, None)]
        if dated := _TITLE_AND_YEAR.fullmatch(name):
            readings.append((dated[1], int(dated[2] or dated[3])))
        for title, year in readings:
            entry = self._lexicon.get(phrase(title))
            if entry and (candidates := of_year(entry.items, year)):
                return likeliest(candidates, self._usage.popularity, title).id
        return None

    def _find(self, text: str) -> tuple[list[str], list[Span], list[Match]]:
        words = phrase(text).split()
        matches = self._lexicon.find(words)
        return words, word_spans(text) if matches else [], matches

    def _guessed(
        self, text: str, words: list[str], spans: list[Span], matches: list[Match]
    ) -> list[_Claim]:
        return [
            _Claim(found.start, found.end, "item", found.item.id, found.match.typos, found.odds)
            for found in self._guesser.guess(text, words, spans, matches)
        ]

    def _given(self, place: Place, entry: Entry, items: Sequence[str]) -> _Claim | None:
        candidates = [item for item in entry.items if item.id in items]
        if not candidates:
            return None
        item = candidates[0]
        if len(candidates) > 1:
            year = max(place.extent(other.title)[2] or 0 for other in candidates) or None
            exact = [other for other in candidates if other.year == year]
            fitting = exact or of_year(candidates, year) or candidates
            item = likeliest(fitting, self._usage.popularity, place.written)
        start, end, _ = place.extent(item.title)
        return _Claim(start, end, "item", item.id, given=True)

    def _literal(self, place: Place, entry: Entry, listed: bool) -> _Claim | None:
        if not entry.items:
            return None
        title = max((item.title for item in entry.items), key=len)
        year = place.extent(title)[2]
        if year is None:
            if place.runs_over_sentences(title):
                return None
            if not place.quoted() and (
                self._usage.value_first(entry) or not self._meant(place, entry, title, listed)
            ):
                return None
        candidates = of_year(entry.items, year)
        if year is None and len(candidates) > 1:
            candidates = of_year(candidates, place.loose_year()) or candidates
        if not candidates:
            return None
        item = likeliest(candidates, self._usage.popularity, place.written)
        start, end, _ = place.extent(item.title if year is None else title)
        return _Claim(start, end, "item", item.id)

    def _value(self, place: Place, entry: Entry) -> _Claim | None:
        if entry.value is None or place.runs_over_sentences(entry.value):
            return None
        if entry.category:
            meant = entry.value not in self._usage.overused or place.title_case(entry.value)
        else:
            # A name of several words is hardly ever ordinary, however it is typed.
            meant = " " in entry.phrase or self._meant(place, entry, entry.value, listed=False)
        if not (meant or place.quoted()):
            return None
        return _Claim(place.start, place.end, "value", entry.value)

    def _meant(self, place: Place, entry: Entry, name: str, listed: bool) -> bool:
        if not self._usage.ordinary(entry.phrase):
            return True
        if not place.title_case(name):
            return False
        if listed or " " in entry.phrase or not self._usage.everyday(entry.phrase):
            return True
        # "Thank You" and "Well, You know" are habits of typing.
        return place.follows_lower_case()


def _in_full(text: str, spans: list[Span], matches: Iterable[Match]) -> list[tuple[Place, Entry]]:
    """The matches that spell out a title or a value, in whole words."""
    exact = (match for match in matches if match.entry.in_full and not match.typos)
    places = ((Place(text, spans, first, last), entry) for first, last, entry, _ in exact)
    return [(place, entry) for place, entry in places if not place.splits_a_word()]


def _settle(claims: list[_Claim], length: int) -> list[Mention]:
    standing = without_overlaps(sorted(claims, key=lambda claim: claim.rank, reverse=True), length)
    return [Mention(claim.kind, claim.key, claim.start, claim.end) for claim in standing]
