"""Training Knoformer's selector and dialogue module together."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from torch import nn

from crs_core.data.dataset import Dataset
from crs_core.grounding.records import Exchange
from crs_core.knoformer.episodes import Episodes, Lesson
from crs_core.knoformer.lexical import shortlisted, weak_labels
from crs_core.knoformer.mixture import Mixer
from crs_core.knoformer.model import Knoformer
from crs_core.recipes.options import KnoformerOptions, Recipe
from crs_core.training.stage import Opening, Peers, Stage, Total


class KnoformerStage(Stage[Lesson]):
    name = "knoformer"
    inputs = ("catalog", "usage", "chats", "explanations")
    options = ("encoder",)
    needs = ("replies", "training chats in which the assistant replies")
    needs_catalog = False
    exports = True
    metric = "reply"
    unit = "turns"

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        self.model = Knoformer.pretrained(recipe)

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return "knoformer" in recipe.generators

    @classmethod
    def has_input(cls, recipe: Recipe, dataset: Dataset) -> bool:
        practises = recipe.recommender.enabled and recipe.knoformer.mixture.practice > 0
        return (practises and dataset.counts["catalog"] > 0) or super().has_input(recipe, dataset)

    @classmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Lesson], list[Lesson]]:
        mixer, options = Mixer(dataset, recipe), recipe.knoformer
        return _lessons(mixer.training(), options), _lessons(mixer.validation(), options)

    @classmethod
    def length(cls, recipe: Recipe, example: Lesson) -> int:
        """In characters, which stand in for tokens."""
        texts = [turn.text for turn in example.situation.turns]
        history = min(sum(map(len, texts)), 4 * recipe.knoformer.context_tokens)
        pieces = sum(len(example.situation.pool[n].text) for n in example.labels)
        return max(history, len(texts[-1])) + pieces + len(example.reply)

    def start(self, opening: Opening[Lesson]) -> None:
        """A frozen encoder remembers each text from the step that first meets it."""
        if opening.parent and "knoformer" in opening.parent.generators:
            self.model.load_state_dict(
                Knoformer.load(opening.parent.folder, self.recipe).state_dict()
            )

    def forward(self, examples: Sequence[Lesson], step: int) -> dict[str, Total]:
        episodes = Episodes(self.model, examples, (self.recipe.seed, step))
        if not self.training:
            return episodes.best()
        if self.model.selector is None:
            return episodes.by_rule()
        period = self.recipe.knoformer.alternate
        totals = episodes.sampled(self.model.selector, self.peers, detached=period > 0)
        if not period:
            return totals
        resting = ("reply",) if step // period % 2 else ("policy", "weak", "entropy")
        return {n: replace(t, weight=0) if n in resting else t for n, t in totals.items()}

    def pretrained(self) -> list[nn.Parameter]:
        encoder = self.model.selector.encoder.parameters() if self.model.selector else ()
        return [*self.model.dialogue.parameters(), *encoder]

    def export(self, bundle: Path) -> None:
        self.model.save(bundle, self.recipe.chat.int8)


def _lessons(exchanges: Iterable[Exchange], options: KnoformerOptions) -> list[Lesson]:
    most, lessons = options.picks if options.weak_picks == "all" else 1, list[Lesson]()
    for exchange in exchanges:
        situation = shortlisted(exchange.situation, options.shortlist)
        if exchange.uses is None:
            labels = weak_labels(situation.pool, exchange.reply, most, options.weak_floor)
        else:
            labels = tuple(situation.pool.index(p) for p in exchange.uses if p in situation.pool)
        lessons.append(Lesson(len(lessons), situation, exchange.reply, labels[:most]))
    return lessons
