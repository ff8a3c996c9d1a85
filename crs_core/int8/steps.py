"""An exported decoder, run one token at a time."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from crs_core.int8.session import MEMORY, STEP, Session, in_lanes


class Decoder:
    def __init__(self, folder: Path) -> None:
        self._memory, self._step = Session(folder / MEMORY), Session(folder / STEP)

    def __call__(self, states: Tensor, mask: Tensor) -> "Int8Steps":
        """For the encoder's states."""
        held = self._memory({"states": in_lanes(states), "mask": in_lanes(mask)})
        held["lengths"] = mask.sum(1).int().numpy()
        for name, shape in self._step.shapes.items():
            if name.startswith("past."):
                held[name] = np.zeros((len(mask), shape[1], 0, shape[3]), np.float32)
        return Int8Steps(self._step, held)


class Int8Steps:
    """Implements `Steps`. Everything that it holds has a row for each reply."""

    def __init__(self, step: Session, held: dict[str, np.ndarray]) -> None:
        self._step, self._held, self._place = step, held, 0

    def __call__(self, unread: Tensor) -> Tensor:
        for ids in unread.T.contiguous().numpy():
            outputs = self._step({"ids": ids, "place": np.array([self._place]), **self._held})
            logits = outputs.pop("logits")
            self._held |= {name.removeprefix("next."): past for name, past in outputs.items()}
            self._place += 1
        return torch.from_numpy(logits)

    def keep(self, places: Sequence[int]) -> None:
        self._held = {name: rows[list(places)] for name, rows in self._held.items()}
