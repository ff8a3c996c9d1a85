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


@dataclass(frozen=True)
class Usage:
    """Counts alone, so that a bundle carries no chat text.

    `meant` and `plain` count each phrase's uses as a name and as ordinary words. `popularity`
    counts each item's unambiguous mentions.
    """

    meant: Mapping[str, int] = field(default_factory=dict)
    plain: Mapping[str, int] = field(default_factory=dict)
    popularity: Mapping[str, int] = field(default_factory=dict)

    def ordinary(self, phrase: str) -> bool:
        """Whether the phrase names something only where the writer marks it."""
        meant, plain = self.meant.get(phrase, 0), self.plain.get(phrase, 0)
        if phrase.count(" ") >= 2:
            return plain >= 3 and plain > meant
        if (len(phrase) <= 3 and phrase.isascii()) or phrase.isdigit():
            # Too short to be trusted without evidence.
            return meant <= 4 * plain + 10
        return plain >= 2 and 4 * plain > meant

    def everyday(self, phrase: str) -> bool:
        """Whether the phrase is so common that stray capitals outnumber its uses as a name."""
        return self.plain.get(phrase, 0) > 20 * (self.meant.get(phrase, 0) + 1)

    def save(self, path: Path) -> None:
        counts = {"meant": self.meant, "plain": self.plain, "popularity": self.popularity}
        path.write_text(json.dumps(counts, sort_keys=True) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> "Usage":
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def learn_usage(catalog: Catalog, messages: Iterable[Message]) -> Usage:
    """Counts from the catalogue's descriptions and `messages`, which must be training text."""
    lexicon = Lexicon(catalog)
    meant: Counter[str] = Counter()
    plain: Counter[str] = Counter()
    popularity: Counter[str] = Counter()
    for item in catalog.items:
        for place, entry in _places(item.description, lexicon):
            if not any(map(place.capitalised, range(place.first, place.last + 1))):
                plain[entry.phrase] += _DESCRIPTION_WEIGHT
    for message in messages:
        labels = message.items
        popularity.update(item for item in labels or () if item in catalog)
        for place, entry in _places(message.content, lexicon):
            name = entry.items[0].title if entry.items else entry.phrase
            year = place.extent(name)[2]
            labelled = bool(labels) and any(item.id in (labels or ()) for item in entry.items)
            if year or place.quoted() or place.title_case(name):
                meant[entry.phrase] += 1
                if labels is None and year:
                    popularity.update(item.id for item in entry.items if item.year == year)
            elif labelled:
                meant[entry.phrase] += 1
            elif not place.capitalised(place.last) or (
                # Only labels can tell what a capital at the start of a sentence means.
                labels is not None and entry.items and place.opens_sentence(place.last)
            ):
                plain[entry.phrase] += 1
    return Usage(dict(meant), dict(plain), dict(popularity))


def _places(text: str, lexicon: Lexicon) -> list[tuple[Place, Entry]]:
    """The titles and names in `text` that aren't part of a longer one."""
    found = sorted(lexicon.find(text), key=lambda match: (match[0], -match[1].words))
    spans = word_spans(text) if found else []
    places, reached = [], -1
    for first, entry in found:
        last = first + entry.words - 1
        if last > reached and (entry.items or not entry.category):
            place = Place(text, spans, first, last)
            if not place.splits_a_word():
                places.append((place, entry))
                reached = last
    return places
