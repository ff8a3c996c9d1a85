"""Greedy decoding would start every recommendation with the same words."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from transformers import LogitsProcessor

DRAWN_TOKENS = 2
CHOICES = 8
# A token is drawn only if it is at least this likely, beside the likeliest.
LEAST_RATIO = 0.2


class VariedOpenings(LogitsProcessor):
    """Draws a reply's first tokens by its seed, so the same request gets the same reply."""

    def __init__(self, seeds: Sequence[int | None], start: int) -> None:
        self._seeds, self._start = seeds, start

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:  # type: ignore[override]
        written, beams = input_ids.shape[1] - self._start, len(scores) // len(self._seeds)
        for row in range(len(scores) if written < DRAWN_TOKENS else 0):
            if (seed := self._seeds[row // beams]) is not None:
                top = scores[row].topk(CHOICES)
                odds = (top.values - top.values[0]).exp().double().cpu().numpy()
                odds[odds < LEAST_RATIO] = 0
                choice = np.random.default_rng([seed, written]).choice(CHOICES, p=odds / odds.sum())
                scores[row] = -torch.inf
                scores[row, top.indices[choice]] = top.values[choice]
        return scores
