"""Finds what a sentence names: items, attribute values, other names and numbers."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from crs_core.data.facts import YEAR
from crs_core.data.records import Item
from crs_core.grounding.evidence import DIGITS, NUMBER_WORDS
from crs_core.grounding.naming import opens_sentence, places
from crs_core.grounding.ordinary import GRAMMAR, ordinary
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.linker import Linker, Mention
from crs_core.understanding.words import phrase

# What has been found is overwritten with these, so that patterns can speak of "an item" and no
# word inside a title or a name is read as grammar.
ITEM, CLAIM, ATTRIBUTE, QUOTED = "\x01", "\x02", "\x03", "\x04"
MOST_DESCRIPTIONS = 5000

_MASKS = re.compile("[\x01-\x04]")
_YEAR = re.compile(r" *[(\[] *(-?\d{3,4}) *[)\]]$")
_TOKEN = re.compile(r"[^\W\d_]\w*(?:['’](?!(?:s|d|m|t|ll|re|ve)\b)\w+)?")
_DIGITS = re.compile(DIGITS)
# "One" and "two" count the reply's own suggestions more often than they state a fact.
_SPELT = frozenset(NUMBER_WORDS) - {"one", "two"}
_UNIT = re.compile(rf"[- ](?:{'|'.join(list(NUMBER_WORDS)[:9])})\b")
_ACTS = re.compile(
    r"['’]s\b| (?:also )?(?:\w{3,}ed|wrote|made|won|sang|plays|stars|was born|is in)\b"
    r"| (?:is|was) (?:the|its) \x03| \x03"
)
_BEFORE_VALUE = re.compile(r"(?:\b(?:by|is|are|and|with|[a-z]+(?:s|ing))|,) $")
_FIRST_NAMES = ("will", "may", "don")

Kind = Literal["title", "value", "name", "number"]


@dataclass(frozen=True, slots=True)
class Claim:
    """Something that needs support. A "title" is that of an item which is not in play."""

    kind: Kind
    start: int
    end: int
    written: str
    key: str = ""
    """A value as the catalogue has it, case-folded."""
    money: str = ""
    """The currency sign before a number."""


@dataclass(frozen=True, slots=True)
class Naming:
    """Where an item in play is named."""

    start: int
    end: int
    item: Item


@dataclass(frozen=True, slots=True)
class Parse:
    """`masked` is as long as `text`. Everything is in the order written."""

    text: str
    masked: str
    namings: list[Naming]
    claims: list[Claim]
    attributes: list[tuple[int, int, tuple[str, ...]]]


class Parser:
    def __init__(self, linker: Linker) -> None:
        self._linker = linker
        self.attributes = tuple(dict.fromkeys((*linker.catalog.attributes, YEAR)))

    def parse(self, sentence: str, items: Sequence[Item], quotes: Sequence[str]) -> Parse:
        """`items` are those in play, likeliest first. `quotes` are passed over where they stand."""
        text = masked = _MASKS.sub(" ", sentence)
        for quote in quotes:
            if (start := _find_quote(quote, text)) >= 0:
                masked = _mask(masked, start, start + len(quote), QUOTED)
        namings, claims = [], []
        # The sort is stable, so among equals what is in play beats the linker's guess.
        for found in sorted(self._candidates(text, items), key=lambda c: c.start - c.end):
            if not _MASKS.search(masked, found.start, found.end):
                if isinstance(found, Naming):
                    namings.append(found)
                else:
                    claims.append(found)
                mask = ITEM if isinstance(found, Naming) else CLAIM
                masked = _mask(masked, found.start, found.end, mask)
        attributes = attribute_spans(masked, self.attributes) if self._linker.catalog else []
        for start, end, _ in attributes:
            masked = _mask(masked, start, end, ATTRIBUTE)
        for find in (self._names, _numbers):
            for claim in list(find(masked)):
                claims.append(claim)
                masked = _mask(masked, claim.start, claim.end, CLAIM)
        namings.sort(key=lambda naming: naming.start)
        claims.sort(key=lambda claim: claim.start)
        return Parse(text, masked, namings, claims, attributes)

    @cached_property
    def proper_values(self) -> frozenset[str]:
        """The values that look like a person's name, case-folded."""
        lists = (
            values for item in self._linker.catalog.items for values in item.attributes.values()
        )
        return frozenset(
            v.casefold() for values in lists for v in values if " " in v and not v.islower()
        )

    @cached_property
    def _name_words(self) -> frozenset[str]:
        return frozenset(" ".join(self.proper_values).split())

    @cached_property
    def _common_words(self) -> frozenset[str]:
        """Descriptions stand in for a dictionary: what they write in lower case is no name."""
        items = self._linker.catalog.items[:MOST_DESCRIPTIONS]
        return frozenset(re.findall(r"\b[a-z]+\b", " ".join(item.description for item in items)))

    def _candidates(self, text: str, items: Sequence[Item]) -> Iterator[Naming | Claim]:
        """The linker can't know what is in play, so it may take a twin, or miss "Up"."""
        named = [item for item in items if item.title in text]
        for item in named:
            for start in places(item.name, text):
                # An item may bear the name of a person, who is then also a value.
                shared = any(item.name.casefold() in other.values for other in (item, items[0]))
                if not shared or not _BEFORE_VALUE.search(text, 0, start):
                    yield Naming(start, start + len(item.name), item)
        for item in (*items[:1], *named):
            for values in item.attributes.values():
                for value in values:
                    if value in text and _wordy(value):
                        for start in places(value, text):
                            yield Claim("value", start, start + len(value), value, value.casefold())
        for item in named:
            if item.year is not None and _wordy(item.title):
                for start in places(item.title, text):
                    yield Naming(start, start + len(item.title), item)
        for mention in self._linker.link_literally(text):
            if found := self._linked(mention, text, items):
                yield found

    def _linked(self, mention: Mention, text: str, items: Sequence[Item]) -> Naming | Claim | None:
        start, end = mention.start or 0, mention.end or 0
        written = text[start:end]
        dated = _YEAR.search(written) if mention.kind == "item" else None
        if not dated:
            if not any(map(str.isalpha, written)):
                return None
            first_unmarked = written[0].islower() or opens_sentence(text, start)
            unmarked = first_unmarked and written[1:].islower()
            if unmarked and (ordinary(phrase(written)) or self._is_attribute(written)):
                return None
        if mention.kind == "value":
            return Claim("value", start, end, written, mention.key)
        linked = self._linker.catalog[mention.key]
        title = phrase(linked.title)
        for item in items:
            if (not dated or item.year == linked.year) and phrase(item.title) == title:
                # The linker forgives a year that is one off. Here it is a number to check.
                wrong = dated and int(dated[1]) != item.year and not item.title.endswith(dated[0])
                return Naming(start, start + dated.start() if dated and wrong else end, item)
        return Claim("title", start, end, written)

    def _is_attribute(self, written: str) -> bool:
        spans = attribute_spans(written, self.attributes)
        return bool(spans) and ordinary(phrase(written[: spans[0][0]] + written[spans[0][1] :]))

    def _names(self, masked: str) -> Iterator[Claim]:
        for run in _capitalised_runs(masked):
            if opens_sentence(masked, run[0].start()) and not self._opens_with_name(run, masked):
                run = run[1:]
            if not all(word[0].lower() in GRAMMAR for word in run) or (
                # A size or a grade.
                len(run) == 1 and len(run[0][0]) == 1 and run[0][0] != "A"
            ):
                start, end = run[0].start(), run[-1].end()
                yield Claim("name", start, end, masked[start:end])

    def _opens_with_name(self, run: list[re.Match[str]], masked: str) -> bool:
        """A sentence's first capital says nothing, so other signs have to."""
        word = run[0][0].lower()
        if len(run) > 1:
            return word in _FIRST_NAMES or not (ordinary(word) or word.endswith(("ly", "ing")))
        if ordinary(word) or word in NUMBER_WORDS or word in self._common_words:
            return False
        return word in self._name_words or bool(_ACTS.match(masked, run[0].end()))


