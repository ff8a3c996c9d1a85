"""Chooses the matches that name items, in a text that nobody has labelled."""

import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from crs_core.data.records import Catalog, Item
from crs_core.understanding.lexicon import Lexicon, Match
from crs_core.understanding.marks import Place
from crs_core.understanding.namesakes import choose
from crs_core.understanding.odds import Odds, Record, Scene
from crs_core.understanding.spellings import instalment
from crs_core.understanding.usage import Usage
from crs_core.understanding.words import Span

# In log-odds, as in `odds`.
_DATED = 8.0
_BARE_YEAR = 4.0
_LOOSE_YEAR = 2.0
_LISTED = 3.0
_LISTED_RUNNING_ON = 1.5
_CAPITALS_ELSEWHERE = -1.5
_SURE = 2.0
# No cue lifts a match from here, nor a neighbour in a list.
_HOPELESS = -3.0

_RUNS_ON = re.compile(r"[ '’](?!and |or )[^\W\d]")
_OPENS = re.compile(r"^|(?<=\n)|(?<=[.!?] )")
_URL = re.compile(r"(?:https?://|www\.)[^\s)\]]+")
_BETWEEN_LISTED = re.compile(
    r"[\"”*_!?.]*+(?: *+[,;/\n][\s*•\"“_,-]*+(?:(?:and|or|&) )?| (?:and|or|&) )"
    r"[\"“*_]*+(?:[Tt]he )?"
)
_FIRST_INSTALMENT = re.compile(r"(?: (?:parts?|vols?\.?|volumes?))? 1\b", re.IGNORECASE)
_NEXT_INSTALMENT = re.compile(r"(?:,? (?:and|or|&) |, ?)(\d|[IVX]{2,4})\b(?![.,:/]\d)")


@dataclass(slots=True)
class Guess:
    start: int
    end: int
    item: Item
    odds: float
    match: Match
    place: Place

    @property
    def lower_case(self) -> bool:
        return self.place.written.islower()


class Guesser:
    def __init__(self, catalog: Catalog, usage: Usage, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._usage = usage
        self._odds = Odds(catalog, usage, lexicon)

    def guess(
        self, text: str, words: list[str], spans: list[Span], matches: Sequence[Match]
    ) -> list[Guess]:
        """The matches that are meant. They may overlap."""
        titles = list(self._hopeful(text, words, spans, matches))
        if not titles:
            return []
        known = [match for match in matches if match.entry.value]
        known += [
            m for m, _ in titles if m.entry.items and not self._usage.ordinary(m.entry.phrase)
        ]
        names = {n for first, last, _, typos in known if not typos for n in range(first, last + 1)}
        scene = Scene(words, names, no_capitals=text.islower())
        guesses: list[Guess] = []
        sure = (-1, -1)
        for match, record in sorted(titles, key=lambda title: (title[0].first, -title[0].last)):
            # What lies within a sure title can't stand against it.
            if match.last <= sure[1] and match[:2] != sure:
                continue
            place = Place(text, spans, match.first, match.last)
            odds = self._odds.of(match, record, place, scene)
            if (
                (odds > _HOPELESS or (match.entry.items and place.may_be_dated()))
                and not place.splits_a_word()
                and (found := self._dated(match, place, odds))
            ):
                guesses.append(found)
                if found.odds > _SURE:
                    sure = match[:2]
        if len(guesses) > 1:
            _weigh_together(guesses, text)
        meant = [found for found in guesses if found.odds > 0]
        return meant + [sequel for found in meant for sequel in self._sequels(found, text)]

    def _hopeful(
        self, text: str, words: list[str], spans: list[Span], matches: Sequence[Match]
    ) -> Iterator[tuple[Match, Record]]:
        """Most matches are common words in the run of a sentence, which nothing could save."""
        urls = [edge for url in _URL.finditer(text) for edge in url.span()]
        for match in matches:
            first, last, entry, _ = match
            if not (entry.may_be_item and (record := self._odds.record(match, words))):
                continue
            start, end = spans[first][0], spans[last][1]
            if record["lower"] < _HOPELESS and _RUNS_ON.match(text, end):
                written = text[start:end]
                if written.islower():
                    if record["lower"] + self._odds.cued(match, words) < _HOPELESS:
                        continue
                elif written == "I" or (
                    first == last and record["unclear"] < _HOPELESS and _OPENS.match(text, start)
                ):
                    continue
            if bisect(urls, start) % 2 == 0:
                yield match, record

    def _dated(self, match: Match, place: Place, odds: float) -> Guess | None:
        """The item that fits the year, if there is one, and the odds with it."""
        entry = match.entry
        title = max([item.title for item in entry.items or entry.alluded], key=len)
        year, loose_year = place.extent(title)[2], place.nearby_year()
        if year is None and (
            place.runs_over_sentences(title)
            or (self._usage.value_first(entry) and not place.quoted())
        ):
            return None
        item = choose(entry, self._usage.popularity, place.written, year, loose_year)
        if item is None:
            return None
        if year is None:
            if loose_year is not None and loose_year == item.year:
                odds += _BARE_YEAR if place.loose_year() else _LOOSE_YEAR
        elif item.year is None and place.tied_capital(()) is not None:
            # The year may well be the longer name's.
            return None
        elif entry.items and not match.typos:
            odds = max(odds, 0) + _DATED
        elif item.year is not None:
            odds += _DATED if item.year == year else _LOOSE_YEAR
        start, end, _ = place.extent(item.title if year is None else title)
        return Guess(start, end, item, odds, match, place)

    def _sequels(self, found: Guess, text: str) -> Iterator[Guess]:
        """The later numbers of "Rocky 1, 2 and 3"."""
        series, _, number = found.match.entry.phrase.rpartition(" ")
        end = found.end
        if first := _FIRST_INSTALMENT.match(text, end):
            series, end = found.match.entry.phrase, first.end()
        elif not instalment(number):
            return
        while listed := _NEXT_INSTALMENT.match(text, end):
            entry = self._lexicon.get(f"{series} {instalment(listed[1].lower())}")
            item = entry and choose(entry, self._usage.popularity, "", None)
            if not item:
                return
            end = listed.end()
            yield Guess(listed.start(1), end, item, found.odds, found.match, found.place)


def _weigh_together(guesses: list[Guess], text: str) -> None:
    """A title shows how its writer types titles, and vouches for its neighbours in a list."""
    guesses.sort(key=lambda found: (found.start, -found.end))
    outer: list[Guess] = []
    for found in guesses:
        if not outer or found.start >= outer[-1].end:
            outer.append(found)
        elif outer[-1].odds < min(0, found.odds):
            outer[-1] = found
    sure = [found for found in outer if found.odds > _SURE]
    if sure and not any(found.lower_case for found in sure):
        for found in guesses:
            found.odds += _CAPITALS_ELSEWHERE * found.lower_case
    pairs = [
        (left, right)
        for left, right in pairwise(outer)
        if _BETWEEN_LISTED.fullmatch(text, left.end, right.start)
    ]
    for known, doubted in (*pairs, *((right, left) for left, right in reversed(pairs))):
        if known.odds > 0 >= doubted.odds:
            if doubted.place.closes(doubted.match.last):
                doubted.odds += _LISTED
            elif "\n" not in doubted.place.gap(doubted.match.first):
                doubted.odds += _LISTED_RUNNING_ON
