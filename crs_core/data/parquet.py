"""How each kind of record is laid out in Parquet."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from crs_core.data.records import Catalog, Conversation, Item, Message, Split, Suggestion, Triple
from crs_core.errors import UserError

_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_MESSAGE = {
    "role": _TEXT,
    "content": _TEXT,
    "items": _TEXTS,
    "knowledge": _TEXTS,
    "gold": pa.list_(pa.int32()),
}
_CHAT = {"id": _TEXT, "split": _TEXT, "messages": pa.list_(pa.struct(_MESSAGE))}
_ITEM = {"id": _TEXT, "title": _TEXT, "year": pa.int32(), "description": _TEXT}
_SUGGESTION = {
    "request": _TEXT,
    "item": _TEXT,
    "score": pa.float64(),
    "rationale": _TEXT,
    "split": _TEXT,
}
_TRIPLE = {"head": _TEXT, "relation": _TEXT, "tail": _TEXT}


def write_catalog(path: Path, catalog: Catalog) -> None:
    """The attributes follow the four fixed columns, so the file alone says which there are."""
    columns = _columns(catalog.items, _ITEM)
    for name in catalog.attributes:
        columns[name] = pa.array([item.attributes[name] for item in catalog.items], _TEXTS)
    _write(path, columns)


def read_catalog(path: Path) -> Catalog:
    columns = _read(path)
    attributes = tuple(name for name in columns if name not in _ITEM)
    items = (
        Item(id, title, year, text, dict(zip(attributes, map(tuple, values), strict=True)))
        for id, title, year, text, *values in zip(*columns.values(), strict=True)
    )
    return Catalog(tuple(items), attributes)


def write_chats(path: Path, chats: Sequence[Conversation]) -> None:
    messages = [
        [(m.role, m.content, m.items, m.knowledge, m.gold) for m in chat.messages] for chat in chats
    ]
    columns = _columns(chats, {"id": _TEXT, "split": _TEXT})
    _write(path, {**columns, "messages": pa.array(messages, _CHAT["messages"])})


def read_chats(path: Path, split: Split) -> list[Conversation]:
    columns = _read(path, split)
    return [
        Conversation(id, tuple(map(_message, messages)), split)
        for id, messages in zip(columns["id"], columns["messages"], strict=True)
    ]


def write_suggestions(path: Path, suggestions: Sequence[Suggestion]) -> None:
    _write(path, _columns(suggestions, _SUGGESTION))


def read_suggestions(path: Path, split: Split) -> list[Suggestion]:
    return list(map(Suggestion, *_read(path, split).values()))


def write_triples(path: Path, triples: Sequence[Triple]) -> None:
    _write(path, _columns(triples, _TRIPLE))


def read_triples(path: Path) -> list[Triple]:
    return list(map(Triple, *_read(path).values()))


def _message(row: dict[str, Any]) -> Message:
    items, knowledge = tuple(row["items"]), tuple(row["knowledge"])
    # Format 1 kept one position or none.
    gold = (row["gold"],) if isinstance(row["gold"], int) else tuple(row["gold"] or ())
    return Message(row["role"], row["content"], items, knowledge, gold)


def _columns(records: Sequence[object], types: dict[str, Any]) -> dict[str, Any]:
    return {
        name: pa.array([getattr(record, name) for record in records], kind)
        for name, kind in types.items()
    }


def _write(path: Path, columns: dict[str, Any]) -> None:
    pq.write_table(pa.table(columns), path, compression="zstd")


def _read(path: Path, split: Split | None = None) -> dict[str, list[Any]]:
    try:
        with pq.ParquetFile(path) as file:
            table = file.read()
    except pa.ArrowException as error:
        raise UserError(f"{path} is damaged. Copy it or make it again.") from error
    if split:
        wanted = [name == split for name in table["split"].to_pylist()]
        table = table.filter(pa.array(wanted, pa.bool_()))
    return table.to_pydict()
