"""Signals that the paper's recommender lacks. `recommender.cues` names those in use."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from crs_core.click.recommender.company import Company
from crs_core.click.recommender.context import ContextWithTurns
from crs_core.click.recommender.dialogues import DialogueBatch
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.recipes.options import Cue

DISTANCES = 10
OCCASIONS = 2 * 2 * DISTANCES


class Cues(nn.Module):
    """`rows` picks the batch's positions that are ranked."""

    popularity: Tensor

    def __init__(self, width: int, index: NodeIndex, used: Collection[Cue]) -> None:
        super().__init__()
        self._index, self._used = index, used
        self.company = Company(index.none)
        self.occasion = nn.Embedding(OCCASIONS, width)
        self.repetition = nn.Embedding(2 * 2, width)
        # A mention's weight in each of four cues.
        self.weigh = nn.Sequential(nn.Linear(2 * width, width), nn.ReLU(), nn.Linear(width, 4))
        self.weigh_prior = nn.Embedding(OCCASIONS, 4)
        self.turn_weight = nn.Linear(width, 1)
        self.turn_prior = nn.Embedding(2 * DISTANCES, 1)
        self.mixture = nn.Linear(width, 4)
        self.register_buffer("popularity", torch.zeros(index.none))
        nn.init.normal_(self.occasion.weight, std=0.1)
        nn.init.normal_(self.repetition.weight, std=0.1)
        nn.init.zeros_(self.mixture.weight)
        nn.init.zeros_(self.mixture.bias)
        with torch.no_grad():
            # Small datasets stay near these: recent turns, and values that the user named, count.
            recency = -0.2 * torch.arange(DISTANCES)
            self.turn_prior.weight[:, 0] = torch.cat([recency - 1, recency])
            self.weigh_prior.weight.zero_()[DISTANCES : 2 * DISTANCES, 0] = 0.5

    def describe(self, context: ContextWithTurns, batch: DialogueBatch, rows: Tensor) -> Tensor:
        """Who made each mention, when, how often, and in what words: [rows, mentions, width]."""
        dialogue = batch.dialogue[rows]
        said = context.turn_states[dialogue[:, None], batch.mention_turn[dialogue]]
        repetition = 2 * batch.is_repeat[dialogue] + _superseded(batch, rows)
        return said + self.occasion(_occasion(batch, rows)) + self.repetition(repetition)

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
        preference, dialogue = context.preference[rows], batch.dialogue[rows]
        popular, worded, alike, usual = (1 + self.mixture(preference)).split(1, dim=-1)
        inputs = torch.cat([keys, preference[:, None].expand_as(keys)], -1)
        weights = self.weigh(inputs) + self.weigh_prior(_occasion(batch, rows))
        direct, paired, by_values, by_title = weights.float().unbind(-1)
        ago = batch.position[rows, None] - 1 - batch.mention_turn[dialogue]
        ago, is_item = ago.clamp(min=0), batch.is_item[dialogue]
        items = batch.nodes[batch.nodes < self._index.none]

        def by_node(each: Tensor) -> Tensor:
            sums = each.new_zeros(len(rows), len(batch.nodes))
            return sums.scatter_add(1, batch.mention_node[dialogue], each * visible)

        def by_item(each: Tensor) -> Tensor:
            return by_node(each)[:, : len(items)]

        # Each is weights [rows, some] beside their effects [some, items], for one product in all.
        terms = [(0.7 * popular * ("popularity" in self._used), self.popularity[None])]
        if "text" in self._used:
            turns = self._turn_weights(context, batch, rows)
            shares = turns.gather(1, batch.mention_turn[dialogue]) * is_item
            named = by_item(shares / shares.sum(1, keepdim=True).clamp(min=1)) @ item_text[items]
            said = (turns[:, None] @ context.turn_text[dialogue])[:, 0]
            wording = (10 * worded * said + 5 * alike * named) / item_text.shape[1]
        if "mentions" in self._used:
            holders = torch.from_numpy(self._index.holders[batch.nodes.cpu().numpy()].toarray())
            latest = ~(is_item & _superseded(batch, rows))
            terms.append((by_node(3 * direct * latest), holders.to(keys.device)))
        if "likeness" in self._used:
            values, titles = self._index.likeness(items.tolist()).to(keys.device)
            terms.append((by_item((2 + 3 * by_values) * 0.8**ago), values))
            terms.append((by_item(2 + 3 * by_title), titles))
        left, right = zip(*terms, strict=True)
        scores = (torch.cat(left, 1) @ torch.cat(right)).float()
        if "text" in self._used:
            scores = scores + wording @ item_text.T
        if "company" in self._used:
            recent = by_item((paired - 0.3 * ago).clamp(max=3).exp())
            scores = scores + usual * self.company(recent, items, self._own(batch, rows))
        return scores

    def _turn_weights(
        self, context: ContextWithTurns, batch: DialogueBatch, rows: Tensor
    ) -> Tensor:
        """Each earlier turn's share in the text that items are compared with: [rows, turns]."""
        dialogue, position = batch.dialogue[rows], batch.position[rows, None]
        turn = torch.arange(batch.is_turn.shape[1], device=rows.device)
        prior = self.turn_prior(batch.is_user[dialogue] * DISTANCES + _distance(position, turn))
        logits: Tensor = (self.turn_weight(context.turn_states)[dialogue] + prior)[..., 0]
        return logits.masked_fill(turn >= position, -torch.inf).softmax(-1)

    def _own(self, batch: DialogueBatch, rows: Tensor) -> Tensor | None:
        if not self.training:
            return None
        own = torch.zeros(len(batch.dialogues), self._index.none, dtype=torch.bool)
        for marks, dialogue in zip(own, batch.dialogues, strict=True):
            marks[list(dialogue.counted)] = True
        return own.to(rows.device)[batch.dialogue[rows]]


def _occasion(batch: DialogueBatch, rows: Tensor) -> Tensor:
    dialogue = batch.dialogue[rows]
    turn = batch.mention_turn[dialogue]
    kind = 2 * batch.is_item[dialogue] + batch.is_user[dialogue].gather(1, turn)
    return kind * DISTANCES + _distance(batch.position[rows, None], turn)


def _superseded(batch: DialogueBatch, rows: Tensor) -> Tensor:
    """Whether a later mention of the same node is visible too."""
    return batch.repeated_at[batch.dialogue[rows]] < batch.position[rows, None]


def _distance(position: Tensor, turn: Tensor) -> Tensor:
    return (position - 1 - turn).clamp(0, DISTANCES - 1)
