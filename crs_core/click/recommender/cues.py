"""Signals that the paper's recommender lacks. `recommender.cues=false` leaves them out."""

import torch
from torch import Tensor, nn

from crs_core.click.recommender.context import ContextWithTurns
from crs_core.click.recommender.dialogues import DialogueBatch

DISTANCES = 10


class Cues(nn.Module):
    """`rows` picks the batch's positions that are ranked."""

    popularity: Tensor

    def __init__(self, width: int, items: int) -> None:
        super().__init__()
        self.occasion = nn.Embedding(2 * 2 * DISTANCES, width)
        self.direct = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 1))
        self.direct_prior = nn.Embedding(2 * 2 * DISTANCES, 1)
        self.turn_weight = nn.Linear(width, 1)
        self.turn_prior = nn.Embedding(2 * DISTANCES, 1)
        self.mixture = nn.Linear(width, 3)
        self.register_buffer("popularity", torch.zeros(items))
        nn.init.normal_(self.occasion.weight, std=0.1)
        nn.init.zeros_(self.mixture.weight)
        nn.init.zeros_(self.mixture.bias)
        with torch.no_grad():
            # Small datasets stay near these: recent turns, and values that the user named, count.
            recency = -0.2 * torch.arange(DISTANCES)
            self.turn_prior.weight[:, 0] = torch.cat([recency - 1, recency])
            self.direct_prior.weight.zero_()[DISTANCES : 2 * DISTANCES] = 0.5

    def describe(self, context: ContextWithTurns, batch: DialogueBatch, rows: Tensor) -> Tensor:
        """Who made each mention, how long ago, and in what words: [rows, mentions, width]."""
        dialogue = batch.dialogue[rows]
        said = context.turn_states[dialogue[:, None], batch.mention_turn[dialogue]]
        return said + self.occasion(self._occasion(batch, rows))

    def forward(
        self,
        context: ContextWithTurns,
        batch: DialogueBatch,
        rows: Tensor,
        keys: Tensor,
        visible: Tensor,
        item_text: Tensor,
    ) -> Tensor:
        """What is added to the items' scores: [rows, items]."""
        preference = context.preference[rows]
        popular, worded, alike = (1 + self.mixture(preference)).split(1, dim=-1)
        said, named = self._recent_text(context, batch, rows, item_text)
        wording = (10 * worded * said + 5 * alike * named) / item_text.shape[1]
        direct = self._direct(preference, batch, rows, keys, visible)
        return direct + wording @ item_text.T + 0.7 * popular * self.popularity

    def _direct(
        self, preference: Tensor, batch: DialogueBatch, rows: Tensor, keys: Tensor, visible: Tensor
    ) -> Tensor:
        """A score for naming an item again, and for having a value that was named."""
        inputs = torch.cat([keys, preference[:, None].expand_as(keys)], -1)
        each = 3 * (self.direct(inputs) + self.direct_prior(self._occasion(batch, rows)))[..., 0]
        by_node = each.new_zeros(len(rows), len(batch.nodes))
        by_node = by_node.scatter_add(1, batch.mention_node[batch.dialogue[rows]], each * visible)
        place, item = batch.holders
        return (
            each.new_zeros(len(self.popularity), len(rows)).index_add(0, item, by_node.T[place]).T
        )

    def _recent_text(
        self, context: ContextWithTurns, batch: DialogueBatch, rows: Tensor, item_text: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Weighted means of the earlier turns' text, and of that of the items they name."""
        dialogue, position = batch.dialogue[rows], batch.position[rows, None]
        turn = torch.arange(batch.is_turn.shape[1], device=rows.device)
        prior = self.turn_prior(batch.is_user[dialogue] * DISTANCES + _distance(position, turn))
        logits = (self.turn_weight(context.turn_states)[dialogue] + prior)[..., 0]
        weights = logits.masked_fill(turn >= position, -torch.inf).softmax(-1)
        shares = weights.gather(1, batch.mention_turn[dialogue]) * batch.is_item[dialogue]
        shares = shares / shares.sum(1, keepdim=True).clamp(min=1)
        items = batch.nodes[batch.mention_node[dialogue]].clamp(max=len(item_text) - 1)
        said = weights[:, None] @ context.turn_text[dialogue]
        return said[:, 0], (shares[:, None] @ item_text[items])[:, 0]

    def _occasion(self, batch: DialogueBatch, rows: Tensor) -> Tensor:
        dialogue = batch.dialogue[rows]
        turn = batch.mention_turn[dialogue]
        kind = 2 * batch.is_item[dialogue] + batch.is_user[dialogue].gather(1, turn)
        return kind * DISTANCES + _distance(batch.position[rows, None], turn)


def _distance(position: Tensor, turn: Tensor) -> Tensor:
    return (position - 1 - turn).clamp(0, DISTANCES - 1)
