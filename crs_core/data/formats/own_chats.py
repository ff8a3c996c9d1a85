"""Users' own chats: a row for each message, or a line for each conversation."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from crs_core.data import limits
from crs_core.data.formats.own import list_others
from crs_core.data.pools import read_pool
from crs_core.data.reading import Reading
from crs_core.data.records import Conversation, Message, Role
from crs_core.data.report import quote
from crs_core.data.rows import Row, column_key, written_list
from crs_core.data.tables import read_table

_LABELS = ("items", "knowledge", "gold")
_MESSAGE_COLUMNS = ("role", "content", *_LABELS)
CHAT_COLUMNS = ("conversation_id", "id", "messages", *_MESSAGE_COLUMNS)

_ROLES: dict[str, Role] = {
    # After the first of each, as help desks and chat tools export them.
    **dict.fromkeys(("user", "customer", "client", "visitor", "guest", "human"), "user"),
    **dict.fromkeys(("assistant", "agent", "operator", "staff", "support", "bot"), "assistant"),
}
_UNSPOKEN = ("system", "developer", "tool")


def read_chats(path: Path, reading: Reading) -> list[Conversation]:
    table = read_table(path, CHAT_COLUMNS, reading, limits.MESSAGES)
    nested = "messages" in table.headers and "content" not in table.headers
    if not nested:
        unused = [table.headers[name] for name in ("id", "messages") if name in table.headers]
        table = replace(table, others=[*unused, *table.others])
        table.require("conversation_id", "role", "content")
    list_others(table, reading)
    chats: dict[str, list[Message]] = {}
    for row in table.rows:
        chat_id = row.id("conversation_id")
        if nested:
            chat_id = chat_id or row.id("id") or row.place
        elif not chat_id:
            raise row.error("the conversation_id is empty. Fill it in on every row.")
        messages = chats.setdefault(chat_id, [])
        if nested and messages:
            reading.section.note("Joined to an earlier line with the same id", row.place)
        for part in _message_rows(row, reading) if nested else [row]:
            if message := _message(part, reading):
                messages.append(message)
    for chat_id in (chat_id for chat_id, messages in chats.items() if not messages):
        reading.section.note("Skipped, conversations with no messages", quote(chat_id))
    return [Conversation(id, tuple(messages)) for id, messages in chats.items() if messages]


def _message_rows(row: Row, reading: Reading) -> Iterator[Row]:
    messages = _unpacked(row, "messages").cells["messages"]
    if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
        raise row.error('"messages" must be a list like [{"role": "user", "content": "Hi"}].')
    for number, message in enumerate(messages, 1):
        cells = {
            key if key in _MESSAGE_COLUMNS else column_key(key): message[key] for key in message
        }
        for column, header in reading.columns.items():
            if column in _MESSAGE_COLUMNS and column_key(header) in cells:
                cells[column] = cells.pop(column_key(header))
                reading.mapped.add(column)
        part = Row(row.file, f"{row.place}, message {number}", cells)
        if "content" not in cells:
            raise part.error('it has no "content". Add it, or pass --column content=KEY.')
        for key in cells:
            if key not in _MESSAGE_COLUMNS:
                reading.section.note(f"Left out, the message field {quote(key)}", part.place)
        yield part


def _message(row: Row, reading: Reading) -> Message | None:
    role, content = row.text("role").casefold(), row.text("content")
    if role in _UNSPOKEN:
        reading.section.note(f"Skipped, {role} messages", row.place)
        return None
    if role not in _ROLES:
        raise row.error(f'the role is {quote(row.text("role"))}. Write "user" or "assistant".')
    if role != _ROLES[role]:
        reading.section.note(f"Read as {_ROLES[role]}, {role} messages", row.place)
    if content and row.cells.keys().isdisjoint(_LABELS):
        return Message(_ROLES[role], content)
    for column in _LABELS:
        row = _unpacked(row, column)
    # An empty cell says nothing, so the linker decides. An empty list says that there are none.
    items = row.names("items") or (() if row.cells.get("items") == [] else None)
    if not content and not items:
        reading.section.note("Skipped, empty messages", row.place)
        return None
    pool, gold = read_pool(row, reading.section)
    if pool and _ROLES[role] == "user":
        reading.section.note("Unused, knowledge on a user's message, not on its reply", row.place)
    return Message(_ROLES[role], content, items, pool, gold)


def _unpacked(row: Row, column: str) -> Row:
    """With a list in place of a cell that is written as one."""
    cell = row.cells.get(column)
    if not (isinstance(cell, str) and (cell := cell.strip()).startswith("[") and cell[-1] == "]"):
        return row
    if (listed := written_list(cell)) is None:
        raise row.error(f'the {column} cell isn\'t a JSON list. Write it like ["a", "b"].')
    return replace(row, cells={**row.cells, column: listed})
