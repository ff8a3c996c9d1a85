"""The nodes that a conversation can mention: items, then None, then attribute values."""

from functools import cached_property
from typing import NamedTuple

from scipy.sparse import csr_array
from torch import Tensor

from crs_core.click.recommender.incidence import incidence
from crs_core.click.recommender.likeness import Likeness
from crs_core.data.records import Catalog
from crs_core.understanding.turns import Turn


class NodeIndex:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog, self.items = catalog, catalog.rows
        self.none = len(catalog)
        self.values = {value: self.none + 1 + n for n, value in enumerate(catalog.values)}

    def __len__(self) -> int:
        return self.none + 1 + len(self.values)

    @property
    def names(self) -> list[str]:
        return [*(f"item {i}" for i in self.items), "none", *(f"value {v}" for v in self.values)]

    def mentioned(self, turn: Turn) -> list[int]:
        return [self.items[item] for item in turn.items] + [self.values[v] for v in turn.values]

    @cached_property
    def holders(self) -> csr_array:
        """[nodes, items]: 1 where the item has that value."""
        held = [[self.values[value] for value in item.values] for item in self.catalog.items]
        return incidence(held, len(self)).T.tocsr()

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.catalog)


class NodeVectors(NamedTuple):
    """What the graph encoder gives the preference model. A tuple, which ZeRO 3 can look into."""

    items: Tensor
    """[candidates, width]"""
    mentioned: Tensor
    """[the batch's nodes, width]"""
    item_text: Tensor
    """[candidates, the text encoder's width], all zero where items have no text."""
