"""What any Hugging Face model can be spared on a CPU: padding, and torch's slow dropout."""

from collections.abc import Callable, Sequence
from typing import Any

from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from crs_core.encoding.dropout import cheap_dropout

# With less padding than this, gathering the real tokens costs more than it saves.
LEAST_PADDING = 0.12


class Thrift(TorchFunctionMode):
    """Inside it, linear layers skip the padding of inputs that are shaped like one of `masks`.

    No real token reads a padded one, so the results stay the same.
    """

    def __init__(self, *masks: Tensor) -> None:
        super().__init__()
        self._real: dict[tuple[int, ...], Tensor] = {}
        for mask in (mask for mask in masks if mask.is_cpu):
            for other in masks:  # If two have one shape, an input could be either's.
                mask = mask | other if other.shape == mask.shape else mask
            if mask.sum() < (1 - LEAST_PADDING) * mask.numel():
                self._real[tuple(mask.shape)] = mask.flatten().nonzero()[:, 0]

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if func is functional.dropout and kwargs["training"] and kwargs["p"] and args[0].is_cpu:
            return cheap_dropout(args[0], kwargs["p"])
        if func is functional.linear and (real := self._real.get(args[0].shape[:-1])) is not None:
            rows = args[0].flatten(0, 1)
            output = func(rows.index_select(0, real), *args[1:], **kwargs)
            whole = output.new_zeros(len(rows), output.shape[1]).index_copy_(0, real, output)
            return whole.unflatten(0, args[0].shape[:2])
        return func(*args, **kwargs)
