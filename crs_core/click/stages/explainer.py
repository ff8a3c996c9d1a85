"""Training the generator: first on rationales (Eq. 4), then on dialogues (Eq. 12)."""

import random
from collections.abc import Sequence
from pathlib import Path

from torch import nn

from crs_core.click.generator.model import Generator
from crs_core.click.generator.pairs import PairMaker
from crs_core.click.generator.prompts import Pair
from crs_core.data.dataset import Dataset
from crs_core.practice.exchanges import Practice
from crs_core.practice.needs import is_synthetic
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Opening, Peers, Stage, Total
from crs_core.training.weights import load_weights


class GeneratorStage(Stage[Pair]):
    options = ("click", "encoder")
    metric = "reply"
    unit = "replies"

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        self.generator = Generator.pretrained(recipe)

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return ("recommender",) if recipe.encoder.tune else ()

    @classmethod
    def length(cls, recipe: Recipe, example: Pair) -> int:
        return len(example.prompt.text) + len(example.reply.before) + len(example.reply.after or "")

    def start(self, opening: Opening[Pair]) -> None:
        if opening.parent and "click" in opening.parent.generators:
            self.generator.load_state_dict(
                Generator.load(opening.parent.folder, self.recipe).state_dict()
            )
        if weights := opening.earlier.get("rationales"):
            load_weights(self.generator, weights, "generator")
        if weights := opening.earlier.get("recommender"):
            load_weights(self.generator.encoder, weights, "preference.request.text")

    def forward(self, examples: Sequence[Pair], step: int) -> dict[str, Total]:
        losses = self.generator(examples)
        return {"reply": Total(losses.sum(), len(losses))}

    def pretrained(self) -> list[nn.Parameter]:
        named = self.generator.decoder.named_parameters()
        return [parameter for name, parameter in named if "cross" not in name]

    def counts(self, examples: Sequence[Pair]) -> dict[str, float]:
        return {"reply": sum(len(self.generator.reply_ids(pair.reply)) for pair in examples)}


class RationaleStage(GeneratorStage):
    name = "rationales"
    inputs = ("catalog", "usage", "requests")
    needs = ("rationales", "requests with a rationale")
    optional = True

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return "click" in recipe.generators and recipe.pretrains and recipe.rationales.enabled

    @classmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Pair], list[Pair]]:
        pairs = PairMaker(dataset.linker, recipe.click).from_rationales
        return list(pairs(dataset.suggestions("train"))), list(pairs(dataset.suggestions("valid")))


class ExplainerStage(GeneratorStage):
    name = "explainer"
    inputs = ("catalog", "usage", "chats", "explanations")
    needs = ("chats.train", "training chats")
    exports = True

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return "click" in recipe.generators

    @classmethod
    def has_input(cls, recipe: Recipe, dataset: Dataset) -> bool:
        return recipe.explainer.practice > 0 or super().has_input(recipe, dataset)

    @classmethod
    def starts_from(cls, recipe: Recipe) -> tuple[str, ...]:
        return (*super().starts_from(recipe), "rationales")

    @classmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Pair], list[Pair]]:
        maker = PairMaker(dataset.linker, recipe.click)
        valid = maker.from_chats(dataset.chats("valid"))
        if is_synthetic(recipe, dataset) and recipe.explainer.practice:
            practice = Practice(dataset.catalog, recipe.seed + 1)
            valid = maker.from_practice(practice.recommendations(recipe.explainer.validation_size))
        return _mixture(recipe, dataset, maker), list(valid)

    def start(self, opening: Opening[Pair]) -> None:
        super().start(opening)
        tokens = (t for pair in opening.train() for t in self.generator.reply_ids(pair.reply))
        self.generator.choose_shortlist(self.peers.tally(tokens))

    def export(self, bundle: Path) -> None:
        self.generator.save(bundle)


def _mixture(recipe: Recipe, dataset: Dataset, maker: PairMaker) -> list[Pair]:
    """Few people's replies give a reason, so the others are thinned."""
    options, draw = recipe.explainer, random.Random(recipe.seed)
    chats = [*dataset.chats("train"), *dataset.explanations()]
    pairs = list(maker.from_chats(chats))
    explained = [pair for pair in pairs if pair.prompt.facts]
    others = [pair for pair in pairs if not pair.prompt.facts]
    if explained and options.explained:
        room = round(len(explained) * (1 - options.explained) / options.explained)
        # Never so few that the steps would have to repeat them.
        room = max(room, (options.max_steps or 0) * options.batch - len(explained))
        others = draw.sample(others, min(room, len(others)))
    count = round((len(explained) + len(others)) * options.practice / (1 - options.practice))
    if options.practice and not explained:  # Then nothing else shows how to give a reason.
        count = max(count, options.min_steps * options.batch)
    practice = Practice(dataset.catalog, recipe.seed).recommendations(count)
    return [*explained, *others, *maker.from_practice(practice)]
