"""Training the recommender and the turn-type classifier on dialogues (Eq. 9 and 11)."""

from collections import ChainMap
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from crs_core.click.losses import candidate_loss
from crs_core.click.recommender.candidates import EVERY_ITEM, Candidates, sampling_chances
from crs_core.click.recommender.carrying import carry_texts, carry_weights
from crs_core.click.recommender.dialogues import collate
from crs_core.click.recommender.lessons import Lesson, lessons
from crs_core.click.recommender.mentions import Mentions
from crs_core.click.recommender.preference import Preference
from crs_core.click.recommender.saving import save_recommender
from crs_core.click.stages.encoders import EncodersStage
from crs_core.data.dataset import Dataset
from crs_core.encoding.text import TextEncoder
from crs_core.practice.needs import practice_share
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Opening, Peers, Total
from crs_core.training.weights import load_weights
from crs_core.understanding.turns import TURN_TYPES

# The learning rate's share on practice chats alone. At the full rate it learns their quirks.
PRACTICE_PACE = 0.35

Places = Sequence[tuple[Lesson, int]]


class RecommenderStage(EncodersStage[Lesson]):
    name = "recommender"
    inputs = ("catalog", "graph", "usage", "chats")
    needs = ("recommendations", "training chats in which the assistant names a catalogue item")
    exports = True
    metric = "ndcg"
    higher_is_better = True
    unit = "turns"

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return recipe.recommender.enabled

    @classmethod
    def has_input(cls, recipe: Recipe, dataset: Dataset) -> bool:
        return recipe.recommender.practice > 0 or super().has_input(recipe, dataset)

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return ("contrastive",)

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        lr = self.schedule.lr * PRACTICE_PACE ** practice_share(recipe, dataset)
        self.schedule = self.schedule.model_copy(update={"lr": lr})

    def attach(self, text: TextEncoder) -> None:
        self.preference = Preference(text, self.index, self.recipe)

    @classmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Lesson], list[Lesson]]:
        train, valid = (list(lessons(recipe, dataset, split)) for split in ("train", "valid"))
        return train, valid

    @classmethod
    def length(cls, recipe: Recipe, example: Lesson) -> int:
        return len(example.history)

    def start(self, opening: Opening[Lesson]) -> None:
        if weights := opening.earlier.get("contrastive"):
            load_weights(self.graph, weights, "graph")
            load_weights(self.preference.request, weights, "request")
        parent = opening.parent if opening.parent and opening.parent.recommends else None
        unread: Sequence[int] = () if weights else range(self.index.none)
        if parent:
            unread = carry_texts(parent, self.index, self.graph)
        # Before the parent's weights come, as items are read by the untuned encoder.
        self.encode_ahead(self.preference.context.texts, unread, opening)
        if parent:
            carry_weights(parent, self.index, self.graph, self.preference)
        if cues := self.preference.cues:
            shares = self.peers.gather({d.chat: d.counted for d in opening.train()})
            cues.company.count(list(ChainMap(*shares).values()))
            cues.assumed[cues.company.chats > 0] = 0

    def work(self, example: Lesson) -> int:
        turns = (example.turns[position] for position in example.positions)
        return sum(turn.role == "assistant" and bool(turn.items) for turn in turns)

    def forward(self, examples: Sequence[Lesson], step: int) -> dict[str, Total]:
        options = self.recipe.recommender
        places = [(dialogue, position) for dialogue in examples for position in dialogue.positions]
        turns = [dialogue.turns[position] for dialogue, position in places]
        ranked = [n for n, turn in enumerate(turns) if turn.items]
        batch = collate(examples, self.index, self.device)
        candidates = self._candidates(examples, step)
        nodes = self.graph(batch.nodes, candidates, self.step_seed(step))
        rows = self._longs(ranked)
        scores, types = self.preference(batch, nodes, rows, candidates)

        scored = [places[n] for n in ranked]
        named = Mentions.at(batch, rows).named(scores, candidates)
        replies = self._longs([n for n, turn in enumerate(turns) if turn.role == "assistant"])
        labels = self._longs([TURN_TYPES.index(d.types[p]) for d, p in places])[replies]
        type_loss = candidate_loss(types, replies, labels)
        totals = {
            "items": self._item_loss(scores, named, scored, candidates),
            "types": Total(type_loss.sum(), len(replies), options.type_weight),
        }
        if self.training:
            return totals
        right = (types[replies].argmax(1) == labels).sum()
        ranks = self._new_ranks(scores.masked_fill(named, -torch.inf), scored)
        return totals | {
            "type_accuracy": Total(100 * right, len(replies), 0),
            "ndcg": Total((100 / (ranks + 1).log2()).sum(), len(ranks), 0),
            **{f"recall_{k}": Total(100 * (ranks <= k).sum(), len(ranks), 0) for k in (1, 10, 50)},
        }

    def export(self, bundle: Path) -> None:
        triples, int8 = self.dataset.triples(), self.recipe.chat.int8
        save_recommender(bundle, self.preference, self.graph, len(self.index), triples, int8)

    def _candidates(self, examples: Sequence[Lesson], step: int) -> Candidates:
        if not self.training or self.index.none <= self.recipe.recommender.candidates:
            return EVERY_ITEM
        own = [
            [self.index.items[item] for turn in d.turns for item in turn.items] for d in examples
        ]
        # Negative, so that these draws are not those that hide the residuals.
        return Candidates.sampled(self._chances, own, -1 - self.step_seed(step), self.device)

    @cached_property
    def _chances(self) -> Tensor:
        cues = self.preference.cues
        weights = 1 + cues.popularity.cpu() if cues else torch.ones(self.index.none)
        return sampling_chances(weights, self.recipe.recommender.candidates)

    def _item_loss(
        self, scores: Tensor, named: Tensor, places: Places, candidates: Candidates
    ) -> Total:
        """Later turns' items compete with the new items alone: they say nothing about repeats."""
        options = self.recipe.recommender
        cases = [
            ((row, self.index.items[item], int(is_later)), weight)
            for row, (dialogue, position) in enumerate(places)
            for item, weight, is_later in dialogue.targets(position, options, self.training)
        ]
        rows, targets, later = (self._longs([case[n] for case, _ in cases]) for n in range(3))
        weights = [weight for _, weight in cases]
        losses = candidate_loss(scores, rows, candidates.columns(targets))
        unnamed = 1 - (scores.softmax(1) * named).sum(1)
        losses = losses + later * unnamed.clamp(min=1e-4).log()[rows]
        return Total((losses * scores.new_tensor(weights)).sum(), sum(weights))

    def _new_ranks(self, scores: Tensor, places: Places) -> Tensor:
        """The targets' ranks under the `new` protocol, counted from 1."""
        ranks = [
            (row >= row[self.index.items[item]]).sum()
            for row, (dialogue, position) in zip(scores.cpu(), places, strict=True)
            if dialogue.turns[position].role == "assistant"
            for item in dialogue.fresh[position]
        ]
        return scores.new_tensor(ranks)

    def _longs(self, values: list[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)
