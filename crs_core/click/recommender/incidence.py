"""Lists as sparse tables of ones."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array


def incidence(rows: Sequence[Sequence[int]], width: int) -> csr_array:
    """[rows, width]: 1 in the columns that each row lists, once each."""
    columns = np.array([column for row in rows for column in row], dtype=np.int64)
    starts = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns), np.float32), columns, starts), (len(rows), width))


def numbered(rows: Iterable[Iterable[Hashable]]) -> csr_array:
    """As `incidence`, with a column for each distinct thing in the rows."""
    numbers: dict[Hashable, int] = {}
    lists = [[numbers.setdefault(x, len(numbers)) for x in dict.fromkeys(row)] for row in rows]
    return incidence(lists, len(numbers))
