"""Takes the counts of a `Usage` from training text, and carries them over to a new catalogue."""

import hashlib
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

from crs_core.data.records import Catalog, Message
from crs_core.garbage import collector_paused
from crs_core.understanding.lexicon import Lexicon, Match
from crs_core.understanding.marks import Place, clauses
from crs_core.understanding.neighbours import END, USES, Company, Side
from crs_core.understanding.usage import Usage
from crs_core.understanding.vocabulary import Vocabulary
from crs_core.understanding.words import Span, phrase, word_spans

# Descriptions are edited prose, where lower case is no accident, so each use there counts double.
_DESCRIPTION_WEIGHT = 2
_OVERUSE = 25
# Fewer plain uses than this show nothing about a phrase's company, nor that a word is common.
_LEAST_USES = 5

_Counts = Mapping[str, int]
_Value = TypeVar("_Value")


def learn_usage(
    catalog: Catalog, messages: Iterable[Message], lexicon: Lexicon | None = None
) -> Usage:
    """Counts from the catalogue's descriptions and `messages`, which must be training text."""
    tally = _Tally(catalog, lexicon or Lexicon(catalog))
    for item in catalog.items:
        tally.add_description(item.description)
    for message in messages:
        tally.add_message(message)
    return tally.usage()


@collector_paused()
def updated_usage(usage: Usage, old_catalog: Catalog, new_catalog: Catalog) -> Usage:
    """What remains keeps its counts. A new phrase gets the descriptions', and a word the chats'."""
    old, new = Lexicon(old_catalog), Lexicon(new_catalog)
    described = learn_usage(new_catalog, (), new)
    counts = usage.words, usage.before, usage.after
    (words, before, after), others = _of_catalog(counts, usage.others, new_catalog, new)

    def kept(counted: Mapping[str, _Value]) -> dict[str, _Value]:
        return {spelling: value for spelling, value in counted.items() if new.get(spelling)}

    def added(counted: _Counts) -> Counter[str]:
        return Counter({s: n for s, n in counted.items() if new.get(s) and not old.get(s)})

    return Usage(
        kept(usage.meant),
        kept(usage.plain) | (added(described.plain) + added(words)),
        {item: count for item, count in usage.popularity.items() if item in new_catalog},
        {v: usage.overused[v] for v in new_catalog.values if v in usage.overused},
        kept(usage.mistyped) | added(described.mistyped),
        words,
        before,
        after,
        kept(usage.plain_before),
        kept(usage.plain_after),
        others,
    )


class _Tally:
    def __init__(self, catalog: Catalog, lexicon: Lexicon) -> None:
        self._catalog = catalog
        self._lexicon = lexicon
        self._meant, self._plain, self._mistyped = (Counter[str]() for _ in range(3))
        self._popularity, self._categories = Counter[str](), Counter[str]()
        self._words, self._before, self._after = (Counter[str]() for _ in range(3))
        # For each plain use in a message, the word before and then the word after.
        self._beside_plain = defaultdict[str, list[str]](list)

    def add_description(self, text: str) -> None:
        words, spans = phrase(text).split(), word_spans(text)
        for match, place, bare in _places(text, words, spans, self._lexicon):
            if not match.entry.category and (bare or not (place.has_capital() or place.caseless())):
                counts = self._mistyped if match.typos else self._plain
                counts[match.entry.phrase] += _DESCRIPTION_WEIGHT

    def add_message(self, message: Message) -> None:
        text, labels = message.content, message.items
        # The words are kept as keys, beside each phrase.
        words, spans = list(map(sys.intern, phrase(text).split())), word_spans(text)
        if labels:
            self._popularity.update(item for item in labels if item in self._catalog)
        self._words.update(w for w, (at, _) in zip(words, spans, strict=True) if text[at].islower())
        self._words[END] += clauses(text)
        for (first, last, entry, typos), place, bare in _places(text, words, spans, self._lexicon):
            if typos:
                if bare or _plain(place, labelled=False):
                    self._mistyped[entry.phrase] += 1
                continue
            name = entry.items[0].title if entry.items else entry.phrase
            year = None if bare else place.extent(name)[2]
            if labels is None and year:
                self._popularity.update(item.id for item in entry.items if item.year == year)
            if entry.category and entry.value:
                self._categories[entry.value] += 1
            elif (
                year
                or (labels and any(item.id in labels for item in entry.items))
                or (not bare and (place.quoted() or place.title_case(name)))
            ):
                self._meant[entry.phrase] += 1
                if entry.items:
                    self._add_neighbours(place, words, dated=year is not None)
            elif bare:
                self._beside_plain[entry.phrase] += words[first - 1], words[last + 1]
            elif _plain(place, labelled=labels is not None and entry.may_be_item):
                self._beside_plain[entry.phrase] += place.neighbours(words)

    def _add_neighbours(self, place: Place, words: list[str], dated: bool) -> None:
        before, after = place.neighbours(words, dated)
        if before and place.word(place.first - 1).islower():
            self._before[before] += 1
        if after == END or (after and place.word(place.last + 1 + dated).islower()):
            self._after[after] += 1

    def usage(self) -> Usage:
        counts = self._words, self._before, self._after
        (words, before, after), others = _of_catalog(counts, {}, self._catalog, self._lexicon)
        said = Counter({spelling: len(both) // 2 for spelling, both in self._beside_plain.items()})
        return Usage(
            dict(self._meant),
            dict(self._plain + said),
            dict(self._popularity),
            _overused(self._categories, self._catalog),
            dict(self._mistyped),
            words,
            before,
            after,
            self._company(0, Side(before, words, {})),
            self._company(1, Side(after, words, {})),
            others,
        )

    def _company(self, first: int, side: Side) -> Company:
        return {
            spelling: {USES: len(both) // 2, **Counter(filter(side.cues.get, both[first::2]))}
            for spelling, both in self._beside_plain.items()
            if len(both) // 2 >= _LEAST_USES
        }


def _of_catalog(
    counts: Sequence[_Counts],
    others: Mapping[str, Sequence[int]],
    catalog: Catalog,
    lexicon: Lexicon,
) -> tuple[list[dict[str, int]], dict[str, Sequence[int]]]:
    """Each of the counts for the catalogue's words, and all of them for other common words.

    A word that only the chats have may be a customer's name, so it isn't spelt out.
    """
    vocabulary = Vocabulary(catalog, {})
    known = {*vocabulary.plain, *vocabulary.proper, *lexicon.title_words, END}
    kept = [{word: n for word, n in counted.items() if word in known} for counted in counts]
    others = dict(others)
    for word in sorted(known) if others else ():
        for counted, count in zip(kept, others.pop(_hash(word), ()), strict=False):
            if count:
                counted[word] = count
    for word, count in counts[0].items():
        if count >= _LEAST_USES and word not in known:
            others[_hash(word)] = [counted.get(word, 0) for counted in counts]
    return kept, others


def _hash(word: str) -> str:
    return hashlib.blake2b(word.encode(), digest_size=5).hexdigest()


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
) -> Iterator[tuple[Match, Place, bool]]:
    """The matches that aren't part of a title or a value in full, and whether each is bare."""
    found = sorted(
        lexicon.find(words), key=lambda m: (m.first, -m.last, m.typos, not m.entry.in_full)
    )
    reached = -1
    for match in found:
        first, last, entry, typos = match
        if last > reached:
            place = Place(text, spans, first, last)
            if (bare := place.bare()) or not place.splits_a_word():
                yield match, place, bare
                if not typos and entry.in_full:
                    reached = last
