"""Numbers as people and spreadsheets write them, in cells and in attribute values."""

import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

_EXPONENT = r"([eE][-+]?\d+)?"
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_POINT = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}")
_DECIMAL_COMMA = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}")
_SPACED = re.compile(r"[-+]?[1-9]\d{0,2}([ '’\u202f\u2009]\d{3})+([.,]\d+)?")
_SPACES = re.compile("[ '’\u202f\u2009]")
# "3D" and "4K" are names, so a unit in capitals stands apart.
_MEASURE = re.compile(
    r"(?P<before>[A-Z]{3} ?|[A-Z]{1,2}(?=\$))?(?P<number>\W{0,3}\d[\d\W]*?(?:[eE][-+]?\d+)?)"
    r"(?P<after> [^\W\d]{1,12}\.?| ?%|[a-z]{1,4})?"
)
_SIGNS = str.maketrans("−．，", "-.,")
_LONGEST_MEASURE = 40
_WHOLE = re.compile(r"\d+\.0+|\d(?:[.,]\d+)?[eE]\+\d\d?")
# What databases, data frames and spreadsheets write for a cell that has no value.
_NO_VALUE = re.compile(r"nan|NaN|NULL|null|N/A|n/a|<NA>|\\N|#N/A|#[A-Z/0]{3,5}[!?]")


def is_placeholder(value: str) -> bool:
    """Whether this is how an export says that a cell is empty. "None" may be a true value."""
    return bool(_NO_VALUE.fullmatch(value))


def is_missing(value: str) -> bool:
    """Whether this is how an export says that there is no number."""
    return value.casefold() in ("", "nan", "na", "n/a", "null", "none") or is_placeholder(value)


def as_number(value: str, decimal_commas: bool = False) -> float | None:
    """Currency signs aside. None for anything else, and for `1,200`, which has two readings.

    So has `1.200` with `decimal_commas`, which says that the file may use them.
    """
    text = _without_currency(value)
    if len(text) <= _LONGEST_MEASURE and _SPACED.fullmatch(text):
        return float(_SPACES.sub("", text).replace(",", "."))
    if (unclear := _TWO_READINGS.fullmatch(text)) and (unclear[1] == "," or decimal_commas):
        return None
    if _DECIMAL_POINT.fullmatch(text):
        number = float(text.replace(",", ""))
    elif _DECIMAL_COMMA.fullmatch(text):
        number = float(text.replace(".", "").replace(",", "."))
    else:
        return None
    return number if math.isfinite(number) else None


def split_unit(value: str) -> tuple[str, str]:
    """The number as it is written and its unit, for such as "320 pages" and "EUR 9,99"."""
    found = _MEASURE.fullmatch(value) if len(value) <= _LONGEST_MEASURE else None
    if not found:
        return value, ""
    unit = f"{found['before'] or ''}{found['after'] or ''}".strip().casefold()
    return found["number"], unit.removesuffix("s") or unit


def as_measure(value: str) -> float | None:
    """The number, whatever its unit."""
    return as_number(split_unit(value)[0])


def has_two_readings(value: str) -> bool:
    return bool(_TWO_READINGS.fullmatch(_without_currency(split_unit(value)[0])))


def decimal_mark(column: Iterable[str]) -> str | None:
    """The point or the comma, if the column's clear numbers agree on one."""
    marks = set()
    for value in column:
        text = _without_currency(split_unit(value)[0])
        if not _TWO_READINGS.fullmatch(text):
            fits = {".": _DECIMAL_POINT.fullmatch(text), ",": _DECIMAL_COMMA.fullmatch(text)}
            marks |= {mark for mark, fit in fits.items() if fit and not all(fits.values())}
    return marks.pop() if len(marks) == 1 else None


def with_one_reading(value: str, mark: str | None) -> str:
    """A value that `has_two_readings`, as `as_number` will read it if `mark` is the decimal one."""

    def plain(found: re.Match[str]) -> str:
        return f".{found[2]}" if found[1] == mark else found[2]

    return re.sub(r"(?<=\d)([.,])(\d{3})", plain, value, count=1)


def whole_number(text: str) -> str | None:
    """The digits of an id that went through a float, such as `12.0` or `1e+05`."""
    if not _WHOLE.fullmatch(text):
        return None
    if "+" not in text:
        return text.partition(".")[0]
    number = Decimal(text.replace(",", "."))
    return str(int(number)) if number == int(number) else None


def _without_currency(value: str) -> str:
    return "".join(c for c in value if unicodedata.category(c) != "Sc").strip().translate(_SIGNS)
