"""Signals that the paper's recommender lacks. `recommender.cues` names those in use."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from crs_core.click.recommender.candidates import Candidates
from crs_core.click.recommender.company import Company
from crs_core.click.recommender.context import ContextWithTurns
from crs_core.click.recommender.incidence import times
from crs_core.click.recommender.mentions import DISTANCES, OCCASIONS, Mentions
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.popularity import prior_mentions
from crs_core.recipes.options import Cue


class Cues(nn.Module):
    assumed: Tensor
    """[items]: the mentions that an item is credited with for having come after the chats."""
    prior: Tensor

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
        self.register_buffer("assumed", torch.zeros(index.none))
        prior = torch.from_numpy(prior_mentions(index.catalog)).float()
        self.register_buffer("prior", prior, persistent=False)
        nn.init.normal_(self.occasion.weight, std=0.1)
        nn.init.normal_(self.repetition.weight, std=0.1)
        nn.init.zeros_(self.mixture.weight)
        nn.init.zeros_(self.mixture.bias)
        with torch.no_grad():
            # Small datasets stay near these: recent turns, and values that the user named, count.
            recency = -0.2 * torch.arange(DISTANCES)
            self.turn_prior.weight[:, 0] = torch.cat([recency - 1, recency])
            self.weigh_prior.weight.zero_()[DISTANCES : 2 * DISTANCES, 0] = 0.5

    @property
    def popularity(self) -> Tensor:
        """[items], in chats."""
        return self.company.chats + self.assumed + self.prior

    def describe(self, context: ContextWithTurns, mentions: Mentions) -> Tensor:
        """Who made each mention, when, how often, and in what words: [rows, mentions, width]."""
        said = context.turn_states[mentions.dialogue[:, None], mentions.turn]
        repetition = 2 * mentions.batch.is_repeat[mentions.dialogue] + mentions.superseded
        described: Tensor = self.occasion(mentions.occasion) + self.repetition(repetition)
        return said + described

    def forward(
        self,
        scores: Tensor,
        context: ContextWithTurns,
        mentions: Mentions,
        keys: Tensor,
        item_text: Tensor,
        candidates: Candidates,
    ) -> Tensor:
        """The `scores` [rows, candidates] in the light of the cues."""
        preference = context.preference[mentions.rows]
        used, nodes = self._used, mentions.batch.nodes
        popular, worded, alike, usual = (1 + self.mixture(preference)).split(1, dim=-1)
        inputs = torch.cat([keys, preference[:, None].expand_as(keys)], -1)
        weights = self.weigh(inputs) + self.weigh_prior(mentions.occasion)
        direct, paired, by_values, by_title = weights.float().unbind(-1)
        items, values = nodes[nodes < self._index.none], nodes[nodes >= self._index.none]

        def by_item(each: Tensor) -> Tensor:
            return mentions.by_node(each * mentions.visible)[:, : len(items)]

        scores, columns = scores.float(), candidates.columns(items)
        if "popularity" in used:
            scores = scores.addcmul(0.7 * popular.float(), candidates.of(self.popularity).log1p())
        if "text" in used:
            turns = self._turn_weights(context, mentions)
            shares = turns.gather(1, mentions.turn) * mentions.is_item
            named = by_item(shares / shares.sum(1, keepdim=True).clamp(min=1)) @ item_text[columns]
            said = (turns[:, None] @ context.turn_text[mentions.dialogue])[:, 0]
            wording = (10 * worded * said + 5 * alike * named) / item_text.shape[1]
            scores = scores + wording @ item_text.T
        if "values" in used:
            holders = candidates.among(self._index.holders[values.cpu().numpy()])
            wished = mentions.by_node(3 * direct * mentions.visible)[:, len(items) :]
            scores = scores + times(wished, holders)
        if "likeness" in used:
            pulls = (by_item((2 + 3 * by_values) * 0.8**mentions.ago), by_item(2 + 3 * by_title))
            scores = scores + self._index.likeness(torch.stack(pulls, 1), items, candidates)
        if "company" in used:
            recent = by_item((paired - 0.3 * mentions.ago).clamp(max=3).exp())
            own = self._counted(mentions, candidates) if self.training else None
            scores = scores.addcmul(usual.float(), self.company(recent, items, candidates, own))
        if "repeats" in used:
            scores = _with_repeats(scores, direct - 3.5, mentions, columns)
        return scores

    def _counted(self, mentions: Mentions, candidates: Candidates) -> Tensor:
        """A mask [rows, candidates] of what each row's chat has added to `Company`."""
        counted = [dialogue.counted for dialogue in mentions.batch.dialogues]
        own = candidates.marked(counted, self._index.none)
        return own.to(mentions.dialogue.device)[mentions.dialogue]

    def _turn_weights(self, context: ContextWithTurns, mentions: Mentions) -> Tensor:
        """Each earlier turn's share in the text that items are compared with: [rows, turns]."""
        batch, dialogue = mentions.batch, mentions.dialogue
        turn = torch.arange(batch.is_turn.shape[1], device=dialogue.device)
        ago = batch.position[mentions.rows, None] - 1 - turn
        prior = self.turn_prior(batch.is_user[dialogue] * DISTANCES + ago.clamp(0, DISTANCES - 1))
        logits: Tensor = (self.turn_weight(context.turn_states)[dialogue] + prior)[..., 0]
        return logits.masked_fill(ago < 0, -torch.inf).softmax(-1)


def _with_repeats(scores: Tensor, odds: Tensor, mentions: Mentions, items: Tensor) -> Tensor:
    """A named item gets its last mention's log-`odds` of being named again, against all new items.

    As a bonus on its score, that would swing with how sure the model is of the new ones.
    """
    latest = (mentions.is_item & ~mentions.superseded).float()
    named, again = (mentions.by_node(each)[:, : len(items)] for each in (latest, latest * odds))
    new = scores.index_copy(1, items, scores[:, items].masked_fill(named > 0, -1e4)).log_softmax(1)
    return new.index_copy(1, items, torch.where(named > 0, again, new[:, items]))
