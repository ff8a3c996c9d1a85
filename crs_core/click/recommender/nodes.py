"""The nodes that a conversation can mention: items, then None, then attribute values."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from crs_core.data.records import Catalog
from crs_core.understanding.turns import Turn


class NodeIndex:
    def __init__(self, catalog: Catalog) -> None:
        self.items = catalog.rows
        self.none = len(catalog)
        self.values = {value: self.none + 1 + n for n, value in enumerate(catalog.values)}
        self._holders: defaultdict[int, list[int]] = defaultdict(list)
        for row, item in enumerate(catalog.items):
            self._holders[row].append(row)
            for value in item.values:
                self._holders[self.values[value]].append(row)

    def __len__(self) -> int:
        return self.none + 1 + len(self.values)

    def mentioned(self, turn: Turn) -> list[int]:
        return [self.items[item] for item in turn.items] + [self.values[v] for v in turn.values]

    def holders(self, nodes: Sequence[int]) -> Tensor:
        """Pairs [2, pairs] of a place in `nodes`, and an item that is that node or has it."""
        places = [place for place, node in enumerate(nodes) for _ in self._holders[node]]
        items = [item for node in nodes for item in self._holders[node]]
        return torch.tensor([places, items], dtype=torch.long)


class NodeVectors(NamedTuple):
    """What the graph encoder gives the preference model. A tuple, which ZeRO 3 can look into."""

    items: Tensor
    """[items, width]"""
    mentioned: Tensor
    """[the batch's nodes, width]"""
    item_text: Tensor
    """[items, the text encoder's width], all zero where items have no text."""
