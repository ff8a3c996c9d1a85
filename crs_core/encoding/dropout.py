"""Dropout that is cheap on a CPU, where drawing torch's own mask costs a tenth of a step."""

import numpy as np
import torch
from torch import Tensor, nn

LEVELS = 2**16


class CheapDropout(nn.Dropout):
    """Draws 16 random bits an element, in bulk. It follows torch's seed."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        source = np.random.SFC64(int(torch.randint(2**62, ())))
        bits = source.random_raw(input.numel() // 4 + 1).view(np.uint16)[: input.numel()]
        mask = torch.from_numpy(bits >= round(self.p * LEVELS)).view(input.shape)
        return input * mask.view(torch.uint8).to(input.dtype) / (1 - self.p)


def cheapen_dropout(model: nn.Module) -> None:
    for name, module in list(model.named_modules()):
        if type(module) is nn.Dropout:
            model.set_submodule(name, CheapDropout(module.p).train(module.training))
