"""How a corpus uses the catalogue's phrases: as names, or as ordinary words."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from crs_core.data.records import Catalog, Message
from crs_core.understanding.lexicon import Entry, Lexicon
from crs_core.understanding.marks import Place
from crs_core.understanding.words import word_spans

# Descriptions are edited prose, where lower case is no accident, so each use there counts double.
_DESCRIPTION_WEIGHT = 2
_OVERUSE = 25


@dataclass(frozen=True)
class Usage:
    """Counts alone, so that a bundle carries no chat text.

    `meant` and `plain` count each phrase's uses as a name and as ordinary words. `popularity`
    counts each item's unambiguous mentions. `overused` has the categories that are said far more
    often than their items explain, which are therefore ordinary words.
    """

    meant: Mapping[str, int] = field(default_factory=dict)
    plain: Mapping[str, int] = field(default_factory=dict)
    popularity: Mapping[str, int] = field(default_factory=dict)
    overused: Mapping[str, int] = field(default_factory=dict)

    def ordinary(self, phrase: str) -> bool:
        """Whether the phrase names something only where the writer marks it."""
        meant, plain = self.meant.get(phrase, 0), self.plain.get(phrase, 0)
        if phrase.count(" ") >= 2:
            return plain >= 3 and plain > meant
        if (len(phrase) <= 3 and phrase.isascii()) or phrase.isdigit():
            # Too short to be trusted without evidence.
            return meant <= 4 * plain + 10
        # About a tenth of a title's uses are typed in lower case, so twice that is telling.
        return plain >= 2 and 5 * plain > meant

    def everyday(self, phrase: str) -> bool:
        """Whether the phrase is so common that stray capitals outnumber its uses as a name."""
        return self.plain.get(phrase, 0) > 20 * (self.meant.get(phrase, 0) + 1)

    def save(self, path: Path) -> None:
        counts = {name: dict(counted) for name, counted in vars(self).items()}
        path.write_text(json.dumps(counts, sort_keys=True) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Usage":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def learn_usage(catalog: Catalog, messages: Iterable[Message]) -> Usage:
    """Counts from the catalogue's descriptions and `messages`, which must be training text."""
    lexicon = Lexicon(catalog)
    meant, plain, popularity, categories = (Counter[str]() for _ in range(4))
    for item in catalog.items:
        for place, entry in _places(item.description, lexicon):
            if not (entry.category or place.has_capital() or place.caseless()):
                plain[entry.phrase] += _DESCRIPTION_WEIGHT
    for message in messages:
        labels = message.items
        popularity.update(item for item in labels or () if item in catalog)
        for place, entry in _places(message.content, lexicon):
            name = entry.items[0].title if entry.items else entry.phrase
            year = place.extent(name)[2]
            if labels is None and year:
                popularity.update(item.id for item in entry.items if item.year == year)
            if entry.category and entry.value:
                categories[entry.value] += 1
            elif (
                year
                or (labels and any(item.id in labels for item in entry.items))
                or place.quoted()
                or place.title_case(name)
            ):
                meant[entry.phrase] += 1
            elif _plain(place, labelled=labels is not None and bool(entry.items)):
                plain[entry.phrase] += 1
    return Usage(dict(meant), dict(plain), dict(popularity), _overused(categories, catalog))


def _plain(place: Place, labelled: bool) -> bool:
    """Only labels can tell what a sentence's first capital means, or a script without any."""
    if not labelled:
        return not place.has_capital() and not place.caseless()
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


def _places(text: str, lexicon: Lexicon) -> list[tuple[Place, Entry]]:
    """The titles and values in `text` that aren't part of a longer one."""
    found = sorted(lexicon.find(text), key=lambda match: (match[0], -match[1].words))
    spans = word_spans(text) if found else []
    places, reached = [], -1
    for first, entry in found:
        last = first + entry.words - 1
        if last > reached:
            place = Place(text, spans, first, last)
            if not place.splits_a_word():
                places.append((place, entry))
                reached = last
    return places
