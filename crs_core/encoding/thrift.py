"""What any Hugging Face model can be spared on a CPU: padding, and torch's slow dropout."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode, _get_current_function_mode_stack

# With less padding than this, gathering the real tokens costs more than it saves.
LEAST_PADDING = 0.08
LEVELS = 2**16


class Thrift(TorchFunctionMode):
    """Inside it, dropout is cheap, and linear layers skip the padding that `masks` describe.

    No real token reads a padded one, so the results stay the same.
    """

    def __init__(self, *masks: Tensor) -> None:
        super().__init__()
        self._real: dict[tuple[int, ...], Tensor] = {}
        self._idle = any(mask.is_cuda for mask in masks)  # There it would only slow each call.
        for mask in () if self._idle else masks:
            for other in masks:  # If two have one shape, an input could be either's.
                mask = mask | other if other.shape == mask.shape else mask
            if mask.sum() < (1 - LEAST_PADDING) * mask.numel():
                self._real[tuple(mask.shape)] = mask.flatten().nonzero()[:, 0]

    def __enter__(self) -> "Thrift":
        return self if self._idle else super().__enter__()

    def __exit__(self, *error: Any) -> None:
        if not self._idle:
            super().__exit__(*error)

    @classmethod
    def current(cls) -> "Thrift | None":
        return next(
            (mode for mode in _get_current_function_mode_stack() if type(mode) is cls), None
        )

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func is functional.dropout and kwargs["training"] and kwargs["p"]:
            return _dropout(args[0], kwargs["p"])
        attends = func is functional.scaled_dot_product_attention
        if attends and kwargs.get("dropout_p") and "enable_gqa" not in kwargs:
            return _attention(*args, **kwargs)
        if func is functional.linear and (real := self._real.get(args[0].shape[:-1])) is not None:
            rows = args[0].flatten(0, 1)
            output = func(rows.index_select(0, real), *args[1:], **kwargs)
            whole = output.new_zeros(len(rows), output.shape[1]).index_copy_(0, real, output)
            return whole.unflatten(0, args[0].shape[:2])
        return func(*args, **kwargs)


def _dropout(values: Tensor, rate: float) -> Tensor:
    """Draws 16 random bits an element, in bulk. It follows torch's seed."""
    source = np.random.SFC64(int(torch.randint(2**62, ())))
    bits = source.random_raw(values.numel() // 4 + 1).view(np.uint16)[: values.numel()]
    kept = torch.from_numpy(bits >= round(rate * LEVELS)).view(values.shape)
    return values * kept.view(torch.uint8).to(values.dtype).mul_(1 / (1 - rate))


def _attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
) -> Tensor:
    """As torch's own, which on a CPU has no fused kernel with dropout."""
    scores = (query * (query.shape[-1] ** -0.5 if scale is None else scale)) @ key.mT
    if is_causal:
        attn_mask = torch.ones(scores.shape[-2:], dtype=torch.bool).tril()
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        attn_mask = torch.where(attn_mask, 0, torch.finfo(scores.dtype).min)
    if attn_mask is not None:
        scores += attn_mask
    return _dropout(scores.softmax(-1), dropout_p) @ value
