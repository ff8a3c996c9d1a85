"""What the catalogue says of an item, as text."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from crs_core.data.records import YES, Catalog, Item

YEAR = "year"
MOST_VALUES = 6
MOST_SENTENCES = 4

ABBREVIATIONS = ("[A-Z]", "[DJMS]r", "[LMS]t", "Ms", "Mrs", "Prof", "vs", r"e\.g", r"i\.e")
# The space comes first, so that the search can skip to the next one.
_BOUNDARY = re.compile(" (?<=[.!?] )" + "".join(rf"(?<!\b{word}\. )" for word in ABBREVIATIONS))
# Unicode's spaces, controls, zero-width characters, and marks that need a letter.
_UNSEEN = frozenset({"Zs", "Zl", "Zp", "Cc", "Cf", "Mn"})


@dataclass(frozen=True, slots=True)
class Fact:
    """An attribute's values, which may be none, or with no `attribute` a describing sentence."""

    index: int
    attribute: str | None
    values: tuple[str, ...]
    flag: bool = False
    """Whether the attribute is one of `Catalog.flags`."""

    @property
    def denies(self) -> bool:
        return self.flag and all(value.casefold() not in YES for value in self.values)

    @property
    def text(self) -> str:
        if self.attribute is None:
            return self.values[0]
        return f"{self.attribute}: {', '.join(self.values) or 'not listed'}"


def is_blank(text: str) -> bool:
    return all(unicodedata.category(c) in _UNSEEN for c in text)


def sentences(text: str) -> list[str]:
    """Initials and short abbreviations, as in "J. K." or "Dr. No", don't end a sentence."""
    return [sentence for sentence in _BOUNDARY.split(" ".join(text.split())) if sentence]


def whole_sentences(text: str) -> str:
    """Without the unfinished last sentence, unless it is the only one."""
    text, parts = text.rstrip(), sentences(text)
    return text.removesuffix(parts[-1]) if len(parts) > 1 and text[-1] not in ".!?" else text


def item_facts(item: Item, flags: Collection[str] = ()) -> list[Fact]:
    """One for each attribute, then the year, then the description's first sentences."""
    rows: list[tuple[str | None, tuple[str, ...]]] = [
        *((name, values[:MOST_VALUES]) for name, values in item.attributes.items()),
        (YEAR, () if item.year is None else (str(item.year),)),
        *((None, (sentence,)) for sentence in sentences(item.description)[:MOST_SENTENCES]),
    ]
    return [Fact(n, name, values, name in flags) for n, (name, values) in enumerate(rows)]


def item_text(item: Item) -> str:
    """The item as the text encoder reads it."""
    values = dict.fromkeys(value for values in item.attributes.values() for value in values)
    return f"{item.name}. {', '.join(values)}. {item.description}"


def facts_used(item: Item, reply: str) -> list[Fact]:
    """The facts that a reply draws on: values that it names, and a description that it echoes."""
    words = _words(reply)

    def used(fact: Fact) -> bool:
        if fact.attribute is None:
            return len(long_words(fact.text) & words) >= 2
        return any(_words(value) and _words(value) <= words for value in fact.values)

    return list(filter(used, item_facts(item)))


@dataclass(frozen=True, slots=True)
class Link:
    """Another item has the same value of the same attribute."""

    other: Item
    attribute: str
    value: str

    def holds(self, fact: Fact) -> bool:
        return fact.attribute == self.attribute and self.value in fact.values


class Links:
    """What an item has in common with others. A yes or a no says too little."""

    def __init__(self, catalog: Catalog) -> None:
        self._flags, self._holders = catalog.flags, catalog.holders

    def rarest(self, item: Item, others: Iterable[Item]) -> Link | None:
        """The shared value that the fewest items have."""
        links = [
            Link(other, name, value)
            for other in others
            if other.title != item.title
            for name, values in other.attributes.items()
            for value in values[:MOST_VALUES]
            if value in item.attributes[name][:MOST_VALUES] and name not in self._flags
        ]
        return min(links, key=lambda link: len(self._holders[link.value.casefold()]), default=None)


def long_words(text: str) -> set[str]:
    """Those of five letters or more: a stand-in for content words that needs no word list."""
    return {word for word in _words(text) if len(word) > 4}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
