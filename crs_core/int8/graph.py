"""An ONNX graph under construction, and its quantised product."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

OPSETS, IR_VERSION = {"": 23, "com.microsoft": 1}, 11
# Without VNNI a CPU adds pairs of products in 16 bits, which weights up to 127 would overflow.
WEIGHT_LEVELS, INPUT_LEVELS = 64, 127
UNIT, ZERO, TINY = np.float32(1 / INPUT_LEVELS), np.uint8(128), 1e-20

Value = str
"""A tensor's name in the graph."""
Shape = Sequence[int | str]
Sizes = Mapping[nn.Module, Tensor]


class Graph:
    """`sizes` has the usual size of each of a layer's inputs."""

    def __init__(self, sizes: Sizes) -> None:
        self._sizes = sizes
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: type[np.generic], shape: Shape) -> Value:
        code = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, code, shape))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """An input that is no `Value` becomes a constant."""
        return self.several(1, operator, *inputs, **attributes)[0]

    def several(self, count: int, operator: str, *inputs: Any, **attributes: Any) -> list[Value]:
        outputs = [f"{len(self._nodes)}.{n}" for n in range(count)]
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "" if onnx.defs.has(operator) else "com.microsoft"
        self._nodes.append(helper.make_node(operator, names, outputs, domain=domain, **attributes))
        return outputs

    def linear(self, rows: Value, layer: nn.Linear) -> Value:
        return self.linears(rows, layer)[0]

    @torch.no_grad()
    def linears(self, rows: Value, *layers: nn.Linear) -> list[Value]:
        """Each row has its own scale, so its result depends on no other row.

        A few inputs are far larger than the rest, and would leave those few levels. So the weights
        take over half of each input's size, as in SmoothQuant (Xiao et al. 2023).
        """
        usual = self._sizes[layers[0]]
        weights = torch.cat([layer.weight for layer in layers]).square().mean(0).sqrt()
        shift = ((usual + usual.mean() / 3) / (weights + weights.mean() / 100 + TINY)).sqrt()
        rows = self("Mul", rows, 1 / shift)
        largest = self("Add", self("ReduceMax", self("Abs", rows), [1]), np.float32(TINY))
        codes = self("QuantizeLinear", self("Mul", rows, self("Reciprocal", largest)), UNIT, ZERO)
        return [self._product(codes, largest, layer.weight * shift, layer.bias) for layer in layers]

    def save(self, outputs: Mapping[str, Value], file: Path) -> None:
        ends = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        floats = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        whole = helper.make_graph(self._nodes + ends, "crs", self._inputs, floats, self._constants)
        opsets = [helper.make_opsetid(*pair) for pair in OPSETS.items()]
        onnx.save(helper.make_model(whole, opset_imports=opsets, ir_version=IR_VERSION), file)

    def _product(self, codes: Value, largest: Value, weight: Tensor, bias: Tensor | None) -> Value:
        scales = weight.abs().amax(1).clamp(min=TINY) / WEIGHT_LEVELS
        levels = (weight / scales[:, None]).round().char().T.contiguous()
        sums = self("MatMulIntegerToFloat", codes, levels, UNIT, scales, ZERO)
        result = self("Mul", sums, largest)
        return result if bias is None else self("Add", result, bias)

    def _constant(self, value: Any) -> Value:
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return self._constants[-1].name
