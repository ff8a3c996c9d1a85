"""Dropout that is cheap on a CPU, where drawing torch's own mask costs a tenth of a step."""

import numpy as np
import torch
from torch import Tensor, nn

LEVELS = 2**16


def cheap_dropout(values: Tensor, rate: float) -> Tensor:
    """Draws 16 random bits an element, in bulk. It follows torch's seed."""
    source = np.random.SFC64(int(torch.randint(2**62, ())))
    bits = source.random_raw(values.numel() // 4 + 1).view(np.uint16)[: values.numel()]
    mask = torch.from_numpy(bits >= round(rate * LEVELS)).view(values.shape)
    return values * mask.view(torch.uint8).to(values.dtype) / (1 - rate)


class CheapDropout(nn.Dropout):
    def forward(self, input: Tensor) -> Tensor:
        if self.training and self.p and input.is_cpu:
            return cheap_dropout(input, self.p)
        return super().forward(input)


def cheapen_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, CheapDropout(module.p).train(module.training))
