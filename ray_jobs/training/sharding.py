"""DeepSpeed's ZeRO engine, and the collectives between workers."""

from collections.abc import Sequence
from typing import Any

import deepspeed
import torch
from torch import Tensor, distributed

from crs_core.training.stage import Peers, Stage, T, Total
from ray_jobs.training.engine import Engine, uses_bf16

BUCKET_ELEMENTS = 25_000_000

# Otherwise each CPU worker compiles this extension at start-up.
deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False


class ProcessGroup(Peers):
    def __init__(self, device: torch.device) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self._device = device

    def sum(self, values: Sequence[float]) -> list[float]:
        total = torch.tensor(values, dtype=torch.float64, device=self._device)
        distributed.all_reduce(total)
        return total.tolist()

    def gather(self, value: T) -> list[T]:
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values


class ShardedEngine(Engine):
    def __init__(self, stage: Stage[Any], device: torch.device) -> None:
        super().__init__(stage, device)
        options = stage.recipe.engine
        automatic = 2 if stage.peers.size > 1 else 0
        config = {
            "train_micro_batch_size_per_gpu": 1,  # Unused: the loop makes the batches.
            "gradient_clipping": stage.schedule.clip,
            "zero_optimization": {
                "stage": automatic if options.zero == "auto" else options.zero,
                "reduce_bucket_size": BUCKET_ELEMENTS,
                "allgather_bucket_size": BUCKET_ELEMENTS,
            },
            "torch_autocast": {
                "enabled": uses_bf16(options, device),
                "dtype": "bfloat16",
                "lower_precision_safe_modules": [],
            },
        }
        self._engine = deepspeed.initialize(model=stage, optimizer=self.optimizer, config=config)[0]

    def forward(self, examples: Sequence[Any], step: int) -> dict[str, Total]:
        totals: dict[str, Total] = self._engine(examples, step)
        return totals

    def update(self, loss: Tensor) -> None:
        self._engine.backward(loss * self.stage.peers.size)  # DeepSpeed averages over workers.
        self._engine.step()

    def close(self) -> None:
        self._engine.destroy()
        super().close()
