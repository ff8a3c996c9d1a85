"""How often the training chats name each item, and the items that they name together."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from crs_core.click.recommender.candidates import Candidates
from crs_core.click.recommender.incidence import incidence, times

# A large catalogue keeps fewer partners for each item.
MOST_PARTNERS, FEWEST_PARTNERS, MOST_PAIRS = 256, 32, 3_200_000
# A pair's count is divided by these powers of its two items' counts, each with a few added.
NAMED_POWER, PARTNER_POWER, SMOOTHING = 0.4, 0.7, 3
SHARPNESS = 30


class Company(nn.Module):
    """It keeps each item's commonest partners, and has nothing to learn."""

    chats: Tensor
    """[items]: how many chats name the item."""
    partners: Tensor
    """[items, partners]"""
    shared: Tensor
    """[items, partners]: how many chats name both."""

    def __init__(self, items: int) -> None:
        super().__init__()
        shape = (items, min(items, MOST_PARTNERS, max(FEWEST_PARTNERS, MOST_PAIRS // items)))
        self.register_buffer("chats", torch.zeros(items, dtype=torch.int32))
        self.register_buffer("partners", torch.zeros(shape, dtype=torch.int32))
        self.register_buffer("shared", torch.zeros(shape, dtype=torch.int32))

    def count(self, chats: Sequence[Sequence[int]]) -> None:
        """From each chat's distinct items. The chats' order doesn't matter."""
        table = incidence(chats, len(self.chats))
        self.raise_to(table.sum(0), table.T @ table)

    def raise_to(self, counts: np.ndarray, pairs: csr_array) -> None:
        """Each count becomes the higher of the two, as newer data may hold the older chats too."""
        counts = np.maximum(counts, self.chats.cpu().numpy())
        pairs = pairs.maximum(self.pairs(slice(None))).tocoo()
        item, partner, shared = (
            each[pairs.row != pairs.col] for each in (*pairs.coords, pairs.data)
        )
        # Of two partners that were met equally often, the rarer says more.
        order = np.lexsort((partner, counts[partner], -shared, item))
        item, partner, shared = item[order], partner[order], shared[order]
        rank = np.arange(len(item)) - np.searchsorted(item, item)
        kept = rank < self.partners.shape[1]
        self.chats.copy_(torch.from_numpy(counts))
        for buffer, values in ((self.partners, partner), (self.shared, shared)):
            buffer[item[kept], rank[kept]] = torch.from_numpy(values[kept]).to(buffer)

    def pairs(self, rows: Tensor | slice) -> csr_array:
        """[rows, items]: how many chats name both."""
        shared, partners = self.shared[rows].cpu().numpy(), self.partners[rows].cpu().numpy()
        starts = np.append(0, np.count_nonzero(shared, axis=1).cumsum())
        entries = (shared[shared > 0].astype(np.float32), partners[shared > 0], starts)
        return csr_array(entries, (len(shared), len(self.chats)))

    def forward(
        self, weights: Tensor, named: Tensor, candidates: Candidates, own: Tensor | None
    ) -> Tensor:
        """How well each candidate goes with the `named` items, by their `weights` [rows, named].

        A chat that was counted would find its own targets here. So `own` [rows, candidates] marks
        all of its items, and the scores are those of counts that never saw it.
        """
        shared, chats = candidates.among(self.pairs(named)), candidates.of(self.chats) + SMOOTHING
        counted = 0 if own is None else own[:, candidates.columns(named)].int()
        weights = weights * (self.chats[named] - counted + SMOOTHING) ** -NAMED_POWER
        together = times(weights, shared)
        if own is not None:
            together = (together - own * times(weights, shared.sign())).clamp(min=0)
            chats = chats - own.int()
        return (SHARPNESS * together * chats**-PARTNER_POWER).log1p()
