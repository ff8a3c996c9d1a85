"""What the workers of a torch process group tell one another."""

from collections.abc import Sequence

import torch
from torch import distributed

from crs_core.training.stage import Peers, T


class ProcessGroup(Peers):
    def __init__(self, device: torch.device) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()
        self.device = device

    def sum(self, values: Sequence[float]) -> list[float]:
        total = torch.tensor(values, dtype=torch.float64, device=self.device)
        distributed.all_reduce(total)
        return total.tolist()

    def gather(self, value: T) -> list[T]:
        values = [value] * self.size
        if self.size > 1:
            distributed.all_gather_object(values, value)
        return values

    def broadcast(self, value: T, source: int = 0) -> T:
        values = [value]
        if self.size > 1:
            distributed.broadcast_object_list(values, source)
        return values[0]
