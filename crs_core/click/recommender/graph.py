"""The graph encoder: one R-GCN layer over the items' text and residuals keyed by id."""

import torch
from torch import Tensor, nn
from torch_geometric.nn import RGCNConv

from crs_core.click.recommender.edges import Graph
from crs_core.click.recommender.nodes import NodeIndex, NodeVectors
from crs_core.recipes.options import GraphOptions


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
        self.into_items = RGCNConv(width, width, graph.into_items.relations)
        self.into_values = RGCNConv(width, width, graph.into_values.relations)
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
        neighbours, source = source.unique(return_inverse=True)
        edges = torch.stack([source, torch.searchsorted(values, target)])
        rest = self.into_values((features[neighbours], features[values]), edges, relation)
        mentioned = torch.cat([items[nodes[nodes < self.items]], rest])
        return NodeVectors(items, mentioned, self.item_text)
