"""How common each word is, as an ordinary word and as a part of somebody's name."""

import re
from collections import Counter
from collections.abc import Callable, Mapping

from crs_core.data.records import Catalog
from crs_core.understanding.words import phrase

# Enough to know the common words, and few enough to read whenever a linker is loaded.
_MOST_ITEMS = 10_000
_WORD = re.compile(r"\w+")
_MID_SENTENCE_WORD = re.compile(r" (?<=[\w,] )([^\Wa-z]\w+)")
_LED_NAME = re.compile(r" ([a-z]+ [A-Z][a-z]+)\b(?! [A-Z])")
# So little text says nothing about how common a word is.
_LEAST_TEXT = 20_000
UNSEEN = 0.1
# Words keep company, so a phrase is far commoner than chance would have it.
_COLLOCATION = 30


class Vocabulary:
    """Descriptions and attribute values stand in for a dictionary, with `said` from the chats."""

    def __init__(self, catalog: Catalog, said: Mapping[str, int]) -> None:
        sample = catalog.items[:: len(catalog) // _MOST_ITEMS + 1]
        prose = "\n".join(item.description for item in sample)
        lists = (values for item in sample for values in item.attributes.values())
        names = " ".join(value for values in lists for value in values if not value.islower())
        # A script without capitals is in neither count, since it doesn't show which is which.
        self.plain = _folded(_words(prose), lambda word: word.islower() or word.isdigit())
        self.plain.update(said)
        self.proper = _folded(
            Counter(_MID_SENTENCE_WORD.findall(prose)), lambda word: word[0].isupper()
        )
        self.proper += _folded(_words(names), lambda word: word[0].isupper())
        # One-word names, each with the word before it: "in chicago".
        self.led = Counter(map(str.lower, _LED_NAME.findall(prose)))
        self._size = max(self.plain.total(), _LEAST_TEXT)

    def __contains__(self, word: str) -> bool:
        return word in self.plain or word in self.proper

    def share(self, word: str) -> float:
        return self.plain.get(word, 0) / self._size

    def expected(self, words: list[str]) -> float:
        """How many plain uses of a phrase its words' own counts would lead one to expect."""
        rarest, *others = sorted(self.plain.get(word, UNSEEN) for word in words)
        for count in others:
            rarest *= min(0.5, _COLLOCATION * count / self._size)
        return rarest

    def as_other_name(self, words: list[str]) -> float:
        """How often the phrase may be somebody's or some place's name."""
        return min(self.proper.get(word, 0) for word in words) / 10 ** (len(words) - 1)


def _words(text: str) -> dict[str, int]:
    """Splitting is far quicker than matching, so only what differs is matched."""
    counts: dict[str, int] = {}
    for written, count in Counter(text.split()).items():
        for word in (written,) if written.isalnum() else _WORD.findall(written):
            counts[word] = counts.get(word, 0) + count
    return counts


def _folded(written: Mapping[str, int], wanted: Callable[[str], bool]) -> Counter[str]:
    counts: dict[str, int] = {}
    for word in filter(wanted, written):
        folded = phrase(word)
        counts[folded] = counts.get(folded, 0) + written[word]
    return Counter(counts)
