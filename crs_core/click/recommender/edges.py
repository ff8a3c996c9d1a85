"""The knowledge graph's edges, from the catalogue's attributes and the user's triples."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.records import Triple
from crs_core.recipes.options import GraphOptions


@dataclass(frozen=True)
class Edges:
    rows: Tensor
    """[3, edges]: source, target, relation. Sorted by the last two."""
    relations: list[str]


@dataclass(frozen=True)
class Graph:
    """Both directions of every fact. With one layer, only edges into mentionable nodes matter."""

    into_items: Edges
    into_values: Edges
    nodes: list[str]
    """Names that hold in another catalogue too: the `NodeIndex`'s, then the triples' own nodes."""


def build_graph(index: NodeIndex, triples: Sequence[Triple], options: GraphOptions) -> Graph:
    entities: dict[str, int] = {}
    kinds: dict[str, int] = {}
    facts = [*_triples(index, triples, options, entities), *_attributes(index)]
    numbers = (n for h, t, name in facts for n in (h, t, 2 * kinds.setdefault(name, len(kinds))))
    head, tail, kind = np.fromiter(numbers, np.int64).reshape(-1, 3).T
    edges = np.concatenate([[head, tail, kind], [tail, head, kind + 1]], axis=1)
    relations = [f"{name}, {way}" for name in kinds for way in ("forwards", "backwards")]
    nodes = [*index.names, *(f"entity {name}" for name in entities)]
    # A node's lot depends on its name alone, so a changed catalogue keeps most of each sample.
    lots = np.array([zlib.crc32(name.encode()) for name in nodes])
    into_items, into_values = (
        _sampled(edges[:, (low <= edges[1]) & (edges[1] < high)], relations, lots, options)
        for low, high in ((0, index.none), (index.none, len(index)))
    )
    return Graph(into_items, into_values, nodes)


def _triples(
    index: NodeIndex, triples: Sequence[Triple], options: GraphOptions, entities: dict[str, int]
) -> list[tuple[int, int, str]]:
    """Fills `entities`. The commonest relations keep their own weights, and the rest share one."""
    # An entity that stands in one triple joins nothing, and would only repeat the item's residual.
    degree = Counter(name for triple in triples for name in (triple.head, triple.tail))

    def node(name: str) -> int | None:
        known = index.items.get(name, index.values.get(name.casefold()))
        if known is None and degree[name] > 1:
            return entities.setdefault(name, len(index) + len(entities))
        return known

    linked = []
    for triple in triples:
        head, tail = node(triple.head), node(triple.tail)
        if head is not None and tail is not None and min(head, tail) < len(index):
            linked.append((head, tail, triple.relation))
    kept = dict(Counter(relation for _, _, relation in linked).most_common(options.relations))
    return [(h, t, f"triple {name}" if name in kept else "triples") for h, t, name in linked]


def _attributes(index: NodeIndex) -> Iterator[tuple[int, int, str]]:
    for name in index.catalog.attributes:
        relation = f"attribute {name}"
        for row, item in enumerate(index.catalog.items):
            for value in item.attributes[name]:
                yield row, index.values[value.casefold()], relation


def _sampled(edges: np.ndarray, names: list[str], lots: np.ndarray, options: GraphOptions) -> Edges:
    """Distinct, and at most `options.neighbours` for each target and relation."""
    used, edges[2] = np.unique(edges[2], return_inverse=True)
    edges = edges[:, np.lexsort((edges[0], lots[edges[0]], edges[2], edges[1]))]
    edges = edges[:, np.diff(edges, prepend=-1).any(0)]
    bags = edges[1] * len(used) + edges[2]
    kept = np.arange(len(bags)) - np.searchsorted(bags, bags) < (options.neighbours or len(bags))
    rows = torch.from_numpy(np.ascontiguousarray(edges[:, kept]))
    return Edges(rows, [names[n] for n in used] or ["none"])
