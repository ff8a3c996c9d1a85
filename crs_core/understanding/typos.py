"""Which of a set of words a typed word is one slip away from."""

from collections.abc import Iterable
from functools import lru_cache
from os.path import commonprefix

SHORTEST_WORD = 4
LONGEST_WORD = 24


class Typos:
    """A slip is a letter added, dropped or changed, or two swapped, and is not in the first.

    It leaves one half of a word as it was, so words are indexed by their two ends. That takes a
    quarter of the entries that indexing each deletion would.
    """

    def __init__(self, words: Iterable[str]) -> None:
        self._words: dict[tuple[int, int, str], list[str]] = {}
        for word in filter(_mendable, words):
            for key in _ends(word, len(word)):
                self._words.setdefault(key, []).append(word)
        self.near = lru_cache(maxsize=65_536)(self._near)

    def _near(self, typed: str) -> tuple[str, ...]:
        if not _mendable(typed):
            return ()
        lengths = range(len(typed) - 1, len(typed) + 2)
        alike = (w for n in lengths for key in _ends(typed, n) for w in self._words.get(key, ()))
        return tuple(word for word in dict.fromkeys(alike) if _one_slip(typed, word))


def _mendable(word: str) -> bool:
    return SHORTEST_WORD <= len(word) <= LONGEST_WORD and word.isalpha()


def _ends(word: str, length: int) -> tuple[tuple[int, int, str], ...]:
    """The letter between the two ends is in neither, so that a swap can't spoil both."""
    head = (length + 1) // 2
    return (length, 0, word[:head]), (length, 1, word[0] + word[len(word) - (length - head - 1) :])


def _one_slip(typed: str, word: str) -> bool:
    shared = len(commonprefix((typed, word)))
    left, right = typed[shared:], word[shared:]
    return left != right and (
        left[1:] in (right, right[1:])
        or left == right[1:]
        or (left[2:] == right[2:] and left[:2] == right[1::-1])
    )
