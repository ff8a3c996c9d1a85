"""Vectors, remembered by their text's digest."""

import hashlib
from collections import OrderedDict
from collections.abc import Mapping

import numpy as np

# Texts. That is some 2,000 conversations under way, in 30 MB for MiniLM.
SERVING_CAPACITY = 20_000


def text_key(text: str) -> bytes:
    """A digest, so that the memory holds no conversation, and no long text makes it large."""
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


class Memory:
    """It forgets the one that was used longest ago.

    All its room is taken at the start. Vectors that were allocated one by one would lie between a
    model's passing buffers, and a server's heap would keep growing.
    """

    def __init__(self, capacity: int, width: int) -> None:
        self._table = np.full((capacity, width), 0, np.float32)
        self._rows: OrderedDict[bytes, int] = OrderedDict()

    def get(self, key: bytes) -> np.ndarray | None:
        """A view, which the next `add` may overwrite."""
        if (row := self._rows.get(key)) is None:
            return None
        self._rows.move_to_end(key)
        vector: np.ndarray = self._table[row]
        return vector

    def add(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        for key, vector in vectors.items():
            full = len(self._rows) == len(self._table)
            row = self._rows.popitem(last=False)[1] if full else len(self._rows)
            self._rows[key], self._table[row] = row, vector
