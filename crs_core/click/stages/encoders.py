"""What the contrastive and the recommender stage share: the text and the graph encoder."""

from abc import abstractmethod
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from crs_core.click.recommender.edges import build_graph
from crs_core.click.recommender.graph import GraphEncoder
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.dataset import Dataset
from crs_core.data.facts import item_text
from crs_core.encoding.text import TextEncoder
from crs_core.recipes.options import Recipe
from crs_core.training.stage import Example, Peers, Progress, Stage

TEXTS_A_REPORT = 512


class EncodersStage(Stage[Example]):
    options = ("encoder", "graph")

    def __init__(self, recipe: Recipe, dataset: Dataset, peers: Peers) -> None:
        super().__init__(recipe, dataset, peers)
        self.index = NodeIndex(dataset.catalog)
        graph = build_graph(dataset.catalog, self.index, dataset.triples(), recipe.graph.relations)
        text = TextEncoder.pretrained(recipe.encoder)
        self.graph = GraphEncoder(graph, self.index, text.width, recipe.graph)
        self.attach(text)

    @abstractmethod
    def attach(self, text: TextEncoder) -> None:
        """Builds the stage's own modules around the text encoder."""

    @property
    def text(self) -> TextEncoder:
        return next(module for module in self.modules() if isinstance(module, TextEncoder))

    @property
    def device(self) -> torch.device:
        return self.graph.residual.device

    def pretrained(self) -> list[nn.Parameter]:
        return list(self.text.parameters())

    def step_seed(self, step: int) -> int:
        return self.recipe.seed * 1_000_003 + step

    def encode_ahead(self, texts: Iterable[str], items: bool, progress: Progress) -> None:
        """Encodes the items, if asked, and all the `texts` that a frozen encoder will meet."""
        wanted = items and self.recipe.graph.item_text
        described = [item_text(item) for item in self.dataset.catalog.items] if wanted else []
        frozen = [] if self.recipe.encoder.tune else list(texts)
        vectors = self._encode(list(dict.fromkeys(described + frozen)), progress)
        if described:
            self.graph.item_text.copy_(torch.stack([vectors[text] for text in described]))
        self.text.remember((text, vectors[text]) for text in frozen)
        self.text.capacity = len(frozen)

    @torch.no_grad()
    def _encode(self, texts: list[str], progress: Progress) -> dict[str, Tensor]:
        """Each worker encodes its share. Progress counts characters, which track the time."""
        self.text.eval()
        texts = sorted(texts, key=len)
        mine, parts, done = self.peers.share(texts), [], 0
        total = sum(map(len, mine))
        for start in range(0, len(mine), TEXTS_A_REPORT):
            chunk = mine[start : start + TEXTS_A_REPORT]
            parts.append(self.text.encode(chunk).cpu())
            progress(done := done + sum(map(len, chunk)), total)
        vectors: dict[str, Tensor] = {}
        for rank, share in enumerate(self.peers.gather(parts)):
            rows = (row for part in share for row in part.to(self.device))
            vectors.update(zip(texts[rank :: self.peers.size], rows, strict=True))
        return vectors
