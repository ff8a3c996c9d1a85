"""A bundle for a new catalogue, without training."""

import shutil
from collections.abc import Mapping
from pathlib import Path

import torch

from crs_core.bundle.folder import Bundle
from crs_core.bundle.sealing import seal
from crs_core.click.recommender.carrying import carry_texts, carry_weights
from crs_core.click.recommender.graph import GraphEncoder
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.click.recommender.preference import Preference
from crs_core.click.recommender.saving import save_recommender
from crs_core.data.facts import item_text
from crs_core.data.parquet import read_triples, write_catalog
from crs_core.data.records import Catalog
from crs_core.encoding.text import TextEncoder
from crs_core.inference.device import best_device
from crs_core.understanding.counting import updated_usage


def write_update(
    folder: Path, bundle: Bundle, catalog: Catalog, columns: Mapping[str, str]
) -> None:
    """Fills the empty `folder`. The generators read items as text, and are copied as they are."""
    for name in bundle.manifest["files"]:
        if Path(name).parts[0] in bundle.generators:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(bundle.folder / name, folder / name)
    write_catalog(folder / "catalog.parquet", catalog)
    updated_usage(bundle.usage, bundle.catalog, catalog).save(folder / "usage.json")

    recipe, index, stored = bundle.recipe, NodeIndex(catalog), bundle.folder / "recommender"
    triples = read_triples(stored / "triples.parquet")
    text = TextEncoder.unweighted(stored / "encoder", recipe.encoder)
    graph = GraphEncoder(index, triples, text.width, recipe.graph)
    preference = Preference(text, index, recipe)
    carry_weights(bundle, index, graph, preference)
    if rows := carry_texts(bundle, index, graph):
        # Training read the items before it tuned the encoder.
        reader = TextEncoder.pretrained(recipe.encoder) if recipe.encoder.tune else text
        with torch.no_grad():
            texts = [item_text(catalog.items[row]) for row in rows]
            graph.item_text[rows] = reader.eval().to(best_device()).encode(texts).cpu()
    save_recommender(folder, preference, graph, len(index), triples, recipe.chat.int8)
    kept = {key: bundle.manifest[key] for key in ("recipe", "data", "scores", "synthetic")}
    removed = bundle.removed_by(catalog)
    seal(
        folder,
        kept | {"columns": dict(columns), "updated_from": bundle.version, "removed": removed},
    )
