"""Contrastive pre-training: requests are aligned with the items suggested for them (Eq. 2)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch.nn.functional import normalize

from crs_core.click.losses import contrastive_loss
from crs_core.click.recommender.candidates import Candidates
from crs_core.click.recommender.context import RequestEncoder
from crs_core.click.relevance import normalise_relevance
from crs_core.click.stages.encoders import EncodersStage
from crs_core.data.dataset import Dataset
from crs_core.data.records import Catalog, Suggestion
from crs_core.encoding.text import TextEncoder
from crs_core.practice.requests import practice_requests
from crs_core.recipes.options import Recipe, Relevance
from crs_core.training.stage import Opening, Total


@dataclass(frozen=True)
class Request:
    text: str
    relevance: dict[int, float]
    """By item row."""


class ContrastiveStage(EncodersStage[Request]):
    name = "contrastive"
    inputs = ("catalog", "graph", "requests")
    needs = ("requests.train", "requests")
    optional = True
    metric = "contrastive"
    unit = "requests"

    @classmethod
    def wanted(cls, recipe: Recipe) -> bool:
        return recipe.recommender.enabled and recipe.pretrains and recipe.contrastive.enabled

    @classmethod
    def has_input(cls, recipe: Recipe, dataset: Dataset) -> bool:
        return recipe.contrastive.practice > 0 or super().has_input(recipe, dataset)

    def attach(self, text: TextEncoder) -> None:
        self.request = RequestEncoder(text, self.recipe.graph.width)
        self.graph.into_values.requires_grad_(False)  # Only items are aligned.

    @classmethod
    def examples(cls, recipe: Recipe, dataset: Dataset) -> tuple[list[Request], list[Request]]:
        options, catalog = recipe.contrastive, dataset.catalog
        usable = options.batch * options.max_steps if options.max_steps else math.inf
        count = round(min(options.practice * len(catalog), usable))
        train, valid, practice = (
            _requests(suggestions, catalog, options.relevance)
            for suggestions in (
                dataset.suggestions("train"),
                dataset.suggestions("valid"),
                practice_requests(catalog, count, recipe.seed),
            )
        )
        return train + practice, valid

    def start(self, opening: Opening[Request]) -> None:
        self.encode_ahead(lambda request: [request.text], range(self.index.none), opening)

    def forward(self, examples: Sequence[Request], step: int) -> dict[str, Total]:
        # The candidates are the whole global batch's items. Every worker encodes all of them, so
        # only their ids need gathering for the gradient to be exact.
        mine = {item for request in examples for item in request.relevance}
        candidates = sorted(set().union(*self.peers.gather(mine)))
        nodes = torch.tensor([*candidates, self.index.none], device=self.device)
        items = self.graph(nodes[-1:], Candidates(nodes[:-1]), self.step_seed(step)).items
        requests, _ = self.request([request.text for request in examples])
        cosines = normalize(requests, dim=-1) @ normalize(items, dim=-1).T
        rows = [[r.relevance.get(item, torch.nan) for item in candidates] for r in examples]
        relevance = torch.tensor(rows, device=self.device)
        options = self.recipe.contrastive
        losses = contrastive_loss(
            cosines, ~relevance.isnan(), relevance.nan_to_num(), options.loss, options.temperature
        )
        return {"contrastive": Total(losses.sum(), len(examples))}


def _requests(
    suggestions: Iterable[Suggestion], catalog: Catalog, options: Relevance
) -> list[Request]:
    """An item that was suggested twice for a request keeps its better score."""
    votes: dict[str, dict[int, float | None]] = {}
    for found in sorted(suggestions, key=lambda s: (s.score is not None, s.score or 0)):
        votes.setdefault(found.request, {})[catalog.rows[found.item]] = found.score
    scores = [list(items.values()) for items in votes.values()]
    relevance = normalise_relevance(scores, options)
    return [
        Request(text, dict(zip(items, values, strict=True)))
        for (text, items), values in zip(votes.items(), relevance, strict=True)
    ]
