"""Activation checkpointing."""

from contextlib import nullcontext

from torch import nn
from transformers import PreTrainedModel

from crs_core.encoding.thrift import Thrift


def recompute_layers(module: nn.Module) -> None:
    """Each transformer layer in it keeps only its input, and runs again in the backward pass."""
    if not isinstance(module, PreTrainedModel):
        for child in module.children():
            recompute_layers(child)
    elif module.supports_gradient_checkpointing:
        # The second run must draw its dropout as the first did, so it needs the same `Thrift`.
        module.activation_checkpointing_enable(
            {
                "use_reentrant": False,
                "context_fn": lambda: (nullcontext(), Thrift.current() or nullcontext()),
            }
        )
        module.disable_input_require_grads()  # Only the reentrant kind needs that.
