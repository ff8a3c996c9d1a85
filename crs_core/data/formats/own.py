"""Users' own catalogue, requests and graph files."""

import re
from collections.abc import Sequence
from pathlib import Path

from crs_core.data import limits
from crs_core.data.reading import Reading, Request
from crs_core.data.records import Catalog, Item, Triple
from crs_core.data.report import quote
from crs_core.data.rows import Row
from crs_core.data.tables import Table, read_table

CATALOG_COLUMNS = ("id", "title", "year", "description")
REQUEST_COLUMNS = ("request", "item", "score", "rationale")
GRAPH_COLUMNS = ("head", "relation", "tail")

_DATED = re.compile(r"(.*\S)\s*\((\d{4})\)")
_LISTLIKE = re.compile(r"[,;]\D")
# A year that went through a float or a number format, or a date with its year in full.
_YEAR = re.compile(
    r"(-?\d{1,4}|\d[,. '\u202f]\d{3})(?:[.,]0{1,2})?"
    r"|(\d{4})[-/.]\d\d?[-/.]\d\d?(?:[ T].*)?"
    r"|\d\d?[-/.]\d\d?[-/.](\d{4})"
)


def split_year(name: str) -> tuple[str, int | None]:
    """The title and year in "Title (Year)"."""
    dated = _DATED.fullmatch(name)
    return (dated[1], int(dated[2])) if dated else (name, None)


def read_catalog(path: Path, attributes: Sequence[str], reading: Reading) -> Catalog:
    table = read_table(path, [*CATALOG_COLUMNS, *attributes], reading)
    table.require("id", "title", *attributes)
    items: list[Item] = []
    places: dict[str, str] = {}
    for row in table.rows:
        item = _item(row, attributes, reading)
        if item.id in places:
            raise row.error(
                f"the id {quote(item.id)} is also on {places[item.id]}. Give each item its own id."
            )
        if len(items) == limits.ITEMS:
            raise row.error(f"a catalogue holds up to {limits.ITEMS:,} items. Leave some out.")
        places[item.id] = row.place
        items.append(item)
    if table.others:
        option = quote(",".join([*attributes, *table.others]), width=400)
        reading.section.lines.append(
            f"Columns left out: {', '.join(table.others)}. To add them: --attributes {option}"
        )
    return Catalog(tuple(items), tuple(attributes))


def read_requests(path: Path, reading: Reading) -> list[Request]:
    table = read_table(path, REQUEST_COLUMNS, reading)
    table.require("request", "rationale" if "rationale" in table.headers else "item")
    list_others(table, reading)
    return [
        Request(
            row.text("request"),
            row.name("item"),
            row.number("score"),
            row.text("rationale"),
            row.place,
        )
        for row in table.rows
    ]


def read_graph(path: Path, reading: Reading) -> list[Triple]:
    table = read_table(path, GRAPH_COLUMNS, reading)
    table.require(*GRAPH_COLUMNS)
    list_others(table, reading)
    triples: dict[Triple, None] = {}
    for row in table.rows:
        parts = [" ".join(row.text(column).split()) for column in GRAPH_COLUMNS]
        if not all(parts):
            reading.section.note("Skipped, rows with an empty head, relation or tail", row.place)
        elif (triple := Triple(*parts)) in triples:
            reading.section.note("Skipped, repeated triples", row.place)
        else:
            triples[triple] = None
    return list(triples)


def list_others(table: Table, reading: Reading) -> None:
    if table.others:
        reading.section.lines.append(
            f"Columns left out: {', '.join(table.others)}. To use one: --column NAME=HEADER"
        )


def _item(row: Row, attributes: Sequence[str], reading: Reading) -> Item:
    item_id, name = row.name("id"), row.name("title")
    if not item_id or not name:
        raise row.error(
            f"the {'title' if item_id else 'id'} is empty. Fill it in, or delete the row."
        )
    title, stated = split_year(name)
    year = _year(row, reading)
    if year is None:
        year = stated
    elif stated != year:
        title = name
    values = {attribute: row.names(attribute) for attribute in attributes}
    for attribute, names in values.items():
        # It may be a list, or a name such as "Paris, Texas". The owner can tell.
        if len(names) == 1 and _LISTLIKE.search(names[0]):
            what = f"Kept as one {attribute}, since only | separates values"
            reading.section.note(what, f"{row.place}: {quote(names[0])}")
    return Item(item_id, title, year, row.text("description"), values)


def _year(row: Row, reading: Reading) -> int | None:
    text = row.text("year")
    if found := _YEAR.fullmatch(text.replace("−", "-")):
        # Exports write 0 for a year that they don't know.
        return int(re.sub(r"[^\d-]", "", found[1] or found[2] or found[3])) or None
    if text:
        reading.section.note("Left out, unclear years", f"{row.place}: {quote(text)}")
    return None
