"""The gated recommender (Eq. 5-8) and the turn-type classifier (Eq. 10)."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from crs_core.click.recommender.candidates import EVERY_ITEM, Candidates
from crs_core.click.recommender.context import HistoryContext, RequestEncoder, TurnContext
from crs_core.click.recommender.cues import Cues
from crs_core.click.recommender.dialogues import DialogueBatch
from crs_core.click.recommender.mentions import Mentions
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
from crs_core.encoding.encoder import Encoder
from crs_core.recipes.options import Recipe
from crs_core.understanding.turns import TURN_TYPES

CONTEXTS: dict[str, type[TurnContext | HistoryContext]] = {
    "turns": TurnContext,
    "history": HistoryContext,
}


class Preference(nn.Module):
    def __init__(self, text: Encoder, index: NodeIndex, recipe: Recipe) -> None:
        super().__init__()
        width = recipe.graph.width
        self.request = RequestEncoder(text, width, recipe.recommender.dropout)
        self.context = CONTEXTS[recipe.encoder.context](text.width, recipe)
        self.cues = Cues(width, index, cues) if (cues := recipe.recommender.cues) else None
        self.unheard = recipe.recommender.dropout / 2
        self.query = nn.Linear(width, width, bias=False)
        self.key = nn.Linear(width, width, bias=False)
        self.gate = nn.Linear(2 * width, 1)
        self.turn_type = nn.Sequential(
            nn.Linear(self.context.summary_width, width),
            nn.ReLU(),
            nn.Linear(width, len(TURN_TYPES)),
        )

    def forward(
        self,
        batch: DialogueBatch,
        nodes: NodeVectors,
        rows: Tensor,
        candidates: Candidates = EVERY_ITEM,
    ) -> tuple[Tensor, Tensor]:
        """Logits [rows, candidates] at the positions in `rows`, and type logits at all of them."""
        texts = [text for dialogue in batch.dialogues for text in self.context.texts(dialogue)]
        idle = [mark for dialogue in batch.dialogues for mark in self.context.idle(dialogue)]
        if self.training and self.unheard:
            heard = torch.rand_like(batch.is_mention, dtype=torch.float) >= self.unheard
            batch = replace(batch, is_mention=batch.is_mention & heard)
        mentions = nodes.mentioned[batch.mention_node]
        context = self.context(*self.request(texts, idle), batch, mentions)

        seen = Mentions.at(batch, rows)
        entities = keys = mentions[seen.dialogue]
        if self.cues is not None:
            keys = entities + self.cues.describe(context, seen)
        preference = self.mix(context.preference[rows], entities, keys, seen.visible)
        scores = preference @ nodes.items.T  # Eq. 8
        if candidates.offsets is not None:
            scores = scores + candidates.offsets[seen.dialogue]
        if self.cues is not None:
            scores = self.cues(scores, context, seen, keys, nodes.item_text, candidates)
        return scores.float(), self.turn_type(context.summary).float()

    def mix(self, context: Tensor, entities: Tensor, keys: Tensor, visible: Tensor) -> Tensor:
        """The user's preference [rows, width]. Entity 0 is None, used when no other is visible."""
        usable = torch.cat([~visible.any(1, keepdim=True), visible[:, 1:]], 1)
        logits = (self.key(keys) * self.query(context)[:, None]).sum(-1) / context.shape[1] ** 0.5
        attention = logits.masked_fill(~usable, -torch.inf).softmax(-1)  # Eq. 5
        entity = (attention[..., None] * entities).sum(1)  # Eq. 6
        gate = self.gate(torch.cat([entity, context], -1)).sigmoid()  # Eq. 7
        return gate * entity + (1 - gate) * context
