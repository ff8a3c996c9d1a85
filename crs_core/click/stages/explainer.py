"""Training the generator: first on rationales (Eq. 4), then on dialogues (Eq. 12)."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from torch import nn

from crs_core.click.generator.model import Generator
from crs_core.click.generator.pairs import PairMaker
from crs_core.click.generator.prompts import Pair
from crs_core.data.dataset import Dataset
from crs_core.practice.exchanges import Practice
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Peers, Progress, Stage, Total
from crs_core.training.weights import load_weights


class GeneratorStage(Stage[Pair]):
    options = ("click", "encoder")
    metric = "reply"
    unit = "replies"

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        self.generator = Generator.pretrained(recipe)
        self.maker = PairMaker(dataset.linker, recipe.click)

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return ("recommender",) if recipe.encoder.tune else ()

    def start(
        self, examples: Sequence[Pair], earlier: Mapping[str, Path], progress: Progress
    ) -> None:
        if weights := earlier.get("rationales"):
            shortlist = self.generator.shortlist.clone()  # This stage's own.
            load_weights(self.generator, weights, "generator")
            self.generator.shortlist.copy_(shortlist)
        if weights := earlier.get("recommender"):
            load_weights(self.generator.encoder, weights, "preference.request.text")

    def forward(self, examples: Sequence[Pair], step: int) -> dict[str, Total]:
        losses = self.generator(examples)
        return {"reply": Total(losses.sum(), len(losses))}

    def pretrained(self) -> list[nn.Parameter]:
        named = self.generator.decoder.named_parameters()
        return [parameter for name, parameter in named if "cross" not in name]

    def length(self, example: Pair) -> int:
        return len(example.prompt.text) + len(example.reply.before) + len(example.reply.after or "")


class RationaleStage(GeneratorStage):
    name = "rationales"
    inputs = ("catalog", "usage", "requests")
    needs = ("rationales", "requests with a rationale")
    optional = True

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return "click" in recipe.generators and recipe.pretraining and recipe.rationales.enabled

    def examples(self) -> tuple[list[Pair], list[Pair]]:
        train = list(self.maker.from_rationales(self.dataset.suggestions("train")))
        return train, list(self.maker.from_rationales(self.dataset.suggestions("valid")))


class ExplainerStage(GeneratorStage):
    name = "explainer"
    inputs = ("catalog", "usage", "chats", "explanations")
    needs = ("chats.train", "training chats")
    exports = True

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return "click" in recipe.generators

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return (*super().starts_from(recipe), "rationales")

    def examples(self) -> tuple[list[Pair], list[Pair]]:
        train = self._mixture()
        self.generator.choose_shortlist([pair.reply for pair in train])
        return train, list(self.maker.from_chats(self.dataset.chats("valid")))

    def export(self, bundle: Path) -> None:
        self.generator.save(bundle)

    def _mixture(self) -> list[Pair]:
        """Few people's replies give a reason, so the others are thinned."""
        options, draw = self.recipe.explainer, random.Random(self.recipe.seed)
        chats = [*self.dataset.chats("train"), *self.dataset.explanations()]
        pairs = list(self.maker.from_chats(chats))
        explained = [pair for pair in pairs if pair.prompt.facts]
        others = [pair for pair in pairs if not pair.prompt.facts]
        if explained and options.explained:
            room = round(len(explained) * (1 - options.explained) / options.explained)
            # Never so few that the steps would have to repeat them.
            room = max(room, (options.max_steps or 0) * options.batch - len(explained))
            others = draw.sample(others, min(room, len(others)))
        count = round((len(explained) + len(others)) * options.practice / (1 - options.practice))
        practice = Practice(self.dataset.catalog, self.recipe.seed).recommendations(count)
        return [*explained, *others, *self.maker.from_practice(practice)]
