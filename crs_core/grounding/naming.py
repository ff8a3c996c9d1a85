"""Where a name stands in a text, exactly as it is written."""

import re
from collections.abc import Iterator

from crs_core.data.records import Item
from crs_core.grounding.ordinary import ordinary

# The control characters are the masks of `claims.py`.
_OPENING = re.compile(r"(?:^|[.!?…:;\n\x04]|[-–—] )[^\w\x01-\x03]*$")


def names(text: str, item: Item) -> bool:
    """Whether `text` has the item's name exactly."""
    return next(places(item.name, text), None) is not None


def places(name: str, text: str) -> Iterator[int]:
    """Where `name` stands whole. An ordinary word that opens a sentence, as "It" may, is none."""
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        joined = _joined(text[start - 1 : start], name[0]) or _joined(name[-1], text[end : end + 1])
        if not (
            joined or (name.isalpha() and ordinary(name.lower()) and opens_sentence(text, start))
        ):
            yield start
        start = text.find(name, end)


def _joined(left: str, right: str) -> bool:
    # Scripts without spaces, which start at U+3040, give no sign of where a word ends.
    return left.isalnum() and right.isalnum() and max(left, right) < "\u3040"


def opens_sentence(text: str, start: int) -> bool:
    return not start or bool(_OPENING.search(text, max(0, start - 6), start))
