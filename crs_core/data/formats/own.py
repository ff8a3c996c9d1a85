"""Users' own requests and graph files."""

from pathlib import Path

from crs_core.data.reading import Reading, Request
from crs_core.data.records import Triple
from crs_core.data.tables import Table, read_table

REQUEST_COLUMNS = ("request", "item", "score", "rationale")
GRAPH_COLUMNS = ("head", "relation", "tail")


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
        if reading.catalog:
            parts[::2] = (reading.catalog.id_of(node) or node for node in parts[::2])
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
