"""A message's knowledge and gold, read from the cells of its row."""

import re
import sys
from collections.abc import Iterable

from crs_core.data import limits
from crs_core.data.numbers import as_number, is_missing
from crs_core.data.report import Section, quote
from crs_core.data.rows import Row


def pool_of(pieces: Iterable[str], row: Row) -> tuple[str, ...]:
    """Each piece once, where it first stands. Pools overlap heavily, so they share strings."""
    pool = tuple(map(sys.intern, dict.fromkeys(filter(None, pieces))))
    if len(pool) > limits.POOL_PIECES:
        raise row.error(
            f"the knowledge has {len(pool):,} pieces, and a message may have up to "
            f"{limits.POOL_PIECES:,}. Keep those that bear on the conversation."
        )
    return pool


def read_pool(row: Row, section: Section) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The pool, and the positions in it of the pieces that `gold` points at in the file."""
    written = _pieces(row, section)
    pool = pool_of(written, row)
    if not all(written):
        section.note("Tidied, pools with blank pieces", row.place)
    if len(pool) < sum(map(bool, written)):
        section.note("Tidied, pools with repeated pieces", row.place)
    positions = (position for position in row.names("gold") if not is_missing(position))
    gold = (_gold_piece(row, position, written) for position in positions)
    return pool, tuple(dict.fromkeys(map(pool.index, gold)))


def _pieces(row: Row, section: Section) -> list[str]:
    """The pieces as they are written, blank ones included, since `gold` counts them."""
    cell = row.cells.get("knowledge")
    if not isinstance(cell, list | dict | bytes) and not row.text("knowledge"):
        return []
    if isinstance(cell, str):
        in_lines = "\n" in row.text("knowledge")
        if in_lines and "|" in cell:
            section.note("Split at line breaks and not at |, knowledge with both", row.place)
        cell = re.split(r"\r\n?|\n" if in_lines else r"\|", cell)
    elif not isinstance(cell, list):
        cell = [cell]
    for position, piece in enumerate(cell):
        if not isinstance(piece, str | None):
            raise row.error(
                f"knowledge piece {position} is {quote(str(piece))}, which isn't text. "
                'Write the knowledge like ["One sentence.", "Another."].'
            )
    return [row.clean("knowledge", piece) for piece in cell]


def _gold_piece(row: Row, position: str, written: list[str]) -> str:
    if not written:
        raise row.error(
            f"the gold {quote(position)} points into the knowledge, and this message has none. "
            "Add the knowledge, or leave the gold out."
        )
    number = as_number(position, row.decimal_commas)
    if number is None or not number.is_integer() or not 0 <= number < len(written):
        raise row.error(
            f"the gold {quote(position)} isn't a position in the knowledge, which runs from 0 to "
            f"{len(written) - 1}. Write one like 0, several like [0, 2], or leave it out."
        )
    if not (piece := written[int(number)]):
        raise row.error(
            f"the gold {quote(position)} points at a blank piece of the knowledge. "
            "Count from 0, blank pieces included."
        )
    return piece
