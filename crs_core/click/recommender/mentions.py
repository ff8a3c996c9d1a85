"""The mentions of a batch, as each ranked position sees them."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor

from crs_core.click.recommender.candidates import Candidates
from crs_core.click.recommender.dialogues import DialogueBatch

DISTANCES = 10
OCCASIONS = 2 * 2 * DISTANCES


@dataclass(frozen=True)
class Mentions:
    """`rows` picks the batch's positions that are ranked. Most tensors are [rows, mentions]."""

    batch: DialogueBatch
    rows: Tensor
    dialogue: Tensor
    """[rows]"""
    turn: Tensor
    ago: Tensor
    """How many turns lie between."""
    visible: Tensor
    is_item: Tensor
    """False for those of later turns."""
    superseded: Tensor
    """Whether an earlier turn than the position's has named the same node again."""

    @classmethod
    def at(cls, batch: DialogueBatch, rows: Tensor) -> Self:
        dialogue, position = batch.dialogue[rows], batch.position[rows, None]
        turn = batch.mention_turn[dialogue]
        return cls(
            batch,
            rows,
            dialogue,
            turn,
            ago=(position - 1 - turn).clamp(min=0),
            visible=batch.is_mention[dialogue] & (turn < position),
            is_item=batch.is_item[dialogue] & (turn < position),
            superseded=batch.repeated_at[dialogue] < position,
        )

    @property
    def occasion(self) -> Tensor:
        """One of `OCCASIONS`: an item or a value, whose, and how long ago."""
        kind = 2 * self.is_item + self.batch.is_user[self.dialogue].gather(1, self.turn)
        return kind * DISTANCES + self.ago.clamp(max=DISTANCES - 1)

    def named(self, scores: Tensor, candidates: Candidates) -> Tensor:
        """A mask, in the scores' shape, of the items that earlier turns have named."""
        items = self.batch.nodes[self.batch.mention_node[self.dialogue]] * self.is_item
        counts = scores.new_zeros(scores.shape)
        return counts.scatter_add_(1, candidates.columns(items), self.is_item.to(counts)) > 0

    def by_node(self, each: Tensor) -> Tensor:
        """The sums over each node's mentions: [rows, the batch's nodes]. Items come first."""
        sums = each.new_zeros(len(self.rows), len(self.batch.nodes))
        return sums.scatter_add(1, self.batch.mention_node[self.dialogue], each)
