"""The rules that change a decoder's scores before each token is chosen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from crs_core.bans import cells, repeating
from crs_core.knoformer.dialogue import Dialogue

NO_REPEAT = 5
DRAWN_TOKENS = 2
CHOICES = 8
# A token is drawn only if it is at least this likely, beside the likeliest.
LEAST_RATIO = 0.2


@dataclass(frozen=True)
class Steer:
    """What guides one reply: the seed of its opening, if that is drawn, and its pieces' tokens."""

    seed: int | None = None
    favoured: Sequence[int] = ()


Steers = Sequence[Steer]


class Rules:
    """It changes the scores in place. Each steer has a row of them, or a row for each beam."""

    def __init__(self, dialogue: Dialogue, steers: Steers) -> None:
        self._options = dialogue.options
        self._steers = [steer for steer in steers for _ in range(self._options.beams)]
        self._start, self._end = len(dialogue.start), dialogue.prompter.end
        self._bonuses: Tensor | None = None

    def __call__(self, ids: Tensor, scores: Tensor) -> Tensor:
        steers, written = self._steers, ids.shape[1] - self._start
        if self._options.copy_bonus:  # A small generator would rather hedge than use its knowledge.
            if self._bonuses is None:
                self._bonuses = torch.zeros_like(scores)
                self._bonuses[cells([s.favoured for s in steers])] = self._options.copy_bonus
            scores += self._bonuses
        if any(banned := [repeating(row, NO_REPEAT) for row in ids.tolist()]):
            scores[cells(banned)] = -torch.inf
        if written < max(self._options.min_reply_tokens, 1):
            scores[:, self._end] = -torch.inf
        for row, steer in enumerate(steers if written < DRAWN_TOKENS else ()):
            if steer.seed is not None:
                _draw(scores[row], np.random.default_rng([steer.seed, written]))
        return scores


def _draw(scores: Tensor, random: np.random.Generator) -> None:
    """Leaves one token. Decoding alone would start every recommendation with the same words."""
    top = scores.topk(CHOICES)
    odds = (top.values - top.values[0]).exp().double().cpu().numpy()
    odds[odds < LEAST_RATIO] = 0
    choice = random.choice(CHOICES, p=odds / odds.sum())
    scores.fill_(-torch.inf)[top.indices[choice]] = top.values[choice]
