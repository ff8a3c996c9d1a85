"""How much two items have in common, by the catalogue alone."""

from collections.abc import Hashable, Iterable

import numpy as np
import torch
from scipy.sparse import block_diag, csr_array, hstack
from torch import Tensor

from crs_core.click.recommender.candidates import Candidates
from crs_core.click.recommender.incidence import numbered, times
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
        self._terms, self._holders = block_diag(tables, "csr"), hstack(tables).T.tocsr()

    def __call__(self, pulls: Tensor, named: Tensor, candidates: Candidates) -> Tensor:
        """The candidates' cosines with the `named` items, summed by `pulls` [rows, 2, named].

        An item's likeness to itself counts as zero.
        """
        rows = named.cpu().numpy()
        held = self._terms[np.append(rows, rows + self._holders.shape[1])]
        terms, places = np.unique(held.indices, return_inverse=True)
        held = csr_array((held.data, places, held.indptr), (held.shape[0], len(terms)))
        sums = times(times(pulls.flatten(1), held), candidates.among(self._holders[terms]))
        itself = torch.from_numpy(np.diff(held.indptr) > 0).view(2, -1).to(pulls.device)
        return sums.index_add(1, candidates.columns(named), (pulls * itself).sum(1), alpha=-1)


def _weighted(rows: Iterable[Iterable[Hashable]], most: float) -> csr_array:
    """Rows of length 1, without the terms that over `most` of them have."""
    table = numbered(rows)
    holders = table.sum(0)
    table = table * ((1 + np.log(table.shape[0] / holders)) * (holders <= most))
    lengths = np.sqrt((table * table).sum(1))
    unit = csr_array(table / np.maximum(lengths, 1)[:, None], dtype=np.float32)
    unit.eliminate_zeros()
    return unit
