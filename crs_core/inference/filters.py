"""Which items a query allows."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from crs_core.data.numbers import as_measure
from crs_core.data.records import Catalog
from crs_core.inference.schema import Query, Range
from crs_core.understanding.words import phrase


class Filters:
    """An item with no value for an attribute passes no filter on it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._titled: defaultdict[str, list[int]] = defaultdict(list)
        self._numbers: dict[str, list[tuple[str, float]]] = {}
        self._rows: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
        for row, item in enumerate(catalog.items):
            self._titled[phrase(item.title) or item.title].append(row)
            year = () if item.year is None else (str(item.year),)
            for name, values in (*item.attributes.items(), ("year", year)):
                for value in values:
                    self._rows[name].setdefault(value.casefold(), []).append(row)

    def allowed(self, query: Query, named: np.ndarray) -> np.ndarray:
        """A mask over the catalogue, as `named` is."""
        allowed = np.ones(len(self._catalog), dtype=bool)
        for name, wanted in query.filters.items():
            allowed &= self.passing(name, wanted)
        rows = self._catalog.rows
        allowed[[rows[item] for item in query.exclude_ids if item in rows]] = False
        return allowed & ~named if query.exclude_mentioned else allowed

    def named(self, mentioned: Iterable[str]) -> np.ndarray:
        """A mask of the items and their twins, which have the same title and no other year."""
        named = np.zeros(len(self._catalog), dtype=bool)
        for item in map(self._catalog.__getitem__, set(mentioned)):
            for row in self._titled[phrase(item.title) or item.title]:
                year = self._catalog.items[row].year
                named[row] |= year == item.year or None in (year, item.year)
        return named

    def passing(self, name: str, wanted: list[str] | Range) -> np.ndarray:
        """A mask of the items that have one of the values, or one in the range."""
        passing = np.zeros(len(self._catalog), dtype=bool)
        for value in self._values(name, wanted):
            passing[self._rows[name].get(value, [])] = True
        return passing

    def _values(self, name: str, wanted: list[str] | Range) -> list[str]:
        if not isinstance(wanted, Range):
            return [value.strip().casefold() for value in wanted]
        if name not in self._numbers:
            read = ((value, as_measure(value)) for value in self._rows[name])
            self._numbers[name] = [(value, number) for value, number in read if number is not None]
        return [value for value, number in self._numbers[name] if _within(number, wanted)]


def _within(number: float, bounds: Range) -> bool:
    return (bounds.min is None or number >= bounds.min) and (
        bounds.max is None or number <= bounds.max
    )
