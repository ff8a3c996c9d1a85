"""One row of a user's file, whose cells are read as text, lists or numbers."""

import ast
import json
import math
import re
import unicodedata
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from crs_core.data import limits
from crs_core.data.numbers import as_number, is_missing
from crs_core.data.report import quote
from crs_core.errors import UserError

_SURROGATE = re.compile("[\ud800-\udfff]")
# Replies repeat this text in a terminal, so colour codes go along with the zero-width marks.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0e-\x1f\x7f\u200b\u2060\ufeff]")

# Spreadsheets turn to exponents at twelve digits, and keep six. Floats keep about fifteen.
_ROUNDED = re.compile(r"\d(?:[.,]\d{1,9})?[eE]\+(?:1[1-9]|[2-9]\d)")
_LARGEST_EXACT = 2**53
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\"""")
_PYTHON_LIST = re.compile(rf"\[(?:(?:{_STRING.pattern}),?\s*+)++\]")


def column_key(header: str) -> str:
    """Headers are the same whatever their case, spaces, hyphens and underscores."""
    return re.sub(r"[\s_\-\u200b\ufeff]", "", unicodedata.normalize("NFC", header)).casefold()


def written_list(cell: Any) -> list[Any] | None:
    """CSV has no lists, so exports write them into a cell as JSON, or as Python or NumPy does."""
    if isinstance(cell, str) and (text := cell.strip()).startswith("[") and text[-1] == "]":
        with suppress(ValueError, RecursionError):
            return list(json.loads(text))
        if _PYTHON_LIST.fullmatch(text):
            with suppress(ValueError, SyntaxError):
                return list(map(ast.literal_eval, _STRING.findall(text)))
    return None


@dataclass(frozen=True, slots=True)
class Row:
    """`place` is where the user's editor shows it, such as "row 12"."""

    file: str
    place: str
    cells: Mapping[str, Any]
    decimal_commas: bool = False

    @property
    def where(self) -> str:
        """The place, for a report on several files."""
        return f"{PurePath(self.file).name}, {self.place}"

    def error(self, message: str) -> UserError:
        return UserError(f"{self.file}, {self.place}: {message}")

    def text(self, column: str) -> str:
        return self.clean(column, self.cells.get(column))

    def name(self, column: str) -> str:
        """A short text on one line, such as an id or a title."""
        return self._name(column, self.cells.get(column))

    def id(self, column: str) -> str:
        """A name that must not have lost digits, or two of them may have become one."""
        cell, name = self.cells.get(column), self.name(column)
        if _ROUNDED.fullmatch(name) or (isinstance(cell, float) and abs(cell) > _LARGEST_EXACT):
            raise self.error(
                f"the {column} {quote(name)} was saved as a number, and lost its last digits. "
                "Format that column as text, and export it again."
            )
        return name

    def names(self, column: str) -> tuple[str, ...]:
        """The distinct entries of a list, or of text such as "a|b"."""
        cell = self.cells.get(column)
        if cell is None:
            return ()
        parts = cell if isinstance(cell, list) else written_list(cell)
        if parts is None:
            parts = self.clean(column, cell).split("|")
        return tuple(dict.fromkeys(filter(None, (self._name(column, part) for part in parts))))

    def number(self, column: str) -> float | None:
        written = self.text(column)
        if is_missing(written):
            return None
        if (number := as_number(written, self.decimal_commas)) is None:
            raise self.error(
                f"the {column} {quote(written)} isn't one clear number. Write it like 1234 or 0.5, "
                "with no thousands separator or unit, or leave it empty."
            )
        return number

    def _name(self, column: str, cell: Any) -> str:
        name = " ".join(self.clean(column, cell).split())
        if len(name) > limits.NAME_CHARACTERS:
            raise self.error(
                f"the {column} {quote(name)} has over {limits.NAME_CHARACTERS:,} characters. "
                "Shorten it, or check that this is the right column."
            )
        return name

    def clean(self, column: str, cell: Any) -> str:
        """A cell, or a part of one, as text."""
        if isinstance(cell, float):
            # Data frames turn a column of whole numbers with gaps into floats and NaN.
            return "" if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
        if isinstance(cell, list | dict | bytes):
            raise self.error(f"the {column} must be text, not a list, an object or bytes.")
        text = "" if cell is None else str(cell)
        if len(text) > limits.CELL_CHARACTERS:
            raise self.error(
                f"the {column} has over {limits.CELL_CHARACTERS:,} characters. Shorten it."
            )
        if not text.isprintable():
            text = _INVISIBLE.sub("", text)
        if not text.isascii():
            if _SURROGATE.search(text):
                raise self.error(f"the {column} holds half of a \\u escape pair. Remove it.")
            text = unicodedata.normalize("NFC", text).replace("\xa0", " ")
        return text.replace("\r\n", "\n").replace("\r", "\n").strip()
