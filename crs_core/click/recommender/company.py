"""The items that the training chats name together."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from crs_core.click.recommender.incidence import incidence

MOST_PARTNERS = 256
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
        shape = (items, min(MOST_PARTNERS, items))
        self.register_buffer("chats", torch.zeros(items, dtype=torch.int32))
        self.register_buffer("partners", torch.zeros(shape, dtype=torch.int32))
        self.register_buffer("shared", torch.zeros(shape, dtype=torch.int32))

    def count(self, chats: Sequence[Sequence[int]]) -> None:
        """From each chat's distinct items. The chats' order doesn't matter."""
        table = incidence(chats, len(self.chats))
        counts, pairs = table.sum(0), (table.T @ table).tocoo()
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
            buffer[item[kept], rank[kept]] = torch.from_numpy(values[kept]).int()

    def forward(self, weights: Tensor, named: Tensor, own: Tensor | None) -> Tensor:
        """How well each item goes with the `named` ones, by their `weights` [rows, named].

        A chat that was counted would find its own targets here. So `own` [rows, items] marks all
        of its items, and the scores are those of counts that never saw it.
        """
        counted = own is not None
        shared = weights.new_zeros(len(named), len(self.chats))
        shared.scatter_add_(1, self.partners[named].long(), self.shared[named].to(shared.dtype))
        weights = weights * (self.chats[named] - int(counted) + SMOOTHING) ** -NAMED_POWER
        together = (weights @ shared).float()
        chats = self.chats + SMOOTHING
        if own is not None:
            without = (weights @ (shared - 1).clamp(min=0)).float()
            together = torch.where(own, without, together)
            chats = chats - own.int()
        return (SHARPNESS * together * chats**-PARTNER_POWER).log1p()
