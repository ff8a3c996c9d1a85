"""The graph encoder: one R-GCN layer over the items' text and residuals keyed by id."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag
from torch_geometric.nn import RGCNConv

from crs_core.click.recommender.edges import Graph
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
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

    def forward(self, x: tuple[Tensor, Tensor], edge_index: Tensor, edge_type: Tensor) -> Tensor:
        (sources, targets), (source, target) = x, edge_index
        bags = torch.arange(len(targets) * self.num_relations, device=source.device)
        starts = torch.searchsorted(target * self.num_relations + edge_type, bags)
        means = embedding_bag(source, sources, starts).view(len(targets), self.num_relations, -1)
        mixed: Tensor = (means.flatten(1) @ self.weight.flatten(0, 1)).float()
        mixed = mixed + targets @ self.root + self.bias
        return targets + 0.5 * means.sum(1) + CORRECTION * mixed if self.skip else mixed


class GraphEncoder(nn.Module):
    """The layer comes in two halves: all items are needed at every step, but few values."""

    item_text: Tensor
    item_edges: Tensor
    value_edges: Tensor

    def __init__(
        self, graph: Graph, index: NodeIndex, text_width: int, options: GraphOptions
    ) -> None:
        super().__init__()
        width, self.items, self.options = options.width, index.none, options
        self.entities = graph.entities
        self.residual = nn.Parameter(0.02 * torch.randn(len(index) + len(graph.entities), width))
        self.project = nn.Linear(text_width, width, bias=False) if options.item_text else None
        self.into_items = SortedRGCN(width, graph.into_items.relations, options.skip)
        self.into_values = SortedRGCN(width, graph.into_values.relations, options.skip)
        self.register_buffer("item_text", torch.zeros(self.items, text_width))
        self.register_buffer("item_edges", graph.into_items.rows.contiguous())
        self.register_buffer("value_edges", graph.into_values.rows.contiguous())

    def forward(self, nodes: Tensor, seed: int = 0) -> NodeVectors:
        """All items' vectors, and those of `nodes`, which is sorted."""
        own, others = self.residual.split([self.items, len(self.residual) - self.items])
        if self.training:
            # Keyed by `seed`, so that every worker hides the same items.
            draws = torch.rand(self.items, 1, generator=torch.Generator().manual_seed(seed))
            own = own * (draws >= self.options.residual_dropout).to(own.device)
        if self.project is not None:
            own = own + 0.25 * self.project(self.item_text)
        features = torch.cat([own, others])
        items = self.into_items((features, own), self.item_edges[:2], self.item_edges[2])

        values = nodes[nodes >= self.items]
        source, target, relation = self.value_edges[:, torch.isin(self.value_edges[1], values)]
        edges = torch.stack([source, torch.searchsorted(values, target)])
        rest = self.into_values((features, features[values]), edges, relation)
        mentioned = torch.cat([items[nodes[nodes < self.items]], rest])
        return NodeVectors(items, mentioned, self.item_text)
