"""The baseline that compares a conversation with the items through a frozen sentence encoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import normalize

from crs_core.bundle.folder import Bundle
from crs_core.data.facts import item_text
from crs_core.data.records import Message
from crs_core.encoding.encoder import Encoder
from crs_core.evaluation.spreading import Spread, chunked
from crs_core.inference.device import best_device
from crs_core.inference.pipeline import Pipeline
from crs_core.int8.encoder import Int8Encoder, saved_encoder
from crs_core.training.weights import load_weights

# Of a history's end. On validation chats, twice and four times as many cost more and gain nothing.
HISTORY_TOKENS = 64


@dataclass(frozen=True)
class Frozen:
    encoder: Encoder
    items: Tensor | None = None
    """Their vectors, if the bundle has them from this encoder."""


_loaded: WeakKeyDictionary[Pipeline, Frozen] = WeakKeyDictionary()


def frozen_encoder(pipeline: Pipeline) -> Frozen:
    """Loaded once in each process. It is a copy, so that the pipeline's own is left as it is."""
    if pipeline not in _loaded:
        _loaded[pipeline] = _load(pipeline.bundle)
    return _loaded[pipeline]


def cosines(
    pipeline: Pipeline, histories: Sequence[Sequence[Message]], spread: Spread
) -> Iterator[np.ndarray]:
    """For each history, a score for each item."""
    bundle, items = pipeline.bundle, frozen_encoder(pipeline).items
    tokens = bundle.recipe.encoder.max_tokens
    if items is None:
        texts = chunked([item_text(item) for item in bundle.catalog.items])
        items = torch.cat(list(spread(partial(_encode, tokens, "right"), texts, "Reading items")))
    items = normalize(items.float().cpu())
    texts = chunked([" ".join(message.content for message in history) for history in histories])
    encode = partial(_encode, min(tokens, HISTORY_TOKENS), "left")
    for vectors in spread(encode, texts, "Reading chats"):
        yield from (normalize(vectors) @ items.T).numpy()


def _load(bundle: Bundle) -> Frozen:
    recipe, device = bundle.recipe, best_device()
    if not recipe.encoder.tune:
        folder = bundle.folder / "recommender"
        encoder = saved_encoder(folder / "encoder", recipe.encoder, bundle.int8_on(device.type))
        if not isinstance(encoder, Int8Encoder):
            load_weights(encoder, folder / "preference.safetensors", "request.text")
        items = load_file(folder / "nodes.safetensors")["text"] if recipe.graph.item_text else None
        return Frozen(encoder.to(device).eval(), items)
    from crs_core.encoding.text import TextEncoder  # Importing transformers takes seconds.

    # Until it is tuned, BERT's first token says little about the text.
    options = recipe.encoder.model_copy(update={"tune": False, "pooling": "mean"})
    with torch.random.fork_rng([]):  # The tiny encoder is random, and all workers need the same.
        torch.default_generator.manual_seed(0)
        return Frozen(TextEncoder.pretrained(options).to(device).eval())


@torch.inference_mode()
def _encode(
    tokens: int, cut: Literal["left", "right"], pipeline: Pipeline, texts: Sequence[str]
) -> Tensor:
    encoder = frozen_encoder(pipeline).encoder
    encoder.tokenizer.enable_truncation(tokens, direction=cut)
    return encoder.encode(texts).cpu()
