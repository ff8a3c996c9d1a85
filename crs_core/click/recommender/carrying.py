"""A bundle's recommender, carried over to another catalogue. Nodes are matched by name."""

import json
from collections.abc import Sequence

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor

from crs_core.bundle.folder import Bundle
from crs_core.click.recommender.company import Company
from crs_core.click.recommender.cues import Cues
from crs_core.click.recommender.graph import GraphEncoder
from crs_core.click.recommender.incidence import incidence
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.click.recommender.preference import Preference
from crs_core.data.facts import item_text

# The parameters that have a row for each name in one of `GraphEncoder.names`.
NAMED = {
    "residual": "nodes",
    "into_items.weight": "into_items",
    "into_values.weight": "into_values",
}
# A new item has no residual and no company, so on equal popularity it would seldom be seen. On
# ReDial's validation chats, this many times its expected mentions cost the other items nothing.
HEAD_START = 5


def carry_texts(bundle: Bundle, index: NodeIndex, graph: GraphEncoder) -> list[int]:
    """Fills in the vectors of the items whose text is unchanged. Returns the other items' rows."""
    before, now = (list(map(item_text, each.items)) for each in (bundle.catalog, index.catalog))
    texts = load_file(bundle.folder / "recommender" / "nodes.safetensors")["text"]
    graph.item_text.copy_(_matched(texts, before, now))
    known = set(before)
    return [row for row, text in enumerate(now) if text not in known and graph.options.item_text]


@torch.no_grad()
def carry_weights(
    bundle: Bundle, index: NodeIndex, graph: GraphEncoder, preference: Preference
) -> None:
    """Fills `graph` and `preference`. What the bundle never met starts at zero."""
    folder = bundle.folder / "recommender"
    names = json.loads((folder / "graph.json").read_text(encoding="utf-8"))
    weights = load_file(folder / "graph.safetensors")
    for name, kind in NAMED.items():
        weights[name] = _matched(weights[name], names[kind], graph.names[kind])
    graph.load_state_dict(weights | {"item_text": graph.item_text})

    weights = load_file(folder / "preference.safetensors")
    counts = {
        name: weights[name] for name in weights if name.startswith(("cues.company", "cues.assumed"))
    }
    own = preference.state_dict()
    preference.load_state_dict(weights | {name: own[name] for name in counts})
    if preference.cues is not None:
        _carry_counts(counts, list(bundle.catalog.rows), index, preference.cues)


def _carry_counts(counts: dict[str, Tensor], ids: list[str], index: NodeIndex, cues: Cues) -> None:
    company = Company(len(ids))
    company.load_state_dict({name: counts[f"cues.company.{name}"] for name in company.state_dict()})
    moved = incidence([[index.items[i]] if i in index.items else [] for i in ids], index.none)
    cues.company.raise_to(
        company.chats.numpy() @ moved, moved.T @ company.pairs(slice(None)) @ moved
    )
    cues.assumed.copy_(_matched(counts["cues.assumed"], ids, list(index.items)))
    added = moved.sum(0) == 0
    known, prior = ~added & (cues.assumed.numpy() == 0), cues.prior.numpy()
    named = HEAD_START * _expected(cues.company.chats.numpy(), known, index)
    # Nor has it had the time to sell.
    unsold = np.maximum(_expected(prior, known, index) - prior, 0)
    cues.assumed[added] = torch.from_numpy((named + unsold)[added]).float()


def _expected(mentions: np.ndarray, known: np.ndarray, index: NodeIndex) -> np.ndarray:
    """Each item's mentions, going by the known items that share its values.

    No chat could have named a new item, so its own count of zero says nothing.
    """
    logs, holders = np.log1p(mentions) * known, index.holders
    overall = logs.sum() / max(known.sum(), 1)
    by_value = (holders @ logs + overall) / (holders @ known + 1)
    expected: np.ndarray = np.expm1((by_value @ holders + overall) / (holders.sum(0) + 1))
    return expected


def _matched(table: Tensor, before: Sequence[str], now: Sequence[str]) -> Tensor:
    """The rows of `table` in the order of `now`, with zeros for a name that `before` lacks."""
    rows = {name: row for row, name in enumerate(before)}
    padded = torch.cat([table, torch.zeros_like(table[:1])])
    return padded[[rows.get(name, -1) for name in now]]
