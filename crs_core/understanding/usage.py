"""How a corpus uses the catalogue's phrases: as names, or as ordinary words."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from crs_core.data.records import Item
from crs_core.understanding.lexicon import Entry
from crs_core.understanding.neighbours import Company
from crs_core.understanding.words import phrase


@dataclass(frozen=True)
class Usage:
    """Counts alone, so that a bundle carries no chat text.

    `meant` and `plain` count each phrase's uses as a name and as ordinary words. `popularity`
    counts each item's unambiguous mentions. `overused` has the categories that are said far more
    often than their items explain, which are therefore ordinary words. `mistyped`
    counts the plain words that are a slip away from each phrase. `words` counts the chats' lower
    case uses of the catalogue's words, and `before` and `after` those that stand beside a name.
    `plain_before` and `plain_after` count the cues among them beside each phrase's plain uses.
    `others` has a word's three counts under its hash, if it is common and the catalogue lacks it.
    A later catalogue may have it as a title.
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
    others: Mapping[str, Sequence[int]] = field(default_factory=dict)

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
