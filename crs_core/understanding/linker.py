"""Finds a catalogue's items and attribute values in raw text, for training and serving alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from crs_core.data.records import Catalog, Item
from crs_core.understanding.lexicon import Entry, Lexicon
from crs_core.understanding.marks import Place
from crs_core.understanding.usage import Usage
from crs_core.understanding.words import phrase, word_spans

__all__ = ["Linker", "Mention", "Usage"]

_TITLE_AND_YEAR = re.compile(r"(.*\S)[\s,]*(?:[(\[](-?\d{3,4})[)\]]|\s(\d{4}))\s*", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Mention:
    """`key` is an item's id or a case-folded value. An item's span includes its "(year)"."""

    kind: Literal["item", "value"]
    key: str
    start: int | None
    end: int | None


@dataclass(slots=True)
class _Claim:
    """A possible mention. Where two overlap, the one with the higher rank stands."""

    rank: tuple[bool, int]
    start: int
    end: int
    kind: Literal["item", "value"]
    key: str


class Linker:
    def __init__(self, catalog: Catalog, usage: Usage) -> None:
        self.catalog = catalog
        self._usage = usage
        self._lexicon = Lexicon(catalog)

    def link(self, text: str, items: Sequence[str] | None = None) -> list[Mention]:
        """The mentions in `text`, in order.

        With `items`, those are the only items linked. One whose title isn't in the text comes
        last, without offsets. Ids that the catalogue lacks are left out.
        """
        found = self._lexicon.find(text)
        if items is not None:
            found = [
                (first, entry)
                for first, entry in found
                if entry.value or (items and any(item.id in items for item in entry.items))
            ]
        spans = word_spans(text) if found else []
        claims: list[_Claim] = []
        for first, entry in found:
            place = Place(text, spans, first, first + entry.words - 1)
            if place.splits_a_word():
                continue
            if items is None:
                listed = bool(claims) and text[claims[-1].end : place.start].strip() == ","
                claim = self._item(place, entry, listed)
            else:
                claim = self._given(place, entry, items)
            if claim := claim or self._value(place, entry):
                claims.append(claim)
        mentions = [Mention(c.kind, c.key, c.start, c.end) for c in _settle(claims, len(text))]
        if items:
            placed = {mention.key for mention in mentions if mention.kind == "item"}
            absent = (i for i in dict.fromkeys(items) if i not in placed and i in self.catalog)
            mentions += [Mention("item", item, None, None) for item in absent]
        return mentions

    def resolve(self, name: str) -> str | None:
        """The id for a text that is wholly a title, with or without a year."""
        readings: list[tuple[str, int | None]] = [(name, None)]
        if dated := _TITLE_AND_YEAR.fullmatch(name):
            readings.append((dated[1], int(dated[2] or dated[3])))
        for title, year in readings:
            entry = self._lexicon.entries.get(phrase(title))
            if entry and (candidates := _of_year(entry.items, year)):
                return self._likeliest(candidates, title).id
        return None

    def _given(self, place: Place, entry: Entry, items: Sequence[str]) -> _Claim | None:
        candidates = [item for item in entry.items if item.id in items]
        if not candidates:
            return None
        item = candidates[0]
        if len(candidates) > 1:
            year = max(place.extent(other.title)[2] or 0 for other in candidates) or None
            written = place.text[place.start : place.end]
            exact = [other for other in candidates if other.year == year]
            item = self._likeliest(exact or _of_year(candidates, year) or candidates, written)
        start, end, _ = place.extent(item.title)
        return _Claim((True, end - start), start, end, "item", item.id)

    def _item(self, place: Place, entry: Entry, listed: bool) -> _Claim | None:
        if not entry.items:
            return None
        title = max((item.title for item in entry.items), key=len)
        year = place.extent(title)[2]
        if year is None:
            if place.runs_over_sentences(title):
                return None
            if not place.quoted() and (
                entry.category or not self._meant(place, entry, title, listed)
            ):
                return None
        candidates = _of_year(entry.items, year)
        if year is None and len(candidates) > 1:
            candidates = _of_year(candidates, place.loose_year()) or candidates
        if not candidates:
            return None
        item = self._likeliest(candidates, place.text[place.start : place.end])
        start, end, _ = place.extent(item.title if year is None else title)
        return _Claim((False, end - start), start, end, "item", item.id)

    def _value(self, place: Place, entry: Entry) -> _Claim | None:
        if entry.value is None or place.runs_over_sentences(entry.value):
            return None
        if entry.category:
            meant = entry.value not in self._usage.overused or place.title_case(entry.value)
        else:
            # A name of several words is hardly ever ordinary, however it is typed.
            meant = entry.words > 1 or self._meant(place, entry, entry.value, listed=False)
        if not (meant or place.quoted()):
            return None
        start, end = place.start, place.end
        return _Claim((False, end - start), start, end, "value", entry.value)

    def _meant(self, place: Place, entry: Entry, name: str, listed: bool) -> bool:
        if not self._usage.ordinary(entry.phrase):
            return True
        if not place.title_case(name):
            return False
        if listed or entry.words > 1 or not self._usage.everyday(entry.phrase):
            return True
        # "Thank You" and "Well, You know" are habits of typing.
        return place.gap(place.first) == " " and place.word(place.first - 1).islower()

    def _likeliest(self, candidates: list[Item], written: str) -> Item:
        """The most popular, and among equals the one spelt as written, then the first."""
        popularity = self._usage.popularity
        return max(candidates, key=lambda item: (popularity.get(item.id, 0), item.title == written))


def _of_year(items: list[Item], year: int | None) -> list[Item]:
    """Sources often disagree by one year. Any further off is another work of the same name."""
    if year is None:
        return items
    for allowed in ((year,), (year - 1, year + 1), (None,)):
        if matching := [item for item in items if item.year in allowed]:
            return matching
    return []


def _settle(claims: list[_Claim], length: int) -> list[_Claim]:
    if len(claims) < 2:
        return claims
    taken = bytearray(length)
    standing = []
    for claim in sorted(claims, key=lambda claim: claim.rank, reverse=True):
        if taken.find(1, claim.start, claim.end) < 0:
            taken[claim.start : claim.end] = b"\1" * (claim.end - claim.start)
            standing.append(claim)
    return sorted(standing, key=lambda claim: claim.start)
