"""Attribute values as numbers, for range filters."""

import re
import unicodedata

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")
_GROUPED = re.compile(r"[-+]?\d{1,3}((,\d{3})+\.\d+|(,\d{3}){2,})")
_DECIMAL_COMMA = re.compile(r"[-+]?(\d+|\d{1,3}(\.\d{3})+),\d{1,2}")


def as_number(value: str) -> float | None:
    """Currency signs aside. None for anything else, and for `1,200`, which has two readings."""
    text = "".join(c for c in value if unicodedata.category(c) != "Sc").strip()
    if _PLAIN.fullmatch(text) or _GROUPED.fullmatch(text):
        return float(text.replace(",", ""))
    if _DECIMAL_COMMA.fullmatch(text):
        return float(text.replace(".", "").replace(",", "."))
    return None
