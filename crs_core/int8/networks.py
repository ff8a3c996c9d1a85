"""A transformer's graphs. Padding reaches attention alone: all else works on the real tokens."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from onnx import TensorProto
from torch import nn

from crs_core.int8.blueprints import Attention, Stack
from crs_core.int8.graph import Graph, Shape, Sizes, Value

Attend = Callable[[int, Attention, Value], Value]
"""From a layer's number, its attention and its input [tokens, width] to the heads' outputs."""


def write_encoder(stack: Stack, sizes: Sizes, file: Path) -> None:
    """From `ids` and `mask` [rows, tokens] to `states` [rows, tokens, width]."""
    g = Graph(sizes)
    ids, packing = g.input("ids", np.int64, ["rows", "tokens"]), Packing(g)
    length = g("Gather", g("Shape", ids), 1)
    places = g("Range", 0, length, 1)
    bias = _bias(g, stack, places, places)

    def attend(_: int, part: Attention, states: Value) -> Value:
        inputs = map(packing.spread, g.linears(states, part.query, part.key, part.value))
        (heads,) = _attention(g, stack, *inputs, mask=packing.lengths, bias=bias)
        return packing.packed(heads)

    real = g("Gather", g("Reshape", ids, [-1]), packing.real)
    states = _through(g, stack, real, g("Mod", packing.real, length), attend)
    g.save({"states": packing.spread(states)}, file)


def write_memory(stack: Stack, sizes: Sizes, file: Path) -> None:
    """From the encoder's `states` and `mask` to the keys and values that a decoder attends to."""
    g = Graph(sizes)
    states = g.input("states", np.float32, ["rows", "tokens", stack.words.shape[1]])
    packing, outputs = Packing(g), {}
    parts = [layer.cross for layer in stack.layers if layer.cross]
    layers = {
        f"memory.{name}.{number}": layer
        for number, part in enumerate(parts)
        for name, layer in (("key", part.key), ("value", part.value))
    }
    for name, rows in zip(layers, g.linears(packing.packed(states), *layers.values()), strict=True):
        split = g("Reshape", packing.spread(rows), [0, 0, stack.heads, -1])
        outputs[name] = g("Transpose", split, perm=[0, 2, 1, 3])
    g.save(outputs, file)


def write_step(stack: Stack, sizes: Sizes, file: Path) -> None:
    """From one token a row, the memory and `past.*` to `logits` and the next step's `past.*`."""
    g, head, presents = Graph(sizes), stack.head, dict[str, Value]()
    assert head
    ids, place = g.input("ids", np.int64, ["rows"]), g.input("place", np.int64, [1])
    lengths = g.input("lengths", np.int32, ["rows"])
    bias = _bias(g, stack, place, g("Range", 0, g("Add", g("Squeeze", place), 1), 1))

    def held(kind: str, number: int, part: Attention) -> list[Value]:
        shape: Shape = ["rows", stack.heads, kind, part.key.out_features // stack.heads]
        return [g.input(f"{kind}.{name}.{number}", np.float32, shape) for name in ("key", "value")]

    def lone(states: Value) -> Value:
        return g("Unsqueeze", states, [1])

    def attend(number: int, part: Attention, states: Value) -> Value:
        inputs = map(lone, g.linears(states, part.query, part.key, part.value))
        past = held("past", number, part)
        heads, *longer = _attention(g, stack, *inputs, bias=bias, past=past)
        presents.update({f"next.{name}": value for name, value in zip(past, longer, strict=True)})
        return g("Squeeze", heads, [1])

    def consult(number: int, part: Attention, states: Value) -> Value:
        memory = held("memory", number, part)
        (heads,) = _attention(g, stack, lone(g.linear(states, part.query)), *memory, mask=lengths)
        return g("Squeeze", heads, [1])

    states = _through(g, stack, ids, place, attend, consult)
    logits = g.linear(g("Mul", states, np.float32(head.scale)), head.layer)
    logits = logits if head.bias is None else g("Add", logits, head.bias)
    g.save({"logits": logits, **presents}, file)


class Packing:
    """Between [rows, tokens, width] and [real tokens, width], by the graph's `mask`."""

    def __init__(self, g: Graph) -> None:
        self._g, mask = g, g.input("mask", np.bool_, ["rows", "tokens"])
        ones = g("Cast", mask, to=TensorProto.INT32)
        self.lengths = g("ReduceSum", ones, [1], keepdims=0)
        self.real = g("Squeeze", g("NonZero", g("Reshape", mask, [-1])), [0])
        counts = g("CumSum", g("Reshape", ones, [-1]), 0)
        self._grid = g("Reshape", g("Sub", counts, np.int32(1)), g("Shape", mask))

    def packed(self, states: Value) -> Value:
        return self._g("Gather", self._g("Flatten", states, axis=2), self.real)

    def spread(self, states: Value) -> Value:
        """Padding repeats its row's last token."""
        return self._g("Gather", states, self._grid)


def _through(
    g: Graph, stack: Stack, ids: Value, places: Value, attend: Attend, consult: Attend | None = None
) -> Value:
    """The last states [tokens, width]."""

    def read(states: Value, norm: nn.Module) -> Value:
        return _norm(g, states, norm) if stack.norms_first else states

    def add(states: Value, change: Value, norm: nn.Module) -> Value:
        total = g("Add", states, change)
        return total if stack.norms_first else _norm(g, total, norm)

    states = g("Cast", g("Gather", stack.words.half(), ids), to=TensorProto.FLOAT)
    if stack.places is not None:
        states = add(states, g("Gather", stack.places, places), stack.norm)
    for number, layer in enumerate(stack.layers):
        for part, mix in ((layer.attention, attend), (layer.cross, consult)):
            if part and mix:
                heads = mix(number, part, read(states, part.norm))
                states = add(states, g.linear(heads, part.out), part.norm)
        feed, given = layer.feed, read(states, layer.feed.norm)
        hidden, *gated = g.linears(given, *filter(None, (feed.up, feed.gated)))
        hidden = _activated(g, hidden, stack.activation)
        hidden = g("Mul", hidden, *gated) if gated else hidden
        states = add(states, g.linear(hidden, feed.down), feed.norm)
    return read(states, stack.norm)


def _attention(
    g: Graph,
    stack: Stack,
    *inputs: Value,
    mask: Value = "",
    bias: Value = "",
    past: list[Value] | None = None,
) -> list[Value]:
    settings = {"num_heads": stack.heads, "scale": stack.scale, "mask_filter_value": -1e30}
    arguments = [*inputs, "", mask, bias, *(past or ())]
    return g.several(3 if past else 1, "MultiHeadAttention", *arguments, **settings)


def _bias(g: Graph, stack: Stack, queries: Value, keys: Value) -> Value:
    """[1, heads, queries, keys], from their places."""
    if stack.distances is None:
        return ""
    farthest = len(stack.distances) // 2
    apart = g("Sub", g("Add", keys, farthest), g("Unsqueeze", queries, [1]))
    table = stack.distances.T[None].contiguous()
    return g("Gather", table, g("Clip", apart, 0, 2 * farthest), axis=2)


def _norm(g: Graph, states: Value, norm: nn.Module) -> Value:
    if isinstance(norm, nn.LayerNorm):
        return g("LayerNormalization", states, norm.weight, norm.bias, epsilon=norm.eps)
    return g("RMSNormalization", states, norm.weight, epsilon=norm.variance_epsilon)


def _activated(g: Graph, values: Value, activation: str) -> Value:
    if activation == "relu":
        return g("Relu", values)
    return g("Gelu", values, approximate="tanh" if activation == "gelu_new" else "none")
