"""A JSON list read one object at a time, for files too large to hold."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from crs_core.data import limits
from crs_core.errors import UserError

CHUNK = 1 << 20  # characters
_MARK = re.compile(r"\S")


class _Window:
    """The part of a stream that has been read and not yet used."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream
        self._text = ""
        self._at = 0

    def peek(self) -> str:
        """The next character after any white space, or "" at the end."""
        while not (mark := _MARK.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._extend():
                return ""
        self._at = mark.start()
        return mark[0]

    def skip(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def record(self) -> dict[str, Any] | None:
        """The next object. One that is broken looks like one that is cut off, until the limit."""
        while self.peek() == "{":
            try:
                record, self._at = json.JSONDecoder().raw_decode(self._text, self._at)
            except (ValueError, RecursionError):
                if len(self._text) - self._at > limits.DIALOGUE_CHARACTERS or not self._extend():
                    break
            else:
                return dict(record)
        return None

    def _extend(self) -> bool:
        more = self._stream.read(CHUNK)
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)


def json_list(name: str, stream: TextIO, fix: str) -> Iterator[dict[str, Any]]:
    """`fix` ends the message for a file that isn't a list at all."""
    window = _Window(stream)
    if not window.peek():
        raise UserError(f"{name} is empty. Copy it again, or leave it out.")
    if not window.skip("["):
        raise UserError(f"{name} isn't a JSON list, which starts with [. {fix}")
    count = 0
    while not window.skip("]"):
        if (count and not window.skip(",")) or (record := window.record()) is None:
            raise UserError(
                f"{name}, entry {count + 1}: this isn't a whole JSON object. "
                "Check the commas around it, or copy the file again."
            )
        count += 1
        yield record
    if window.peek():
        raise UserError(f"{name} goes on after the end of its list. Put one list in each file.")
