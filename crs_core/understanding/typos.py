"""Which of a set of words a typed word is one slip away from."""

from collections.abc import Collection
from functools import lru_cache

_SHORTEST = 4
_SHORTEST_KNOWN = 5
_LONGEST = 24


class Typos:
    """A slip is a letter added, dropped or changed, or two swapped, and is not in the first.

    It leaves one half of a word as it was, so words are indexed by their two ends.
    """

    def __init__(self, words: Collection[str]) -> None:
        self._known = words
        self._words: dict[tuple[int, int, str], list[str]] = {}
        for word in filter(_mendable, words):
            for key in _ends(word, len(word)):
                self._words.setdefault(key, []).append(word)
        self.near = lru_cache(maxsize=65_536)(self._near)

    def _near(self, typed: str) -> tuple[str, ...]:
        # Short words are each a slip from many others, so a known one is taken as it stands.
        if not _mendable(typed) or (len(typed) < _SHORTEST_KNOWN and typed in self._known):
            return ()
        lengths = range(len(typed) - 1, len(typed) + 2)
        alike = (w for n in lengths for key in _ends(typed, n) for w in self._words.get(key, ()))
        return tuple(word for word in dict.fromkeys(alike) if _one_slip(typed, word))


def _mendable(word: str) -> bool:
    return _SHORTEST <= len(word) <= _LONGEST and word.isalpha()


def _ends(word: str, length: int) -> tuple[tuple[int, int, str], ...]:
    """The letter between the two ends is in neither, so that a swap can't spoil both."""
    head = (length + 1) // 2
    return (length, 0, word[:head]), (length, 1, word[0] + word[len(word) - (length - head - 1) :])


def _one_slip(typed: str, word: str) -> bool:
    shared = 0
    for letter, other in zip(typed, word, strict=False):
        if letter != other:
            break
        shared += 1
    left, right = typed[shared:], word[shared:]
    return left != right and (
        left[1:] in (right, right[1:])
        or left == right[1:]
        or (left[2:] == right[2:] and left[:2] == right[1::-1])
    )
