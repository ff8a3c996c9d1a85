"""The knowledge graph's edges, from the catalogue's attributes and the user's triples."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.records import Triple
from crs_core.recipes.options import GraphOptions

# The source node, the target node, and the relation's name and direction.
Edge = tuple[int, int, tuple[str, bool]]
# The years are cut into this many periods with equally many items, coarsely and finely.
PERIODS = (8, 32)


@dataclass(frozen=True)
class Edges:
    rows: Tensor
    """[3, edges]: source, target, relation. Sorted by the last two."""
    relations: int


@dataclass(frozen=True)
class Graph:
    """Both directions of every fact. With one layer, only edges into mentionable nodes matter."""

    into_items: Edges
    into_values: Edges
    entities: list[str]
    """The periods and the triples' own nodes, which follow those of the `NodeIndex`."""


def build_graph(index: NodeIndex, triples: Sequence[Triple], options: GraphOptions) -> Graph:
    """The triples' commonest relations get their own weights, and the rest share one."""
    # An entity that stands in one triple joins nothing, and would only repeat the item's residual.
    degree = Counter(name for triple in triples for name in (triple.head, triple.tail))
    entities: dict[str, int] = {}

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
    facts = [(head, tail, f"triple {name}" if name in kept else "") for head, tail, name in linked]
    facts += [
        (row, index.values[value.casefold()], f"attribute {name}")
        for row, item in enumerate(index.catalog.items)
        for name, values in item.attributes.items()
        for value in values
    ]
    for row, period in _periods(index) if options.years else ():
        facts.append((row, entities.setdefault(period, len(index) + len(entities)), "period"))
    edges = [(head, tail, (name, True)) for head, tail, name in facts]
    edges += [(tail, head, (name, False)) for head, tail, name in facts]
    return Graph(
        _numbered([edge for edge in edges if edge[1] < index.none]),
        _numbered([edge for edge in edges if index.none < edge[1] < len(index)]),
        list(entities),
    )


def _periods(index: NodeIndex) -> Iterator[tuple[int, str]]:
    """Each dated item's row, with the name of each period that it is in."""
    years = {
        row: item.year for row, item in enumerate(index.catalog.items) if item.year is not None
    }
    for count in PERIODS if years else ():
        starts = np.sort(list(years.values()))[np.arange(count) * len(years) // count].tolist()
        for row, year in years.items():
            yield row, f"period from {starts[bisect(starts, year) - 1]}, of {count}"


def _numbered(edges: list[Edge]) -> Edges:
    relations = {name: n for n, name in enumerate(sorted({name for _, _, name in edges}))}
    rows = [(source, target, relations[name]) for source, target, name in dict.fromkeys(edges)]
    rows.sort(key=lambda row: row[1:])
    return Edges(torch.tensor(rows, dtype=torch.long).view(-1, 3).T, max(len(relations), 1))
