"""Numbers as people and spreadsheets write them, in cells and in attribute values."""

import math
import re
import unicodedata

_EXPONENT = r"([eE][-+]?\d+)?"
_TWO_READINGS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
_DECIMAL_POINT = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(,\d{{3}})+)(\.\d*)?|\.\d+){_EXPONENT}")
_DECIMAL_COMMA = re.compile(rf"[-+]?((\d+|[1-9]\d{{0,2}}(\.\d{{3}})+)(,\d+)?|,\d+){_EXPONENT}")
_MISSING = ("", "nan", "na", "n/a", "#n/a", "null", "none")


def is_missing(value: str) -> bool:
    """Whether this is how an export says that there is no number."""
    return value.casefold() in _MISSING


def as_number(value: str, decimal_commas: bool = False) -> float | None:
    """Currency signs aside. None for anything else, and for `1,200`, which has two readings.

    So has `1.200` with `decimal_commas`, which says that the file may use them.
    """
    text = "".join(c for c in value if unicodedata.category(c) != "Sc").strip().replace("−", "-")
    if (unclear := _TWO_READINGS.fullmatch(text)) and (unclear[1] == "," or decimal_commas):
        return None
    if _DECIMAL_POINT.fullmatch(text):
        number = float(text.replace(",", ""))
    elif _DECIMAL_COMMA.fullmatch(text):
        number = float(text.replace(".", "").replace(",", "."))
    else:
        return None
    return number if math.isfinite(number) else None
