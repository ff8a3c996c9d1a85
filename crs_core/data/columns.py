"""A catalogue's cells, read in the light of their whole column."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from crs_core.data import numbers
from crs_core.data.report import Section, quote

_LISTLIKE = re.compile(r"[,;]\D")
_SEPARATOR = re.compile("[,;]")
_MULTIPLES = {"": 1, "%": 1, "k": 1_000, "m": 1_000_000}
_COUNT = re.compile(r"(.*?) ?([kKmM%]?)\+?")


@dataclass(frozen=True)
class Column:
    """`places` has the place in the file of each cell."""

    name: str
    places: Collection[str]
    decimal_commas: bool
    section: Section

    def note(self, what: str, place: str, cell: str) -> None:
        self.section.note(what, f"{place}: {quote(cell)}")


def ids(cells: Sequence[str], column: Column) -> Sequence[str]:
    """`12.0` is 12 where every id is a whole number. Beside `12.1`, it is text like any other."""
    digits = [cell if cell.isdigit() else numbers.whole_number(cell) or "" for cell in cells]
    if not all(digits) or len(set(digits)) < len(cells):
        return cells
    for place, cell, plain in zip(column.places, cells, digits, strict=True):
        if plain != cell:
            column.note("Read as whole numbers, ids", place, cell)
    return digits


def popularities(cells: Sequence[str], column: Column) -> list[float | None]:
    """Counts are whole, so `1,200` and `1.200` are 1200 unless other cells have decimals."""
    mark = numbers.decimal_mark(set(cells))
    read = {cell: _count(cell, mark) for cell in set(cells)}
    for place, cell in zip(column.places, cells, strict=True):
        if read[cell] is None and cell:
            column.note("Left out, popularity that isn't a number from 0 up", place, cell)
        elif mark is None and cell and numbers.has_two_readings(cell):
            column.note("Read as thousands, popularity", place, cell)
    return [read[cell] for cell in cells]


def _count(cell: str, mark: str | None) -> float | None:
    """Also as shops show it: `1.2k` or `500+`."""
    found = _COUNT.fullmatch(cell)
    assert found
    text, multiple = found[1], _MULTIPLES[found[2].lower()]
    if numbers.has_two_readings(text):
        text = numbers.with_one_reading(text, mark)
    number = numbers.as_number(text)
    return None if number is None or number < 0 else number * multiple


def values(cells: Sequence[tuple[str, ...]], column: Column) -> list[tuple[str, ...]]:
    """An attribute's values, without what stands for none, and with numbers that filters read."""
    distinct = {value for cell in cells for value in cell}
    changes: dict[str, tuple[tuple[str, ...], str]] = {
        **_lists(cells, column.name),
        **_numbers(distinct, column),
        **dict.fromkeys(
            filter(numbers.is_placeholder, distinct), ((), f"Read as empty, {column.name} cells")
        ),
    }
    read = []
    for place, cell in zip(column.places, cells, strict=True):
        if not changes.keys().isdisjoint(cell):
            parts: list[str] = []
            for value in cell:
                new, what = changes.get(value, ((value,), ""))
                parts += new
                if what:
                    column.note(what, place, value)
            cell = tuple(dict.fromkeys(parts))
        read.append(cell)
    return read


def _lists(cells: Sequence[tuple[str, ...]], name: str) -> dict[str, tuple[tuple[str, ...], str]]:
    """A cell with commas may be a list, or a name such as "Paris, Texas".

    They are lists where no cell has a `|`, and most of their parts are whole cells elsewhere.
    """
    single = [cell[0] for cell in cells if len(cell) == 1]
    doubtful = list(filter(_LISTLIKE.search, single))
    parts = {v: tuple(filter(None, map(str.strip, _SEPARATOR.split(v)))) for v in doubtful}
    whole = set(single)
    alone = [part in whole for value in doubtful for part in parts[value]]
    if 2 * sum(alone) > len(alone) and all(len(cell) < 2 for cell in cells):
        return {v: (parts[v], f"Split at commas and semicolons, {name} cells") for v in parts}
    return {v: ((v,), f"Kept as one {name}, since only | separates values") for v in parts}


def _numbers(distinct: set[str], column: Column) -> dict[str, tuple[tuple[str, ...], str]]:
    """Where the column doesn't show how to read `1,200`, the file's separator does."""
    with_digits = [value for value in distinct if any(map(str.isdigit, value))]
    doubtful = list(filter(numbers.has_two_readings, with_digits))
    if any(numbers.as_measure(value) is None for value in set(with_digits).difference(doubtful)):
        return {}
    shown = numbers.decimal_mark(with_digits)
    mark = shown or ("," if column.decimal_commas else ".")
    what = f"Read with {quote(mark)} as the decimal mark, ambiguous {column.name} cells"
    return {v: ((numbers.with_one_reading(v, mark),), "" if shown else what) for v in doubtful}
