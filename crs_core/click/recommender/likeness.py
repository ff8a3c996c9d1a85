"""How much two items have in common, by the catalogue alone."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from crs_core.click.recommender.incidence import numbered
from crs_core.data.records import Catalog
from crs_core.understanding.words import phrase

# A word in a larger share of the titles, such as "the", marks no series.
COMMON_WORD = 0.01
LONGEST_SERIES = 20


class Likeness:
    """TF-IDF cosines of the attribute values, and of the titles' words."""

    def __init__(self, catalog: Catalog) -> None:
        most = max(COMMON_WORD * len(catalog), LONGEST_SERIES)
        tables = (
            _weighted((item.values for item in catalog.items), len(catalog)),
            _weighted((phrase(item.title).split() for item in catalog.items), most),
        )
        self._tables = [(table, table.T.tocsr()) for table in tables]

    def __call__(self, rows: Sequence[int]) -> Tensor:
        """[2, rows, items]. An item's likeness to itself is left at zero."""
        own = np.array(rows, dtype=np.int64)
        cosines = np.stack([(table[own] @ turned).toarray() for table, turned in self._tables])
        cosines[:, np.arange(len(own)), own] = 0
        return torch.from_numpy(cosines)


def _weighted(rows: Iterable[Iterable[Hashable]], most: float) -> csr_array:
    """Rows of length 1, without the terms that over `most` of them have."""
    table = numbered(rows)
    holders = table.sum(0)
    table = table * ((1 + np.log(table.shape[0] / holders)) * (holders <= most))
    lengths = np.sqrt((table * table).sum(1))
    unit = csr_array(table / np.maximum(lengths, 1)[:, None], dtype=np.float32)
    unit.eliminate_zeros()
    return unit
