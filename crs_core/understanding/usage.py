"""How a corpus uses the catalogue's phrases: as names, or as ordinary words."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.lexicon import Entry, Lexicon, Match
from crs_core.understanding.marks import Place, clauses
from crs_core.understanding.neighbours import END, USES, Company, Side
from crs_core.understanding.vocabulary import Vocabulary
from crs_core.understanding.words import Span, phrase, word_spans

# Descriptions are edited prose, where lower case is no accident, so each use there counts double.
_DESCRIPTION_WEIGHT = 2
_OVERUSE = 25
# Fewer plain uses than this show nothing about a phrase's company.
_LEAST_COMPANY = 5


@dataclass(frozen=True)
class Usage:
    """Counts alone, so that a bundle carries no chat text.

    `meant` and `plain` count each phrase's uses as a name and as ordinary words. `popularity`
    counts each item's unambiguous mentions. `overused` has the categories that are said far more
    often than their items explain, which are therefore ordinary words. `mistyped`
    counts the plain words that are a slip away from each phrase. `words` counts the chats' lower
    case uses of the catalogue's words, and `before` and `after` those that stand beside a name.
    `plain_before` and `plain_after` count the cues among them beside each phrase's plain uses.
    """

    meant: Mapping[str, int] = field(default_factory=dict)
    plain: Mapping[str, int] = field(default_factory=dict)
    popularity: Mapping[str, int] = field(default_factory=dict)
    overused: Mapping[str, int] = field(default_factory=dict)
    mistyped: Mapping[str, int] = field(default_factory=dict)
    words: Mapping[str, int] = field(default_factory=dict)
    before: Mapping[str, int] = field(default_factory=dict)
    after: Mapping[str, int] = field(default_factory=dict)
    plain_before: Company = field(default_factory=dict)
    plain_after: Company = field(default_factory=dict)

    def ordinary(self, phrase: str) -> bool:
        """Whether the phrase names something only where the writer marks it."""
        meant, plain = self.meant.get(phrase, 0), self.plain.get(phrase, 0)
        if phrase.count(" ") >= 2:
            return plain >= 3 and plain > meant
        if too_short(phrase):
            return meant <= 4 * plain + 10
        # About a tenth of a title's uses are typed in lower case, so twice that is telling.
        return plain >= 2 and 5 * plain > meant

    def everyday(self, phrase: str) -> bool:
        """Whether the phrase is so common that stray capitals outnumber its uses as a name."""
        return self.plain.get(phrase, 0) > 20 * (self.meant.get(phrase, 0) + 1)

    def mentions(self, item: Item) -> int:
        """Unlabelled chats seldom give years, so there the title's count is the better one."""
        return self.popularity.get(item.id) or self.meant.get(phrase(item.title), 0)

    def value_first(self, entry: Entry) -> bool:
        """Whether a title that is also a value means the value, unless it is quoted or dated."""
        popularity = (self.popularity.get(item.id, 0) for item in entry.items)
        return entry.category or (entry.holders > 1 and entry.holders > max(popularity, default=0))

    def save(self, path: Path) -> None:
        counts = {name: dict(counted) for name, counted in vars(self).items()}
        path.write_text(json.dumps(counts, sort_keys=True) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Usage":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def too_short(phrase: str) -> bool:
    """Whether a phrase is too slight to be trusted as a name without evidence."""
    return (len(phrase) <= 3 and phrase.isascii()) or phrase.isdigit()


def learn_usage(catalog: Catalog, messages: Iterable[Message]) -> Usage:
    """Counts from the catalogue's descriptions and `messages`, which must be training text."""
    tally = _Tally(catalog)
    for item in catalog.items:
        tally.add_description(item.description)
    for message in messages:
        tally.add_message(message)
    return tally.usage()


class _Tally:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._lexicon = Lexicon(catalog)
        self._meant, self._plain, self._mistyped = (Counter[str]() for _ in range(3))
        self._popularity, self._categories = Counter[str](), Counter[str]()
        self._words, self._before, self._after = (Counter[str]() for _ in range(3))
        self._plain_before = defaultdict[str, Counter[str]](Counter)
        self._plain_after = defaultdict[str, Counter[str]](Counter)

    def add_description(self, text: str) -> None:
        for match, place in _places(text, phrase(text).split(), word_spans(text), self._lexicon):
            if not (match.entry.category or place.has_capital() or place.caseless()):
                counts = self._mistyped if match.typos else self._plain
                counts[match.entry.phrase] += _DESCRIPTION_WEIGHT

    def add_message(self, message: Message) -> None:
        text, labels = message.content, message.items
        words, spans = phrase(text).split(), word_spans(text)
        self._popularity.update(item for item in labels or () if item in self._catalog)
        self._words.update(w for w, (at, _) in zip(words, spans, strict=True) if text[at].islower())
        self._words[END] += clauses(text)
        for (_, _, entry, typos), place in _places(text, words, spans, self._lexicon):
            if typos:
                if _plain(place, labelled=False):
                    self._mistyped[entry.phrase] += 1
                continue
            name = entry.items[0].title if entry.items else entry.phrase
            year = place.extent(name)[2]
            if labels is None and year:
                self._popularity.update(item.id for item in entry.items if item.year == year)
            if entry.category and entry.value:
                self._categories[entry.value] += 1
            elif (
                year
                or (labels and any(item.id in labels for item in entry.items))
                or place.quoted()
                or place.title_case(name)
            ):
                self._meant[entry.phrase] += 1
                if entry.items:
                    self._add_neighbours(place, words, dated=year is not None)
            elif _plain(place, labelled=labels is not None and entry.may_be_item):
                self._plain[entry.phrase] += 1
                before, after = place.neighbours(words)
                self._plain_before[entry.phrase][before] += 1
                self._plain_after[entry.phrase][after] += 1

    def _add_neighbours(self, place: Place, words: list[str], dated: bool) -> None:
        before, after = place.neighbours(words, dated)
        if before and place.word(place.first - 1).islower():
            self._before[before] += 1
        if after == END or (after and place.word(place.last + 1 + dated).islower()):
            self._after[after] += 1

    def usage(self) -> Usage:
        # A word that only the chats have may be a customer's name.
        vocabulary, title_words = Vocabulary(self._catalog, {}), self._lexicon.title_words
        words, before, after = (
            {w: n for w, n in counts.items() if w in vocabulary or w in title_words or w == END}
            for counts in (self._words, self._before, self._after)
        )
        return Usage(
            dict(self._meant),
            dict(self._plain),
            dict(self._popularity),
            _overused(self._categories, self._catalog),
            dict(self._mistyped),
            words,
            before,
            after,
            _company(self._plain_before, Side(before, words, {})),
            _company(self._plain_after, Side(after, words, {})),
        )


def _company(neighbours: Mapping[str, Counter[str]], side: Side) -> Company:
    return {
        phrase: {USES: counts.total()} | {w: n for w, n in counts.items() if w in side.cues}
        for phrase, counts in neighbours.items()
        if counts.total() >= _LEAST_COMPANY
    }


def _plain(place: Place, labelled: bool) -> bool:
    """Only labels can tell what a sentence's first capital means, or a script without any."""
    if not labelled:
        opens = place.first < place.last and place.opens_sentence(place.first)
        capitals = map(place.capitalised, range(place.first + opens, place.last + 1))
        return not any(capitals) and not place.caseless()
    return not place.capitalised(place.last) or place.opens_sentence(place.last)


def _overused(said: Counter[str], catalog: Catalog) -> dict[str, int]:
    """The categories, such as "love", whose share of the talk dwarfs their share of the items."""
    lists = (values for item in catalog.items for values in item.attributes.values())
    held = Counter(value for values in lists for value in map(str.casefold, values))
    expected = said.total() / max(1, sum(held[value] for value in said))
    return {
        value: count
        for value, count in said.items()
        if count > _OVERUSE * max(1, expected * held[value])
    }


def _places(
    text: str, words: list[str], spans: list[Span], lexicon: Lexicon
) -> Iterator[tuple[Match, Place]]:
    """The matches that aren't part of a title or a value in full."""
    found = sorted(
        lexicon.find(words), key=lambda m: (m.first, -m.last, m.typos, not m.entry.in_full)
    )
    reached = -1
    for match in found:
        if match.last > reached:
            place = Place(text, spans, match.first, match.last)
            if not place.splits_a_word():
                yield match, place
                if match.entry.in_full and not match.typos:
                    reached = match.last
