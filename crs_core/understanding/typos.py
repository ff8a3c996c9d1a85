"""Which of a set of words a typed word is one slip away from."""

from collections.abc import Collection

_SHORTEST = 4
_SHORTEST_KNOWN = 5
_LONGEST = 24


class Typos:
    """A slip is a letter added, dropped or changed, or two swapped, and is not in the first.

    Two words that a slip parts are the same with at most a letter less each, and are indexed so.
    """

    def __init__(self, words: Collection[str]) -> None:
        self._known = words
        self._words: dict[str, tuple[str, ...]] = {}
        for word in filter(_mendable, words):
            alone = (word,)
            for stub in _stubs(word):
                self._words[stub] = self._words.get(stub, ()) + alone

    def near(self, typed: str) -> tuple[str, ...]:
        # Short words are each a slip from many others, so a known one is taken as it stands.
        if not _mendable(typed) or (len(typed) < _SHORTEST_KNOWN and typed in self._known):
            return ()
        alike = {word: None for stub in _stubs(typed) for word in self._words.get(stub, ())}
        return tuple(word for word in alike if word != typed and _one_slip(typed, word))


def _mendable(word: str) -> bool:
    return _SHORTEST <= len(word) <= _LONGEST and word.isalpha()


def _stubs(word: str) -> list[str]:
    return [word, *(word[:place] + word[place + 1 :] for place in range(1, len(word)))]


def _one_slip(typed: str, word: str) -> bool:
    shared = 0
    for letter, other in zip(typed, word, strict=False):
        if letter != other:
            break
        shared += 1
    left, right = typed[shared:], word[shared:]
    return (
        left[1:] in (right, right[1:])
        or left == right[1:]
        or (left[2:] == right[2:] and left[:2] == right[1::-1])
    )
