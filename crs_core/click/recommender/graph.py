"""The graph encoder: one R-GCN layer over the items' text and residuals keyed by id."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from torch_geometric.nn import RGCNConv

from crs_core.click.recommender.candidates import EVERY_ITEM, Candidates
from crs_core.click.recommender.edges import build_graph
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
from crs_core.data.records import Triple
from crs_core.recipes.options import GraphOptions

CORRECTION = 0.1


class SortedRGCN(RGCNConv):
    """PyG's layer, for edges that are sorted by target and then by relation.

    That lets one call take all the means, with no vector made for each edge. With `skip`, a node
    keeps its own features and its neighbours' means, and the layer only corrects their sum.
    """

    def __init__(self, width: int, relations: int, skip: bool) -> None:
        super().__init__(width, width, relations)
        self.skip = skip

    def forward(
        self, x: tuple[Tensor, Tensor], edge_index: tuple[Tensor, Tensor], edge_type: Tensor
    ) -> Tensor:
        (sources, targets), (source, target) = x, edge_index
        bags = torch.arange(len(targets) * self.num_relations, device=source.device)
        starts = torch.searchsorted(target * self.num_relations + edge_type, bags)
        means = embedding_bag(source, sources, starts).view(len(targets), self.num_relations, -1)
        mixed: Tensor = (means.flatten(1) @ self.weight.flatten(0, 1)).float()
        mixed = mixed + targets @ self.root + self.bias
        return targets + 0.5 * means.sum(1) + CORRECTION * mixed if self.skip else mixed


class GraphEncoder(nn.Module):
    """The layer has a half for items and one for values. Each reads only what is asked for."""

    item_text: Tensor
    item_edges: Tensor
    value_edges: Tensor

    def __init__(
        self, index: NodeIndex, triples: Sequence[Triple], text_width: int, options: GraphOptions
    ) -> None:
        super().__init__()
        graph = build_graph(index, triples, options)
        width, self.items, self.options = options.width, index.none, options
        self.names = {
            "nodes": graph.nodes,
            "into_items": graph.into_items.relations,
            "into_values": graph.into_values.relations,
        }
        self.residual = nn.Parameter(0.02 * torch.randn(len(graph.nodes), width))
        self.project = nn.Linear(text_width, width, bias=False) if options.item_text else None
        self.into_items = SortedRGCN(width, len(graph.into_items.relations), options.skip)
        self.into_values = SortedRGCN(width, len(graph.into_values.relations), options.skip)
        self.register_buffer("item_text", torch.zeros(self.items, text_width))
        self.register_buffer("item_edges", graph.into_items.rows, persistent=False)
        self.register_buffer("value_edges", graph.into_values.rows, persistent=False)

    def forward(
        self, nodes: Tensor, candidates: Candidates = EVERY_ITEM, seed: int = 0
    ) -> NodeVectors:
        """The candidates' vectors, and those of `nodes`, which is sorted and has no other item."""
        ranked = candidates.of(torch.arange(self.items, device=nodes.device))
        values = nodes[nodes >= self.items]
        edges = (_edges_into(ranked, self.item_edges), _edges_into(values, self.value_edges))
        needed = torch.zeros(len(self.residual), dtype=torch.bool, device=nodes.device)
        needed[torch.cat([ranked, values, edges[0][0], edges[1][0]])] = True
        features, place = self._features(needed.nonzero()[:, 0], seed), needed.cumsum(0) - 1
        items, rest = (
            layer(
                (features, features.index_select(0, place[targets])),
                (place[source], target),
                relation,
            )
            for layer, targets, (source, target, relation) in zip(
                (self.into_items, self.into_values), (ranked, values), edges, strict=True
            )
        )
        mentioned = torch.cat([items[candidates.columns(nodes[nodes < self.items])], rest])
        return NodeVectors(items, mentioned, candidates.of(self.item_text))

    def _features(self, nodes: Tensor, seed: int) -> Tensor:
        rows = nodes[nodes < self.items]
        own, others = self.residual.index_select(0, nodes).split(
            [len(rows), len(nodes) - len(rows)]
        )
        if self.training:
            # Keyed by `seed`, so that every worker hides the same items.
            draws = torch.rand(self.items, 1, generator=torch.Generator().manual_seed(seed))
            own = own * (draws >= self.options.residual_dropout).to(own.device)[rows]
        if self.project is not None:
            own = own + 0.25 * self.project(self.item_text.index_select(0, rows))
        return torch.cat([own, others])


def _edges_into(targets: Tensor, edges: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Their sources, their targets' places in `targets`, and their relations."""
    starts = torch.searchsorted(edges[1], targets)
    counts = torch.searchsorted(edges[1], targets, right=True) - starts
    target = torch.repeat_interleave(counts)
    taken = (starts - counts.cumsum(0) + counts)[target] + torch.arange(len(target)).to(target)
    return edges[0, taken], target, edges[2, taken]
