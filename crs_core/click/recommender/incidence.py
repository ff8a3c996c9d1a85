"""Lists as sparse tables of ones, and products with such tables."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor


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


def times(weights: Tensor, table: csr_array) -> Tensor:
    """`weights @ table`, with a gradient. Its cost follows the table's entries, not its shape."""
    product: Tensor = _Times.apply(weights.float(), table)
    return product


class _Times(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, weights: Tensor, table: csr_array) -> Tensor:
        context.table = table
        return _product(weights, table)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        return _product(gradients[0], context.table.T), None


def _product(dense: Tensor, table: csr_array) -> Tensor:
    return torch.from_numpy(dense.detach().cpu().numpy() @ table).to(dense).contiguous()
