"""Rows of unequal length as one tensor."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
from torch import Tensor


def padded(
    rows: Sequence[Sequence[int]], device: torch.device, side: Literal["left", "right"] = "right"
) -> tuple[Tensor, Tensor]:
    """The rows filled up with zeros, and the mask of what is real. Both are [rows, longest]."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    mask = mask if side == "right" else mask[:, ::-1].copy()
    values = np.zeros(mask.shape, dtype=np.int64)
    values[mask] = [value for row in rows for value in row]
    return torch.from_numpy(values).to(device), torch.from_numpy(mask).to(device)
