"""The items that a batch is scored on: all, or in training on a large catalogue a sample."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import torch
from scipy.sparse import csr_array
from torch import Tensor

UNSCORED = -1e4


@dataclass(frozen=True)
class Candidates:
    rows: Tensor | None = None
    """Sorted. None stands for the whole catalogue."""
    offsets: Tensor | None = None
    """[dialogues, candidates]: added to the logits, so that a sample stands for the whole."""

    @classmethod
    def sampled(
        cls, chances: Tensor, own: Sequence[Collection[int]], seed: int, device: torch.device
    ) -> Self:
        """Each item is drawn by its chance, and each dialogue is also scored on its `own` items.

        It never meets another dialogue's, so its loss doesn't depend on who shares its worker.
        """
        drawn = torch.rand(len(chances), generator=torch.Generator().manual_seed(seed)) < chances
        taken = drawn.clone()
        taken[[row for rows in own for row in rows]] = True
        rows = taken.nonzero()[:, 0]
        offsets = torch.where(drawn[rows], -chances[rows].log(), UNSCORED)
        offsets = offsets.masked_fill(cls(rows).marked(own, len(chances)), 0)
        return cls(rows.to(device), offsets.to(device))

    def columns(self, rows: Tensor) -> Tensor:
        """The places of these items, which must be candidates."""
        return rows if self.rows is None else torch.searchsorted(self.rows, rows)

    def of(self, table: Tensor) -> Tensor:
        """Their part of a table with a row for each item."""
        return table if self.rows is None else table[self.rows]

    def among(self, table: csr_array) -> csr_array:
        """Their part of a table with a column for each item."""
        return table if self.rows is None else table[:, self.rows.cpu().numpy()]

    def marked(self, lists: Sequence[Collection[int]], items: int) -> Tensor:
        """A mask [lists, candidates], on the CPU, of the items that each list holds."""
        marks = torch.zeros(len(lists), items, dtype=torch.bool)
        for mark, rows in zip(marks, lists, strict=True):
            mark[list(rows)] = True
        return marks if self.rows is None else marks[:, self.rows.cpu()]


EVERY_ITEM = Candidates()


def sampling_chances(weights: Tensor, count: int) -> Tensor:
    """In proportion to the weights, but at most 1, and `count` in all."""
    falling = weights.sort(descending=True).values.double()
    rest = falling.flip(0).cumsum(0).flip(0)
    # With the first n certain, the others share what is left of the count.
    scales = (count - torch.arange(len(weights))) / rest
    return (weights * scales[scales * falling <= 1][0]).clamp(max=1).float()
