"""Activation checkpointing. Transformers' own would pass over some models, such as MPNet."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Any

from torch import nn
from torch.utils.checkpoint import checkpoint
from transformers import PreTrainedModel

from crs_core.encoding.thrift import Thrift


def recompute_layers(module: nn.Module, pretrained: bool = False) -> None:
    """Each transformer layer in it keeps only its input, and runs again in the backward pass."""
    for child in module.children():
        if pretrained and isinstance(module, nn.ModuleList):
            child.forward = partial(_recomputed, child.forward)
        else:
            recompute_layers(child, pretrained or isinstance(module, PreTrainedModel))


def _recomputed(forward: Callable[..., Any], *inputs: Any, **options: Any) -> Any:
    # The second run must draw its dropout as the first did, so it needs the same `Thrift`.
    contexts = (nullcontext(), Thrift.current() or nullcontext())
    run = partial(forward, **options)
    return checkpoint(run, *inputs, use_reentrant=False, context_fn=lambda: contexts)