def _capitalised_runs(masked: str) -> list[list[re.Match[str]]]:
    runs: list[list[re.Match[str]]] = []
    for word in _TOKEN.finditer(masked):
        start = word.start()
        if not word[0][0].isupper() or word[0] == "I" or masked[start - 1 : start].isdigit():
            continue
        last = runs[-1][-1] if runs else None
        gap = masked[last.end() : start] if last else ""
        initial = last and len(last[0]) == 1 and gap in (".", ". ")
        if gap in (" ", "-") or (initial and (len(word[0]) == 1 or word[0].lower() not in GRAMMAR)):
            runs[-1].append(word)
        else:
            runs.append([word])
    return runs


def _numbers(masked: str) -> Iterator[Claim]:
    for digits in _DIGITS.finditer(masked):
        start, end = digits.span()
        sign = masked[start - 1] if start else " "
        money = sign if unicodedata.category(sign) == "Sc" else ""
        yield Claim("number", start - len(money), end, digits[0], money=money)
    if not _SPELT.isdisjoint(phrase(masked).split()):
        reached = 0
        for word in _TOKEN.finditer(masked):
            if word[0].lower() in _SPELT and word.start() >= reached:
                unit = _UNIT.match(masked, word.end()) if word[0].endswith("ty") else None
                reached = (unit or word).end()
                yield Claim("number", word.start(), reached, masked[word.start() : reached])


def _find_quote(quote: str, text: str) -> int:
    """Its first letter may have lost its capital."""
    start = text.find(quote[1:], 1) - 1
    return start if start >= 0 and text[start].lower() == quote[0].lower() else -1


def _wordy(name: str) -> bool:
    """Numbers are compared as numbers, and "a" or "no" is seldom the value."""
    return any(map(str.isalpha, name)) and not (name.islower() and ordinary(phrase(name)))


def _mask(text: str, start: int, end: int, mask: str) -> str:
    return text[:start] + mask * (end - start) + text[end:]
