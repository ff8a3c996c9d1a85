"""DeepSpeed's ZeRO engine."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import deepspeed
from deepspeed.utils import (
    safe_get_full_optimizer_state,
    safe_set_full_optimizer_state,
    safe_set_local_optimizer_state,
)
from deepspeed.utils.z3_leaf_module import set_z3_leaf_module
from torch import Tensor
from torch.nn.functional import pad

from crs_core.encoding.text import TextEncoder
from crs_core.training.stage import Stage, Total
from ray_jobs.training.engine import Engine, uses_bf16
from ray_jobs.training.steps import diverged

# In elements. Each is also held to a share of the model, which a small one would else fit into.
MOST_IN_A_BUCKET = 25_000_000
MOST_GATHERED = 500_000_000
MOST_KEPT_WHOLE = 100_000

# Otherwise each CPU worker compiles this extension at start-up.
deepspeed.ops.__compatible_ops__["deepspeed_shm_comm"] = False
# Its own use of these would fill a worker's log at every step.
warnings.filterwarnings("ignore", r"`torch\.distributed\.\w+` is deprecated", FutureWarning)


class ShardedEngine(Engine):
    def __init__(self, stage: Stage[Any]) -> None:
        self._config, self._step = _config(stage), 0
        self._zero = self._config["zero_optimization"]["stage"]
        super().__init__(stage)
        self._engine = deepspeed.initialize(
            model=stage, optimizer=self.optimizer, config=self._config
        )[0]

    def forward(self, examples: Sequence[Any], step: int) -> dict[str, Total]:
        self._step = step
        totals: dict[str, Total] = self._engine(examples, step)
        return totals

    def update(self, loss: Tensor, last: bool) -> None:
        # DeepSpeed averages over the workers, and counts the parts by itself.
        self._engine.backward(loss * self.stage.peers.size, scale_wrt_gas=False)
        self._engine.step()
        # ZeRO skips a step whose gradient is not finite, and a run could go on learning nothing.
        if last and not self._engine.was_step_applied():
            raise diverged(self.stage.name, self._step + 1)
        if last and self._zero in (1, 2) and self._engine.global_steps == 1:
            # It has linked the moments after the first group's step, when the others had none.
            self._engine.optimizer._relink_hp_params_optimizer_state()

    def weights(self) -> Iterator[tuple[str, Tensor]]:
        self._engine.empty_partition_cache()  # Validation may have left a prefetch under way.
        copies = super().weights()
        for tensor in self.tensors.values():
            with deepspeed.zero.GatheredParameters([tensor]):
                copy = next(copies)
            yield copy

    def moment(self, name: str, moment: str) -> Tensor:
        if not self._zero:
            return super().moment(name, moment)
        whole: Tensor = safe_get_full_optimizer_state(self.tensors[name], moment)
        return whole

    def set_moment(self, name: str, moment: str, value: Tensor) -> None:
        parameter, peers = self.tensors[name], self.stage.peers
        if not self._zero:
            super().set_moment(name, moment, value)
        elif self._zero < 3:
            safe_set_full_optimizer_state(parameter, value, moment)
        else:  # Given the whole, DeepSpeed would read past its end for the last, padded share.
            shares = pad(value.flatten(), (0, -value.numel() % peers.size)).view(peers.size, -1)
            safe_set_local_optimizer_state(parameter, shares[peers.rank], moment)

    def close(self) -> None:
        self._engine.destroy()
        super().close()

    def _place(self) -> None:
        if self._zero < 3:
            super()._place()
            return
        for module in self.stage.modules():
            if isinstance(module, TextEncoder):
                module.lockstep = True
                # One that remembers calls its model only for new texts, so it is gathered whole.
                set_z3_leaf_module(module, module.capacity > 0)
        # A parameter at a time, as the whole model may not fit on the device.
        deepspeed.zero.Init(module=self.stage, config_dict_or_path=self._config)
        super()._place()


def _config(stage: Stage[Any]) -> dict[str, Any]:
    options, size = stage.recipe.engine, sum(p.numel() for p in stage.parameters())
    bucket, gathered = min(MOST_IN_A_BUCKET, size // 32 * 2), min(MOST_GATHERED, size // 8)
    return {
        "train_micro_batch_size_per_gpu": 1,  # Unused: the loop makes the batches.
        "gradient_accumulation_steps": stage.schedule.accumulation,
        "gradient_clipping": stage.schedule.clip,
        "zero_force_ds_cpu_optimizer": False,
        "zero_optimization": {
            "stage": 2 if options.zero == "auto" else options.zero,
            "reduce_bucket_size": bucket,
            "allgather_bucket_size": bucket,
            "stage3_prefetch_bucket_size": bucket,
            "stage3_max_live_parameters": gathered,
            "stage3_max_reuse_distance": gathered,
            "stage3_param_persistence_threshold": min(MOST_KEPT_WHOLE, size // 2000),
            **({"offload_optimizer": {"device": "cpu"}} if options.offload else {}),
        },
        "torch_autocast": {
            "enabled": uses_bf16(options, stage.peers.device),
            "dtype": "bfloat16",
            "lower_precision_safe_modules": [],
        },
    }
