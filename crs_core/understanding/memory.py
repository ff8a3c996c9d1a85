"""What has been worked out once, kept within bounds that no request can move."""

import pickle
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

from crs_core.encoding.memory import text_key

P = ParamSpec("P")
T = TypeVar("T")

# These are for each function that remembers.
MOST_BYTES, MOST_WORDS = 4_000_000, 30_000
# What Python spends on an entry, beside its result.
ENTRY_BYTES = 150
# A longer one is seldom typed twice.
LONGEST_WORD = 24


def by_message(read: Callable[P, T]) -> Callable[P, T]:
    """For a function of one message, which every later request of its conversation repeats.

    The key is a digest of the arguments' `repr`. The result must give places, and never the text.
    It is kept pickled, so its size is known and no caller can change it. A dataclass is
    quicker to pickle without slots.
    """
    recent: dict[bytes, bytes] = {}
    older: dict[bytes, bytes] = {}
    size = 0

    @wraps(read)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
        nonlocal recent, older, size
        key = text_key(repr((args, kwargs)))
        if kept := recent.get(key) or older.get(key):
            result: T = pickle.loads(kept)
        else:
            kept = pickle.dumps(result := read(*args, **kwargs))
        if key not in recent and (cost := ENTRY_BYTES + len(kept)) <= MOST_BYTES // 2:
            if size + cost > MOST_BYTES // 2:
                recent, older, size = {}, recent, 0
            recent[key] = kept
            size += cost
        return result

    return remembering


def by_word(read: Callable[[str], T]) -> Callable[[str], T]:
    """Unlike `lru_cache` it keeps no long word, where each could be a whole message."""

    class Words(dict[str, T]):
        def __missing__(self, word: str) -> T:
            result = read(word)
            if len(word) <= LONGEST_WORD:
                if len(self) >= MOST_WORDS:
                    self.clear()
                self[word] = result
            return result

    return Words().__getitem__
