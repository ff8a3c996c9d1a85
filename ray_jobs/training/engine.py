"""What takes an optimizer step. This one is plain torch, and `sharding` has DeepSpeed's."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from crs_core.recipes.options import EngineOptions
from crs_core.training.stage import Stage, Total


def autocast(options: EngineOptions, device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=uses_bf16(options, device))


def uses_bf16(options: EngineOptions, device: torch.device) -> bool:
    """Emulated bf16 is far slower than fp32, so `auto` takes it only where it is native."""
    if options.precision != "auto":
        return options.precision == "bf16"
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def make_optimizer(stage: Stage[Any]) -> torch.optim.Optimizer:
    schedule, pretrained = stage.schedule, set(stage.pretrained())
    trained = [parameter for parameter in stage.parameters() if parameter.requires_grad]
    groups = [
        {"params": parameters, "lr": lr, "peak_lr": lr}
        for parameters, lr in (
            ([p for p in trained if p not in pretrained], schedule.lr),
            ([p for p in trained if p in pretrained], schedule.pretrained_lr),
        )
        if parameters
    ]
    kind = {"adamw": torch.optim.AdamW, "adam": torch.optim.Adam}[schedule.optimizer]
    return kind(groups, weight_decay=schedule.weight_decay, eps=schedule.eps, fused=True)


class Engine:
    """One process, with neither Ray nor DeepSpeed."""

    def __init__(self, stage: Stage[Any], device: torch.device) -> None:
        self.stage, self.device, self.optimizer = stage, device, make_optimizer(stage)

    def forward(self, examples: Sequence[Any], step: int) -> dict[str, Total]:
        with autocast(self.stage.recipe.engine, self.device):
            totals: dict[str, Total] = self.stage(examples, step)
        return totals

    def update(self, loss: Tensor) -> None:
        """Steps along the gradient of `loss`, summed over the workers."""
        loss.backward()
        if self.stage.schedule.clip:
            torch.nn.utils.clip_grad_norm_(self.stage.parameters(), self.stage.schedule.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()

    def scale_lr(self, factor: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = factor * group["peak_lr"]

    def close(self) -> None:
        """Frees what the stage's training held."""
        self.optimizer.state.clear()
