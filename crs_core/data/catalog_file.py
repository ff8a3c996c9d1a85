"""A catalogue file, read and described in the same way for `crs prepare` and `crs update`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from crs_core.data.formats import existing
from crs_core.data.formats.own_catalog import read_catalog
from crs_core.data.numbers import as_measure
from crs_core.data.reading import Reading
from crs_core.data.records import Catalog, Item
from crs_core.data.report import Section, quote
from crs_core.data.sources import Sources
from crs_core.garbage import collector_paused
from crs_core.understanding.words import phrase

# Each item is compared with so many earlier ones of its title, however many share it.
_MOST_COMPARED = 20


@collector_paused()
def read_catalog_file(
    file: str,
    attributes: Sequence[str],
    columns: Mapping[str, str],
    encoding: str = "utf-8",
    remembered: Mapping[str, str] = {},
) -> tuple[Catalog, Section]:
    """The catalogue, and its part of the report. The `remembered` headers may be gone."""
    sources = Sources(file, attributes, columns, encoding=encoding)
    sources.check()
    reading = Reading(columns={**remembered, **columns}, encoding=encoding)
    catalog = read_catalog(existing(file), attributes, reading)
    sources.check_mapped(reading.mapped)
    describe(catalog, reading.section)
    return catalog, reading.section


def describe(catalog: Catalog, section: Section) -> None:
    items = catalog.items
    having = {
        "year": sum(item.year is not None for item in items),
        "description": sum(bool(item.description) for item in items),
        **{name: sum(bool(i.attributes[name]) for i in items) for name in catalog.attributes},
    }
    if popular := sum(item.popularity is not None for item in items):
        having["popularity"] = popular
    shares = ", ".join(f"{name} {count:,}" for name, count in having.items())
    section.lines[:0] = [f"Items: {len(items):,}, of which with {shares}", *_ranges(catalog)]
    if not catalog.attributes:
        section.lines.append(
            "With no --attributes, there is little to rank by, filter on or give as a reason. "
            "Name the columns that customers may see."
        )
    for first, second in _duplicates(catalog):
        example = f"{quote(second.name)} under the ids {quote(first.id)} and {quote(second.id)}"
        section.note("Kept, likely duplicates", example)


def _ranges(catalog: Catalog) -> Iterator[str]:
    """The span of each attribute that holds numbers, or the value that spoils it."""
    for name in catalog.attributes:
        values = {value for item in catalog.items for value in item.attributes[name]}
        numbers = [number for number in map(as_measure, values) if number is not None]
        if numbers and name not in catalog.unranged:
            yield f"Filters by range: {name}, from {min(numbers):.15g} to {max(numbers):.15g}"
        elif 2 * len(numbers) > len(values):
            yield (
                f"No filter by range on {name}: {quote(catalog.unranged[name])} isn't one clear "
                "number in the others' unit."
            )


def _duplicates(catalog: Catalog) -> Iterator[tuple[Item, Item]]:
    titled: defaultdict[str, list[Item]] = defaultdict(list)
    for item in catalog.items:
        earlier = titled[phrase(item.title) or item.title]
        if twin := next((other for other in earlier if _alike(item, other)), None):
            yield twin, item
        elif len(earlier) < _MOST_COMPARED:
            earlier.append(item)


def _alike(item: Item, other: Item) -> bool:
    """Namesakes are told apart by their years, or by most of the attributes that both have."""
    if item.year != other.year and None not in (item.year, other.year):
        return False
    agreeing = [
        not set(values).isdisjoint(other.attributes[name])
        for name, values in item.attributes.items()
        if values and other.attributes[name]
    ]
    return not agreeing or 2 * sum(agreeing) > len(agreeing)
