"""Activation checkpointing."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.utils.checkpoint import checkpoint


def run(work: Callable[..., Tensor], *inputs: Any, recompute: bool) -> Tensor:
    """With `recompute`, the backward pass does the work again instead of keeping its tensors."""
    if not (recompute and torch.is_grad_enabled()):
        return work(*inputs)
    result: Tensor = checkpoint(work, *inputs, use_reentrant=False)
    return result
