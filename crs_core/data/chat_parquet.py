"""Chats in Parquet. Pools repeat heavily, so a piece is stored, and read, once for each split."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, islice, pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from crs_core.data.parquet import opened
from crs_core.data.records import SPLITS, Conversation, Message, Split

_FIELDS = {
    "role": pa.string(),
    "content": pa.string(),
    "items": pa.list_(pa.string()),
    "gold": pa.list_(pa.int32()),
}
_PIECES = "messages.list.element.knowledge.list.element"


def write_chats(path: Path, chats: Sequence[Conversation]) -> None:
    with pq.ParquetWriter(
        path,
        _table([]).schema,
        compression="zstd",
        # Past this size, Parquet would give up the dictionary and spell out every piece.
        dictionary_pagesize_limit=1 << 30,
        store_schema=False,
    ) as writer:
        for split in SPLITS:
            if part := [chat for chat in chats if chat.split == split]:
                writer.write_table(_table(part))


def read_chats(path: Path, split: Split) -> list[Conversation]:
    chats: list[Conversation] = []
    with opened(path, read_dictionary=[_PIECES]) as file:
        for group in range(file.num_row_groups):
            # `write_chats` starts a group for each split.
            if file.read_row_group(group, ["split"])["split"][0].as_py() == split:
                chats += _chats(file.read_row_group(group), split)
    # Decoding takes several times the result's size, which Arrow would keep for reuse.
    pa.default_memory_pool().release_unused()
    return chats


def _table(chats: Sequence[Conversation]) -> pa.Table:
    messages = [message for chat in chats for message in chat.messages]
    pools = [message.knowledge for message in messages]
    rows = {piece: row for row, piece in enumerate(dict.fromkeys(chain.from_iterable(pools)))}
    pieces = pa.DictionaryArray.from_arrays(
        pa.array([rows[piece] for pool in pools for piece in pool], pa.int32()),
        pa.array(list(rows), pa.string()),
    )
    fields = {
        name: pa.array([getattr(message, name) for message in messages], kind)
        for name, kind in _FIELDS.items()
    }
    fields["knowledge"] = _lists(pieces, pools)
    structs = pa.StructArray.from_arrays(list(fields.values()), list(fields))
    return pa.table(
        {
            "id": pa.array([chat.id for chat in chats], pa.string()),
            "split": pa.array([chat.split for chat in chats], pa.string()),
            "messages": _lists(structs, [chat.messages for chat in chats]),
        }
    )


def _lists(values: pa.Array, groups: Sequence[Sequence[object]]) -> pa.ListArray:
    offsets = pa.array(list(accumulate(map(len, groups), initial=0)), pa.int32())
    return pa.ListArray.from_arrays(offsets, values)


def _chats(table: pa.Table, split: Split) -> Iterator[Conversation]:
    lists = table["messages"].combine_chunks()
    structs = lists.flatten()
    columns = [structs.field(name).to_pylist() for name in _FIELDS]
    messages = (
        Message(role, text, tuple(items), pool, tuple(gold))
        for role, text, items, gold, pool in zip(
            *columns, _pools(structs.field("knowledge")), strict=True
        )
    )
    sizes = lists.value_lengths().to_pylist()
    for chat_id, size in zip(table["id"].to_pylist(), sizes, strict=True):
        yield Conversation(chat_id, tuple(islice(messages, size)), split)


def _pools(lists: pa.ListArray) -> Iterator[tuple[str, ...]]:
    texts = lists.values.dictionary.to_numpy(zero_copy_only=False)
    rows = lists.values.indices.to_numpy()
    for start, end in pairwise(lists.offsets.to_pylist()):
        yield tuple(texts[rows[start:end]].tolist()) if start < end else ()
