"""Ranges in English text: amounts such as "under $20", `periods` and `flags`."""

import re
from collections.abc import Iterator

from crs_core.data.numbers import as_number
from crs_core.data.records import Catalog
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.bounds import Bounds, Found, next_to
from crs_core.understanding.flags import Flags
from crs_core.understanding.measures import Measures
from crs_core.understanding.periods import Periods

_CURRENCY = r"(?:dollars?|bucks|euros?|pounds?|quid|usd|eur|gbp|chf|[ac][au]d|jpy|yen|inr)"
_NUMBER = rf"(?:[$€£¥]|{_CURRENCY} ?)?\d[\d,.]{{0,12}}(?<![,.])(?: ?[$€£¥]| ?{_CURRENCY}\b)?"
_AMOUNT = re.compile(
    r"\b(?:(?P<below>under|below|(?:less|fewer|shorter|cheaper|lower|smaller|lighter) than)|"
    r"(?P<most>at most|up to|max(?:imum)?|(?:my |our )?budget(?: is| of)?)|"
    r"(?P<least>at least|min(?:imum)?)|"
    r"(?P<above>over|above|(?:more|longer|higher|taller|bigger|larger|heavier) than)|between)"
    rf" (?P<first>{_NUMBER})(?: (?:and|to) (?P<last>{_NUMBER}))?",
    re.IGNORECASE,
)
# The limit comes last: "300 pages or fewer".
_LIMITED = re.compile(
    rf"(?<![\w,.$€£¥])(?P<amount>{_NUMBER})(?: \w{{1,20}})?? (?:(?P<most>max(?:imum)?|tops|at most|"
    r"(?:or|and) (?:less|fewer|under|below|cheaper|shorter|lower))|"
    r"minimum|at least|(?:or|and) (?:more|over|above|up|longer|higher))\b(?! than| ?\W?\d)",
    re.IGNORECASE,
)
_MONEY = re.compile(rf"[$€£¥]|{_CURRENCY}", re.IGNORECASE)
NEAR = 24


class Ranges:
    def __init__(self, catalog: Catalog) -> None:
        self._periods, self.flags = Periods(catalog), Flags(catalog)
        self._numeric, self.measures = catalog.measures, Measures(catalog)

    def find(self, text: str) -> Iterator[Found]:
        """Each range with its start and end. Where two overlap, the first is the likelier."""
        yield from self.flags.find(text)
        if self._numeric:
            yield from self._amounts(text)
            yield from self._limited(text)
        yield from self._periods.find(text)

    def _amounts(self, text: str) -> Iterator[Found]:
        for found in _AMOUNT.finditer(text):
            first, last = _number(found["first"]), _number(found["last"] or "")
            if first is None or not (name := self._measured(text, *found.span())):
                continue
            if found["below"] or found["most"]:
                high = next_to(name, first, -1) if found["below"] else first
                yield *found.span(), Bounds(name, high=high)
            elif found["above"] or found["least"]:
                yield (
                    *found.span(),
                    Bounds(name, next_to(name, first, 1) if found["above"] else first),
                )
            elif last is not None:
                yield *found.span(), Bounds(name, min(first, last), max(first, last))

    def _limited(self, text: str) -> Iterator[Found]:
        for found in _LIMITED.finditer(text):
            limit = _number(found["amount"])
            if limit is not None and (name := self._measured(text, *found.span("amount"))):
                bounds = Bounds(name, high=limit) if found["most"] else Bounds(name, limit)
                yield *found.span(), bounds

    def _measured(self, text: str, start: int, end: int) -> str | None:
        """The attribute that a currency shows, or a word after the amount, or one before it."""
        if self.measures.price and _MONEY.search(text, start, end):
            return self.measures.price
        after = text[end : end + NEAR]
        named = attribute_spans("".join(after.split()[:1]), self._numeric)
        named = named or attribute_spans(text[max(start - NEAR, 0) : start], self._numeric)
        return named[-1][2][0] if named else self.measures.of_amount(text[start:end], after)


def _number(amount: str) -> float | None:
    digits = _MONEY.sub("", amount)
    number = as_number(digits)
    return as_number(digits.replace(",", "")) if number is None else number
