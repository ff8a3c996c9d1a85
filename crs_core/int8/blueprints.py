"""Where BERT, BART and T5 keep the parts that they have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

ACTIVATIONS = ("gelu", "gelu_new", "relu")
# An ONNX file holds 2 GB.
MOST_PARAMETERS = 1.5e9


@dataclass(frozen=True)
class Attention:
    query: nn.Linear
    key: nn.Linear
    value: nn.Linear
    out: nn.Linear
    norm: nn.Module


@dataclass(frozen=True)
class Feed:
    up: nn.Linear
    down: nn.Linear
    norm: nn.Module
    gated: nn.Linear | None = None


@dataclass(frozen=True)
class Layer:
    attention: Attention
    feed: Feed
    cross: Attention | None = None


@dataclass(frozen=True)
class Head:
    """A decoder's last layer, with what scales its input and what is added to its output."""

    layer: nn.Linear
    scale: float = 1.0
    bias: Tensor | None = None


@dataclass(frozen=True)
class Stack:
    """An encoder or a decoder."""

    words: Tensor
    layers: Sequence[Layer]
    norm: nn.Module
    """It follows the embeddings, or with `norms_first` the last layer."""
    heads: int
    activation: str
    scale: float
    """Of attention's scores."""
    places: Tensor | None = None
    distances: Tensor | None = None
    """[2 * farthest + 1, heads]: the scores' bias, by the key's place less the query's."""
    norms_first: bool = False
    head: Head | None = None


@torch.no_grad()
def stacks(model: Any) -> Sequence[Stack]:
    """The encoder and any decoder. It is empty for a model that can't be exported."""
    family = {"bert": _bert, "bart": _bart, "t5": _t5}.get(model.config.model_type)
    found = family(model) if family and model.num_parameters() < MOST_PARAMETERS else []
    return found if all(stack.activation in ACTIVATIONS for stack in found) else []


def _bert(model: Any) -> list[Stack]:
    def layer(block: Any) -> Layer:
        inner, outer = block.attention.self, block.attention.output
        return Layer(
            Attention(inner.query, inner.key, inner.value, outer.dense, outer.LayerNorm),
            Feed(block.intermediate.dense, block.output.dense, block.output.LayerNorm),
        )

    config, tables = model.config, model.embeddings
    stack = Stack(
        words=tables.word_embeddings.weight,
        layers=list(map(layer, model.encoder.layer)),
        norm=tables.LayerNorm,
        heads=config.num_attention_heads,
        activation=config.hidden_act,
        scale=(config.hidden_size / config.num_attention_heads) ** -0.5,
        places=tables.position_embeddings.weight + tables.token_type_embeddings.weight[0],
    )
    return [stack]


def _bart(model: Any) -> list[Stack]:
    def attention(block: Any, name: str) -> Attention:
        own, norm = getattr(block, name), getattr(block, f"{name}_layer_norm")
        return Attention(own.q_proj, own.k_proj, own.v_proj, own.out_proj, norm)

    def layer(block: Any) -> Layer:
        cross = attention(block, "encoder_attn") if hasattr(block, "encoder_attn") else None
        feed = Feed(block.fc1, block.fc2, block.final_layer_norm)
        return Layer(attention(block, "self_attn"), feed, cross)

    def stack(part: Any, head: Head | None = None) -> Stack:
        return Stack(
            words=part.embed_tokens.weight * part.embed_tokens.embed_scale,
            layers=list(map(layer, part.layers)),
            norm=part.layernorm_embedding,
            heads=part.layers[0].self_attn.num_heads,
            activation=model.config.activation_function,
            scale=part.layers[0].self_attn.scaling,
            places=part.embed_positions.weight[part.embed_positions.offset :],
            head=head,
        )

    head = Head(model.lm_head, bias=model.final_logits_bias[0])
    return [stack(model.model.encoder), stack(model.model.decoder, head)]


def _t5(model: Any) -> list[Stack]:
    config = model.config

    def attention(part: Any) -> Attention:
        own = next(part.children())
        return Attention(own.q, own.k, own.v, own.o, part.layer_norm)

    def layer(block: Any) -> Layer:
        first, *cross, last = block.layer
        dense = last.DenseReluDense
        up, gated = (dense.wi_0, dense.wi_1) if config.is_gated_act else (dense.wi, None)
        feed = Feed(up, dense.wo, last.layer_norm, gated)
        return Layer(attention(first), feed, *map(attention, cross))

    def stack(part: Any, head: Head | None = None) -> Stack:
        farthest = config.relative_attention_max_distance
        biases = part.block[0].layer[0].SelfAttention.compute_bias(farthest + 1, 2 * farthest + 1)
        return Stack(
            words=part.embed_tokens.weight,
            layers=list(map(layer, part.block)),
            norm=part.final_layer_norm,
            heads=config.num_heads,
            activation=config.dense_act_fn,
            scale=1.0,
            distances=biases[0, :, farthest].T,
            norms_first=True,
            head=head,
        )

    shrinking = config.d_model**-0.5 if config.scale_decoder_outputs else 1
    return [stack(model.encoder), stack(model.decoder, Head(model.lm_head, shrinking))]
