"""What attributes hold, and which a text speaks of, as "Who directed it?" does. English."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain

from crs_core.data.records import Catalog
from crs_core.understanding.memory import by_word
from crs_core.understanding.words import phrase, word_spans

ITEMS_PER_CATEGORY = 10
_IRREGULAR = {
    **dict.fromkeys(("wrote", "written"), "write"),
    **dict.fromkeys(("sang", "sung"), "sing"),
    **dict.fromkeys(("weighs", "weighed", "weighing"), "weight"),
    "built": "build",
    "colour": "color",
    "made": "make",
    "sold": "sell",
}
# Alone, these parts of a longer name, such as `page_count`, point to no attribute.
_GENERIC = frozenset(
    {"a", "at", "by", "for", "has", "in", "is", "no", "of", "on", "per", "the", "to", "with"}
    | {"count", "id", "main", "name", "num", "number", "total", "type", "value"}
)
_VOWEL = re.compile("[aeiouy]")
# One syllable that a silent "e" would change, as in "star" and "stare".
_SHORT = re.compile("[^aeiou]*[aeiouy][^aeiouwxy]")
_CAMEL = re.compile("(?<=[a-z])(?=[A-Z][a-z])")


def holds_categories(catalog: Catalog, attribute: str) -> bool:
    """Rather than names, which are capitalised, have several words and belong to few items.

    It is judged for the attribute as a whole, so that a person who goes by one word is a name too.
    """
    return _are_categories(_uses(catalog, attribute))


def worded_values(catalog: Catalog) -> Iterator[tuple[str, bool, dict[str, int]]]:
    """Each attribute but the flags, whether it `holds_categories`, and its folded values' uses."""
    for name in (name for name in catalog.attributes if name not in catalog.flags):
        uses, folded = _uses(catalog, name), dict[str, int]()
        for value, count in zip(map(str.casefold, uses), uses.values(), strict=True):
            folded[value] = folded.get(value, 0) + count
        yield name, _are_categories(uses), folded


def _uses(catalog: Catalog, attribute: str) -> Counter[str]:
    return Counter(chain.from_iterable([item.attributes[attribute] for item in catalog.items]))


def _are_categories(uses: Counter[str]) -> bool:
    short = sum(count for value, count in uses.items() if " " not in value or value.islower())
    return 2 * short > uses.total() or uses.total() >= ITEMS_PER_CATEGORY * len(uses)


def attributes_named(text: str, attributes: Iterable[str]) -> list[tuple[str, int]]:
    """Each attribute that `text` names, or has a word of the same stem for, with its offset."""
    spans = attribute_spans(text, tuple(attributes))
    return [(name, start) for start, _, names in spans for name in names]


def attribute_spans(
    text: str, attributes: tuple[str, ...]
) -> list[tuple[int, int, tuple[str, ...]]]:
    """The start and end of each such phrase, with the attributes that it may mean."""
    readings = _readings(attributes)
    stems = [stem(word) for word in phrase(text).split()]
    if readings.keys().isdisjoint(stems):
        return []
    spans = word_spans(text)
    found, reached = [], 0
    for first, word in enumerate(stems):
        for wording, names in readings.get(word, ()) if first >= reached else ():
            if tuple(stems[first : first + len(wording)]) == wording:
                reached = first + len(wording)
                found.append((spans[first][0], spans[reached - 1][1], names))
                break
    return found


def label(attribute: str) -> str:
    """A column's name as running text: "page count" for `page_count`, but "ISBN"."""
    words = _CAMEL.sub(" ", attribute).replace("_", " ").split()
    return " ".join(word if word.isupper() else word.lower() for word in words) or attribute


@by_word
def stem(word: str) -> str:
    """What the forms of a lower-case word share. It needn't be a word itself."""
    word = _IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith(("ies", "ied")):
        word = word[:-3] + "y"
    elif len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    word = _without(word, ("ing", "ed"))
    word = _without(_IRREGULAR.get(word, word), ("er", "or"))
    if len(word) > 4 and word.endswith("ie"):
        # As its plural, in "ies", has become.
        return word[:-2] + "y"
    if len(word) > 3 and word.endswith("e") and not _SHORT.fullmatch(word[:-1]):
        return word[:-1]
    return word


def _without(word: str, suffixes: tuple[str, ...]) -> str:
    for suffix in suffixes:
        rest = word.removesuffix(suffix)
        if rest != word and len(rest) > 2 and _VOWEL.search(rest):
            if rest[-1] == rest[-2] and rest[-1] not in "flsz":
                return rest[:-1]
            return rest + "e" if _SHORT.fullmatch(rest) else rest
    return word


@lru_cache(maxsize=256)
def _readings(
    attributes: tuple[str, ...],
) -> dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]]:
    """By first stem, the wordings and what they mean, longest first. Whole names beat parts."""
    whole: dict[tuple[str, ...], list[str]] = {}
    parts: dict[tuple[str, ...], list[str]] = {}
    for name in dict.fromkeys(attributes):
        words = phrase(label(name)).split()
        if words:
            whole.setdefault(tuple(map(stem, words)), []).append(name)
        for word in dict.fromkeys(words):
            if word not in _GENERIC and len(word) > 2:
                parts.setdefault((stem(word),), []).append(name)
    readings: dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]] = {}
    for wording, names in sorted((parts | whole).items(), key=lambda pair: -len(pair[0])):
        readings.setdefault(wording[0], []).append((wording, tuple(names)))
    return readings
