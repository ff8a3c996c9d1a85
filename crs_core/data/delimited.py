"""CSV and TSV as spreadsheets save them.

This uses the standard library's reader, since pyarrow's can't say which row is at fault.
"""

import csv
import io
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from crs_core.data import limits
from crs_core.data.report import Section, quote
from crs_core.errors import UserError

_DELIMITERS = ",\t;|"
_HEADER_WITHIN = 30  # rows
_HEADER_CHARACTERS = 1 << 20

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header_row: int
    header: list[str]


def find_layout(text: str, known: Callable[[list[str]], int]) -> Layout:
    """The delimiter and row that give the most known columns, and then the most columns."""
    layouts = [Layout(",", 1, [])]
    for delimiter in _DELIMITERS:
        # A wrong delimiter can make the rest of the file look like one cell.
        with suppress(csv.Error):
            rows = _reader(text[:_HEADER_CHARACTERS], delimiter, strict=False)
            for number, cells in enumerate(islice(rows, _HEADER_WITHIN), 1):
                if any(map(str.strip, cells)):
                    layouts.append(Layout(delimiter, number, [cell.strip() for cell in cells]))
    return max(layouts, key=lambda it: (known(it.header), len(it.header) > 1, -it.header_row))


def read_cells(
    file: str, text: str, layout: Layout, section: Section
) -> Iterator[tuple[int, list[str]]]:
    """The rows below the header, numbered as a spreadsheet numbers them."""
    width = len(layout.header)
    number = 0
    try:
        for number, cells in enumerate(_rows(text, layout), 1):
            if number == layout.header_row:
                continue
            if not any(map(str.strip, cells)):
                section.note("Skipped, empty rows", f"row {number}")
            elif number < layout.header_row:
                section.note("Skipped, rows above the header", f"row {number}: {quote(cells[0])}")
            elif cells[0].lstrip("\ufeff") == layout.header[0] and cells[1:] == layout.header[1:]:
                section.note("Skipped, repeats of the header", f"row {number}")
            elif any(map(str.strip, cells[width:])):
                raise UserError(
                    f"{file}, row {number}: it has {len(cells)} cells and the header has {width}. "
                    f"Put double quotes around a cell that contains {layout.delimiter!r}."
                )
            else:
                if len(cells) < width and any(layout.header[len(cells) :]):
                    section.note("Kept, rows whose last cells are missing", f"row {number}")
                yield number, cells
    except csv.Error as error:
        raise UserError(
            f"{file}, row {number + 1}: a quote isn't closed where its cell ends, or the cell has "
            f"over {limits.CELL_CHARACTERS:,} characters. Put double quotes around the whole "
            'cell, and write "" for each one inside it.'
        ) from error


def count_rows(text: str, layout: Layout) -> int:
    """Those below the header that aren't empty, many times faster than they can be read."""
    count = 0
    with suppress(csv.Error):
        for cells in islice(_rows(text, layout), layout.header_row, None):
            count += any(cells)
    return count


def _rows(text: str, layout: Layout) -> Iterator[list[str]]:
    """Many programs write TSV with no quoting, and then a cell may well begin with a quote."""
    if layout.delimiter == "\t" and '"' in text:
        try:
            deque(_reader(text, "\t", strict=True), maxlen=0)
        except csv.Error:
            lines = [line.rstrip("\n") for line in io.StringIO(text, newline=None)]
            below = filter(None, lines[layout.header_row :])
            if all(line.count("\t") + 1 == len(layout.header) for line in below):
                return (line.split("\t") for line in lines)
    return _reader(text, layout.delimiter, strict=True)


def _reader(text: str, delimiter: str, strict: bool) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
