"""What the catalogue says of an item, as text."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from crs_core.data.records import Catalog, Item

MAX_VALUE_FACTS = 2


@dataclass(frozen=True, slots=True)
class Fact:
    """One attribute value, or with no `attribute` the description's first sentence."""

    index: int
    attribute: str | None
    value: str

    @property
    def text(self) -> str:
        return self.value if self.attribute is None else f"{self.attribute}: {self.value}"


def sentences(text: str) -> list[str]:
    """Initials and short abbreviations, as in "J. K." or "Dr. No", don't end a sentence."""
    boundary = r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!\b[A-Z][rst]\.)(?<!\bMrs\.)(?<!\bvs\.)\s+"
    return [sentence for sentence in re.split(boundary, " ".join(text.split())) if sentence]


def item_facts(item: Item) -> list[Fact]:
    pairs: list[tuple[str | None, str]] = [
        (name, value) for name, values in item.attributes.items() for value in values
    ]
    pairs += [(None, sentence) for sentence in sentences(item.description)[:1]]
    return [Fact(index, name, value) for index, (name, value) in enumerate(pairs)]


def item_text(item: Item) -> str:
    """The item as the text encoder reads it."""
    values = dict.fromkeys(value for values in item.attributes.values() for value in values)
    return f"{item.name}. {', '.join(values)}. {item.description}"


def facts_used(item: Item, reply: str) -> list[Fact]:
    """The facts that a reply draws on: values that it names, and a description that it echoes."""
    words = _words(reply)

    def used(fact: Fact) -> bool:
        if fact.attribute is None:
            return len(long_words(fact.value) & words) >= 2
        return bool(_words(fact.value)) and _words(fact.value) <= words

    return list({fact.value: fact for fact in item_facts(item) if used(fact)}.values())


class Reasons:
    """Picks the facts that connect an item with a conversation."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._holders = Counter(value for item in catalog.items for value in item.values)

    def __call__(self, item: Item, values: Collection[str], items: Collection[str]) -> list[Fact]:
        """The rarest value that the user named or that their items share, and the description.

        An item with no description rests on its first values instead.
        """
        shared = {value for other in items for value in self._catalog[other].values}
        facts = item_facts(item)
        described = [fact for fact in facts if fact.attribute is None]
        links = [f for f in facts if f.attribute and f.value.casefold() in {*values, *shared}]
        links.sort(
            key=lambda f: (f.value.casefold() not in values, self._holders[f.value.casefold()])
        )
        return (links[:1] + described) or facts[:MAX_VALUE_FACTS]


def long_words(text: str) -> set[str]:
    """Those of five letters or more: a stand-in for content words that needs no word list."""
    return {word for word in _words(text) if len(word) > 4}


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))
