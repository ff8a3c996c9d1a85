"""Training the recommender and the turn-type classifier on dialogues (Eq. 9 and 11)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from crs_core.click.losses import candidate_loss
from crs_core.click.recommender.dialogues import MAX_TURNS, Dialogue, collate
from crs_core.click.recommender.preference import Preference
from crs_core.click.recommender.stored import save_recommender
from crs_core.click.stages.encoders import EncodersStage
from crs_core.data.dataset import Dataset
from crs_core.data.records import Split
from crs_core.encoding.text import TextEncoder
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Opening, Total
from crs_core.training.weights import load_weights
from crs_core.understanding.turns import TURN_TYPES, Turn, TurnType, read_turns, turn_types


@dataclass(frozen=True)
class TypedDialogue(Dialogue):
    types: Sequence[TurnType] = ()


class RecommenderStage(EncodersStage[TypedDialogue]):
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
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return ("contrastive",)

    def attach(self, text: TextEncoder) -> None:
        self.preference = Preference(text, self.index.none, self.recipe)

    @classmethod
    def examples(
        cls, recipe: Recipe, dataset: Dataset
    ) -> tuple[list[TypedDialogue], list[TypedDialogue]]:
        return list(_dialogues(recipe, dataset, "train")), list(
            _dialogues(recipe, dataset, "valid")
        )

    def start(self, opening: Opening[TypedDialogue]) -> None:
        if weights := opening.earlier.get("contrastive"):
            load_weights(self.graph, weights, "graph")
            load_weights(self.preference.request, weights, "request")
        if self.preference.cues is not None:
            rows = (self.index.items[item] for d in opening.train() for item in _recommended(d))
            named = self.peers.tally(rows)
            counts = torch.tensor([named[row] for row in range(self.index.none)])
            self.preference.cues.popularity.copy_(counts.log1p() - counts.log1p().mean())
        self.encode_ahead(self.preference.context.texts, not weights, opening)

    def work(self, example: TypedDialogue) -> int:
        turns = (example.turns[position] for position in example.positions)
        return sum(turn.role == "assistant" and bool(turn.items) for turn in turns)

    def forward(self, examples: Sequence[TypedDialogue], step: int) -> dict[str, Total]:
        options = self.recipe.recommender
        places = [(dialogue, position) for dialogue in examples for position in dialogue.positions]
        turns = [dialogue.turns[position] for dialogue, position in places]
        ranked = [n for n, turn in enumerate(turns) if turn.items]
        batch = collate(examples, self.index, self.device)
        nodes = self.graph(batch.nodes, self.step_seed(step))
        scores, types = self.preference(batch, nodes, self._longs(ranked))

        cases = [(row, turns[n], item) for row, n in enumerate(ranked) for item in turns[n].items]
        rows = self._longs([row for row, _, _ in cases])
        targets = self._longs([self.index.items[item] for _, _, item in cases])
        weights = [options.user_targets if turn.role == "user" else 1.0 for _, turn, _ in cases]
        item_loss = candidate_loss(scores, rows, targets) * scores.new_tensor(weights)

        replies = self._longs([n for n, turn in enumerate(turns) if turn.role == "assistant"])
        labels = self._longs([TURN_TYPES.index(d.types[p]) for d, p in places])[replies]
        type_loss = candidate_loss(types, replies, labels)
        totals = {
            "items": Total(item_loss.sum(), sum(weights)),
            "types": Total(type_loss.sum(), len(replies), options.type_weight),
        }
        if self.training:
            return totals
        right = (types[replies].argmax(1) == labels).sum()
        ranks = self._new_ranks(scores, [places[n] for n in ranked])
        return totals | {
            "type_accuracy": Total(100 * right, len(replies), 0),
            "ndcg": Total((100 / (ranks + 1).log2()).sum(), len(ranks), 0),
            **{f"recall_{k}": Total(100 * (ranks <= k).sum(), len(ranks), 0) for k in (1, 10, 50)},
        }

    @torch.no_grad()
    def export(self, bundle: Path) -> None:
        nodes = self.eval().graph(torch.arange(len(self.index), device=self.device))
        save_recommender(bundle, self.preference, self.graph, self.graph.entities, nodes)

    def _new_ranks(self, scores: Tensor, places: list[tuple[TypedDialogue, int]]) -> Tensor:
        """The targets' ranks under the `new` protocol, counted from 1."""
        ranks = []
        for row, (dialogue, position) in zip(scores, places, strict=True):
            turn = dialogue.turns[position]
            if turn.role == "assistant":
                named = {self.index.items[i] for t in dialogue.turns[:position] for i in t.items}
                row = row.index_fill(0, self._longs(list(named)), -torch.inf)
                targets = {self.index.items[item] for item in turn.items} - named
                ranks += [int((row >= row[target]).sum()) for target in targets]
        return scores.new_tensor(ranks)

    def _longs(self, values: list[int]) -> Tensor:
        return torch.tensor(values, dtype=torch.long, device=self.device)


def _dialogues(recipe: Recipe, dataset: Dataset, split: Split) -> Iterator[TypedDialogue]:
    learns_from_users = split == "train" and recipe.recommender.user_targets > 0

    def predicted(turn: Turn) -> bool:
        return turn.role == "assistant" or (learns_from_users and bool(turn.items))

    for chat in dataset.chats(split):
        turns = read_turns(chat.messages, dataset.linker)
        types = turn_types(turns)
        # A long chat's windows overlap, so that each turn has half a window before it.
        half = MAX_TURNS // 2
        for start in range(0, max(len(turns) - half, 1), half):
            window, seen = slice(start, start + MAX_TURNS + 1), half if start else 0
            positions = [n for n, t in enumerate(turns[window]) if n > seen and predicted(t)]
            # Whole histories share no work, so there each position is an example.
            whole = recipe.encoder.context == "history"
            for group in [[n] for n in positions] if whole else filter(None, [positions]):
                yield TypedDialogue(turns[window], group, types[window])


def _recommended(dialogue: TypedDialogue) -> list[str]:
    turns = (dialogue.turns[position] for position in dialogue.positions)
    return [item for turn in turns if turn.role == "assistant" for item in turn.items]
