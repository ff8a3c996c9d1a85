"""How the catalogue, requests and the graph are laid out in Parquet."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from crs_core.data.records import Catalog, Item, Split, Suggestion, Triple
from crs_core.errors import UserError

_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_ITEM = {
    "id": _TEXT,
    "title": _TEXT,
    "year": pa.int32(),
    "description": _TEXT,
    "popularity": pa.float64(),
}
_SUGGESTION = {
    "request": _TEXT,
    "item": _TEXT,
    "score": pa.float64(),
    "rationale": _TEXT,
    "split": _TEXT,
}
_TRIPLE = {"head": _TEXT, "relation": _TEXT, "tail": _TEXT}


def write_catalog(path: Path, catalog: Catalog) -> None:
    """The attributes follow the fixed columns, so the file alone says which there are."""
    columns = _columns(catalog.items, _ITEM)
    for name in catalog.attributes:
        columns[name] = pa.array([item.attributes[name] for item in catalog.items], _TEXTS)
    _write(path, columns)


def read_catalog(path: Path) -> Catalog:
    columns = _read(path)
    attributes = tuple(name for name in columns if name not in _ITEM)
    items = (
        Item(id, title, year, text, dict(zip(attributes, map(tuple, values), strict=True)), prior)
        for id, title, year, text, prior, *values in zip(*columns.values(), strict=True)
    )
    return Catalog(tuple(items), attributes)


def write_suggestions(path: Path, suggestions: Sequence[Suggestion]) -> None:
    _write(path, _columns(suggestions, _SUGGESTION))


def read_suggestions(path: Path, split: Split) -> list[Suggestion]:
    return list(map(Suggestion, *_read(path, split).values()))


def write_triples(path: Path, triples: Sequence[Triple]) -> None:
    _write(path, _columns(triples, _TRIPLE))


def read_triples(path: Path) -> list[Triple]:
    return list(map(Triple, *_read(path).values()))


@contextmanager
def opened(path: Path, read_dictionary: Sequence[str] | None = None) -> Iterator[pq.ParquetFile]:
    try:
        with pq.ParquetFile(path, read_dictionary=read_dictionary) as file:
            yield file
    except pa.ArrowException as error:
        raise UserError(f"{path} is damaged. Copy it or make it again.") from error


def _columns(records: Sequence[object], types: dict[str, Any]) -> dict[str, Any]:
    return {
        name: pa.array([getattr(record, name) for record in records], kind)
        for name, kind in types.items()
    }


def _write(path: Path, columns: dict[str, Any]) -> None:
    pq.write_table(pa.table(columns), path, compression="zstd")


def _read(path: Path, split: Split | None = None) -> dict[str, list[Any]]:
    with opened(path) as file:
        table = file.read()
    if split:
        wanted = [name == split for name in table["split"].to_pylist()]
        table = table.filter(pa.array(wanted, pa.bool_()))
    return table.to_pydict()
