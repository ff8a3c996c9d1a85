"""Vectors, remembered by their text's digest."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterable, Mapping

import numpy as np

# Texts. That is some 2,000 conversations under way, in 30 MB for MiniLM.
SERVING_CAPACITY = 20_000


def text_key(text: str) -> bytes:
    """A digest, so that the memory holds no conversation, and no long text makes it large."""
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class Memory:
    """It forgets the one that was used longest ago. Threads may share it.

    All its room is taken at the start. Vectors that were allocated one by one would lie between a
    model's passing buffers, and a server's heap would keep growing.
    """

    def __init__(self, capacity: int, width: int) -> None:
        self._table = np.full((capacity, width), 0, np.float32)
        self._rows: OrderedDict[bytes, int] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, keys: Iterable[bytes]) -> dict[bytes, np.ndarray]:
        """Copies of those that it has."""
        with self._lock:
            rows = {key: self._rows[key] for key in keys if key in self._rows}
            for key in rows:
                self._rows.move_to_end(key)
            return dict(zip(rows, self._table[list(rows.values())], strict=True))

    def add(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        with self._lock:
            for key, vector in vectors.items():
                if key not in self._rows:
                    full = len(self._rows) == len(self._table)
                    row = self._rows.popitem(last=False)[1] if full else len(self._rows)
                    self._rows[key], self._table[row] = row, vector
