"""Which items a query allows."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from crs_core.data.numbers import as_number
from crs_core.data.records import Catalog
from crs_core.inference.schema import Query, Range


class Filters:
    """An item with no value for an attribute passes no filter on it."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._rows: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
        for row, item in enumerate(catalog.items):
            year = () if item.year is None else (str(item.year),)
            for name, values in (*item.attributes.items(), ("year", year)):
                for value in values:
                    self._rows[name].setdefault(value.casefold(), []).append(row)

    def allowed(self, query: Query, mentioned: Iterable[str]) -> np.ndarray:
        """A mask over the catalogue."""
        allowed = np.ones(len(self._catalog), dtype=bool)
        for name, wanted in query.filters.items():
            passing = np.zeros_like(allowed)
            for value in self._values(name, wanted):
                passing[self._rows[name].get(value, [])] = True
            allowed &= passing
        excluded = [*query.exclude_ids, *(mentioned if query.exclude_mentioned else ())]
        allowed[[self._catalog.rows[item] for item in excluded if item in self._catalog]] = False
        return allowed

    def holding(self, values: Iterable[str]) -> list[int]:
        """The rows that have any of the case-folded values, under any attribute."""
        tables = [self._rows[name] for name in self._catalog.attributes]
        return list({row for value in values for rows in tables for row in rows.get(value, ())})

    def _values(self, name: str, wanted: list[str] | Range) -> list[str]:
        if isinstance(wanted, Range):
            return [value for value in self._rows[name] if _within(value, wanted)]
        return [value.strip().casefold() for value in wanted]


def _within(value: str, bounds: Range) -> bool:
    if (number := as_number(value)) is None:
        return False
    return (bounds.min is None or number >= bounds.min) and (
        bounds.max is None or number <= bounds.max
    )
