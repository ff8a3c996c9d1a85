"""Tokens that a decoder may not write next, for any generator."""

from collections.abc import Sequence


def repeating(tokens: list[int], size: int) -> list[int]:
    """The next tokens with which a run of `size` would stand twice."""
    recent, starts = tokens[1 - size :], range(len(tokens) - size + 1)
    return [tokens[n + size - 1] for n in starts if tokens[n : n + size - 1] == recent]


def cells(columns: Sequence[Sequence[int]]) -> tuple[list[int], list[int]]:
    """An index into a table, from each row's columns."""
    rows = [row for row, own in enumerate(columns) for _ in own]
    return rows, [column for own in columns for column in own]
