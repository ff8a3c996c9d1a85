"""A recommender's files in a bundle."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import torch

from crs_core.click.recommender.graph import GraphEncoder
from crs_core.click.recommender.preference import Preference
from crs_core.data.parquet import write_triples
from crs_core.data.records import Triple
from crs_core.encoding.text import TextEncoder
from crs_core.training.weights import save_tensors, save_weights


@torch.no_grad()
def save_recommender(
    bundle: Path,
    preference: Preference,
    graph: GraphEncoder,
    nodes: int,
    triples: Sequence[Triple],
    int8: bool,
) -> None:
    """Serving reads the first `nodes` vectors. The graph is kept for the next catalogue."""
    folder = bundle / "recommender"
    cast(TextEncoder, preference.request.text).save_architecture(folder / "encoder", int8)
    save_weights(preference, folder / "preference.safetensors")
    vectors = graph.eval()(torch.arange(nodes, device=graph.item_text.device))
    save_tensors(
        {"nodes": vectors.mentioned, "text": vectors.item_text}, folder / "nodes.safetensors"
    )
    save_tensors({n: p.detach() for n, p in graph.named_parameters()}, folder / "graph.safetensors")
    (folder / "graph.json").write_text(json.dumps(graph.names), encoding="utf-8")
    write_triples(folder / "triples.parquet", triples)
