"""Which of several readings of the same words stands."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Protocol, TypeVar


class _Spanned(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


S = TypeVar("S", bound=_Spanned)


def without_overlaps(best_first: Iterable[S], length: int) -> list[S]:
    """In the order of their text, which has this `length`."""
    taken, kept = bytearray(length), []
    for each in best_first:
        if taken.find(1, each.start, each.end) < 0:
            taken[each.start : each.end] = b"\1" * (each.end - each.start)
            kept.append(each)
    return sorted(kept, key=attrgetter("start"))
