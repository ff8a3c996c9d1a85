"""Which items a query allows."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, partial

import numpy as np

from crs_core.data.facts import YEAR
from crs_core.data.numbers import as_measure
from crs_core.data.records import Catalog
from crs_core.inference.schema import Query, Range
from crs_core.understanding.words import phrase


class Filters:
    """An item with no value for an attribute passes no filter on it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._titled: defaultdict[str, list[int]] = defaultdict(list)
        self._rows, self._numbers = cache(self._holders), cache(self._measured)
        for row, item in enumerate(catalog.items):
            self._titled[phrase(item.title) or item.title].append(row)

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
                if year == item.year or None in (year, item.year):
                    named[row] = True
        return named

    def passing(self, name: str, wanted: list[str] | Range) -> np.ndarray:
        """A mask of the items that have one of the values, or one in the range."""
        passing = np.zeros(len(self._catalog), dtype=bool)
        if isinstance(wanted, Range):
            numbers, rows = self._numbers(name)
            low = -np.inf if wanted.min is None else wanted.min
            high = np.inf if wanted.max is None else wanted.max
            passing[rows[(low <= numbers) & (numbers <= high)]] = True
        else:
            for value in {value.strip().casefold() for value in wanted}:
                passing[self._rows(name).get(value, [])] = True
        return passing

    def _holders(self, name: str) -> "dict[str, array[int]]":
        """Each value's rows, in an array, which numpy needn't convert at every request."""
        holders: defaultdict[str, array[int]] = defaultdict(partial(array, "q"))
        for row, item in enumerate(self._catalog.items):
            for value in item.attributes.get(name, ()):
                holders[value.casefold()].append(row)
            if name == YEAR and item.year is not None:
                holders[str(item.year)].append(row)
        return holders

    def _measured(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """Each of the attribute's numbers, and its item's row."""
        holders = self._rows(name)
        numbers = np.array(list(map(as_measure, holders)), dtype=float)
        rows = np.concatenate([np.zeros(0, int), *holders.values()])
        return numbers.repeat(list(map(len, holders.values()))), rows
