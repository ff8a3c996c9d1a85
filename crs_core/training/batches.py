"""Global batches. They depend on the seed and the step alone, never on the workers."""

import math
from collections.abc import Sequence

import numpy as np

from crs_core.sections import Schedule

BUCKET_BATCHES = 8


class BatchPlan:
    """Shuffles each epoch, and sorts by length within buckets of a few batches to save padding."""

    def __init__(self, lengths: Sequence[int], schedule: Schedule, seed: int) -> None:
        self._lengths, self._size, self._seed = np.asarray(lengths), schedule.batch, seed
        self._per_epoch = math.ceil(len(lengths) / schedule.batch)
        self._epoch: tuple[int, list[list[int]]] = (-1, [])
        wanted = max(math.ceil(schedule.epochs * self._per_epoch), schedule.min_steps)
        self.steps = min(wanted, schedule.max_steps or wanted)

    def __getitem__(self, step: int) -> list[int]:
        epoch, number = divmod(step, self._per_epoch)
        if self._epoch[0] != epoch:
            self._epoch = (epoch, self._shuffled(epoch))
        return self._epoch[1][number]

    def _shuffled(self, epoch: int) -> list[list[int]]:
        random = np.random.default_rng([self._seed, epoch])
        order, batches = random.permutation(len(self._lengths)), []
        for bucket in _cut(order, self._size * BUCKET_BATCHES):
            batches += _cut(bucket[np.argsort(self._lengths[bucket], kind="stable")], self._size)
        return [batches[n].tolist() for n in random.permutation(len(batches))]


def _cut(order: np.ndarray, size: int) -> list[np.ndarray]:
    return [order[start : start + size] for start in range(0, len(order), size)]
