"""What takes an optimizer step. This one is plain torch, and `sharding` has DeepSpeed's."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from crs_core.encoding.recomputing import recompute_layers
from crs_core.recipes.options import EngineOptions
from crs_core.training.stage import Stage, Total
from crs_core.training.weights import named_tensors

MOMENTS = ("exp_avg", "exp_avg_sq")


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
    """One process, with neither Ray nor DeepSpeed. Under sharding, every method is collective."""

    def __init__(self, stage: Stage[Any]) -> None:
        if stage.recipe.engine.recompute:
            recompute_layers(stage)
        self.stage = stage
        self._place()
        self.tensors = named_tensors(stage)
        self.optimizer = make_optimizer(stage)

    @property
    def moments(self) -> list[tuple[str, str]]:
        """The optimizer's state, as a parameter's name and one of `MOMENTS`."""
        trained = (name for name, tensor in self.tensors.items() if tensor.requires_grad)
        return [(name, moment) for name in trained for moment in MOMENTS]

    def forward(self, examples: Sequence[Any], step: int) -> dict[str, Total]:
        with autocast(self.stage.recipe.engine, self.stage.peers.device):
            totals: dict[str, Total] = self.stage(examples, step)
        return totals

    def update(self, loss: Tensor, last: bool) -> None:
        """Adds the gradient of `loss` over the workers, and steps after a batch's `last` part."""
        loss.backward()
        if last:
            if self.stage.schedule.clip:
                torch.nn.utils.clip_grad_norm_(self.stage.parameters(), self.stage.schedule.clip)
            self.optimizer.step()
            self.optimizer.zero_grad()

    def scale_lr(self, factor: float) -> None:
        for group in self.optimizer.param_groups:
            group["lr"] = factor * group["peak_lr"]

    def weights(self) -> Iterator[tuple[str, Tensor]]:
        """Whole copies on the CPU, one at a time."""
        return ((name, t.detach().to("cpu", copy=True)) for name, t in self.tensors.items())

    def moment(self, name: str, moment: str) -> Tensor:
        state: Tensor = self.optimizer.state[self.tensors[name]][moment]
        return state

    def set_moment(self, name: str, moment: str, value: Tensor) -> None:
        self.optimizer.state[self.tensors[name]][moment].copy_(value)

    def set_step(self, step: int) -> None:
        for state in self.optimizer.state.values():
            state["step"].fill_(step)

    def close(self) -> None:
        """Frees what the stage's training held."""
        self.optimizer.state.clear()

    def _place(self) -> None:
        self.stage.to(self.stage.peers.device)
