"""What the contrastive and the recommender stage share: the text and the graph encoder."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence

import torch
from torch import nn

from crs_core.click.recommender.graph import GraphEncoder
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.dataset import Dataset
from crs_core.data.facts import item_text
from crs_core.encoding.ahead import encode_together
from crs_core.encoding.memory import text_key
from crs_core.encoding.text import TextEncoder
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Example, Opening, Peers, Stage


class EncodersStage(Stage[Example]):
    options = ("encoder", "graph")

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        self.index = NodeIndex(dataset.catalog)
        text = TextEncoder.pretrained(recipe.encoder)
        self.graph = GraphEncoder(self.index, dataset.triples(), text.width, recipe.graph)
        self.attach(text)

    @abstractmethod
    def attach(self, text: TextEncoder) -> None:
        """Builds the stage's own modules around the text encoder."""

    @property
    def text(self) -> TextEncoder:
        return next(module for module in self.modules() if isinstance(module, TextEncoder))

    @property
    def device(self) -> torch.device:
        return self.graph.item_text.device

    def pretrained(self) -> list[nn.Parameter]:
        return list(self.text.parameters())

    def step_seed(self, step: int) -> int:
        return self.recipe.seed * 1_000_003 + step

    def encode_ahead(
        self,
        texts: Callable[[Example], Iterable[str]],
        rows: Sequence[int],
        opening: Opening[Example],
    ) -> None:
        """Encodes the items in `rows`, and all the texts that a frozen encoder will meet."""
        items, frozen = self.dataset.catalog.items, not self.recipe.encoder.tune
        described = [item_text(items[row]) for row in rows if self.recipe.graph.item_text]
        examples = [*opening.train(), *opening.valid()] if frozen else []
        mine = [*self.peers.share(described), *(text for e in examples for text in texts(e))]
        encoder, cache = self.text.to(self.peers.device), opening.cache / self.name
        vectors = encode_together(encoder, mine, self.peers, cache, opening.progress)
        if described:
            self.graph.item_text[list(rows)] = torch.stack(
                [vectors[text_key(t)] for t in described]
            )
        if frozen:
            encoder.remember(vectors)
