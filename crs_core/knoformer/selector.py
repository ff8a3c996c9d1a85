"""The knowledge encoder and the policy (Eq. 4 and 5)."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pad_sequence

from crs_core.encoding.encoder import Encoder
from crs_core.grounding.records import CUES, Piece, Situation
from crs_core.knoformer.signals import SIGNALS, heard_turns, piece_signals
from crs_core.recipes.options import KnoformerOptions

STOP = -1
"""The stop action. It has the last column, after the longest pool."""

MASKED, LOWEST = -1e4, -1e2
PRIOR_WEIGHT = 4.0
HIDDEN = 48
# Beside the prior the bilinear term is a correction: it has far more weights than signal.
BILINEAR_SCALE = 0.1
REMEMBERED_TEXTS = 100_000


@dataclass(frozen=True)
class Pools:
    """A batch's pools, padded. It has at least one column, even if every pool is empty."""

    situations: Sequence[Situation]
    keys: Tensor
    """[turns, pieces, width]"""
    prior: Tensor
    """[turns, pieces]"""
    signals: Tensor
    """[turns, pieces, SIGNALS]"""


class Selector(nn.Module):
    def __init__(self, encoder: Encoder, state_width: int, options: KnoformerOptions) -> None:
        super().__init__()
        self.encoder, self.options = encoder, options
        encoder.capacity = 0 if encoder.options.tune else REMEMBERED_TEXTS
        self.bilinear = nn.Linear(state_width, encoder.width, bias=False)
        self.stop_key = nn.Parameter(torch.zeros(encoder.width))
        nn.init.zeros_(self.bilinear.weight)
        if options.prior:
            # Beside the signals: the cues of what has been taken, its likeness, and the pick.
            self.weigh = _perceptron(SIGNALS + len(CUES) + 2)
            self.weigh_stop = _perceptron(2 * SIGNALS + 1)

    def pools(self, situations: Sequence[Situation]) -> Pools:
        texts = [[_key_text(piece) for piece in s.pool] or [""] for s in situations]
        if self.options.prior:
            texts += [[turn.text for turn in heard_turns(s)] for s in situations]
        vectors = self.encoder([text for row in texts for text in row]).float()
        sizes = [len(row) for row in texts]
        keys = pad_sequence(list(vectors.split(sizes)[: len(situations)]), batch_first=True)
        prior, signals = torch.zeros(keys.shape[:2]), torch.zeros(*keys.shape[:2], SIGNALS)
        if self.options.prior:  # On the CPU, which is faster at many small operations.
            with torch.autocast("cpu", enabled=False):
                groups = normalize(vectors.detach().cpu(), dim=1).split(sizes)
                for row, turns in enumerate(groups[len(situations) :]):
                    if size := len(situations[row].pool):
                        found = piece_signals(situations[row], groups[row], turns)
                        prior[row, :size], signals[row, :size] = found
        return Pools(situations, keys, prior.to(keys.device), signals.to(keys.device))

    def forward(
        self, pools: Pools, rows: Sequence[int], states: Tensor, picks: Sequence[Sequence[int]]
    ) -> Tensor:
        """Log-probabilities [rows, pieces + 1], given each row's state and earlier picks."""
        with torch.autocast(states.device.type, enabled=False):
            keys = torch.cat([pools.keys[rows], self.stop_key.expand(len(rows), 1, -1)], 1)
            taken = torch.zeros(len(rows), keys.shape[1] - 1)
            for place, row in enumerate(rows):
                taken[place, list(picks[row])] = 1
            free = self._free(pools, rows, taken).to(keys.device)
            if not self.options.prior:
                logits = (keys @ self.bilinear(states)[..., None])[..., 0]
            else:
                query = self.bilinear(normalize(states, dim=1)) / keys.shape[2] ** 0.5
                logits = BILINEAR_SCALE * (keys @ query[..., None])[..., 0]
                logits = logits + self._informed(pools, rows, taken.to(keys.device), free)
            return logits.masked_fill(~free, MASKED).log_softmax(1)

    def _informed(self, pools: Pools, rows: Sequence[int], taken: Tensor, free: Tensor) -> Tensor:
        """The prior, with a learned correction. Stopping is weighed against all that is left."""
        signals, keys = pools.signals[rows], normalize(pools.keys[rows].detach(), dim=2)
        count, had = taken.sum(1, keepdim=True), (taken[..., None] * signals).sum(1)
        likeness = keys @ (taken[..., None] * keys).sum(1)[..., None]
        so_far = torch.cat([had[:, -len(CUES) :], count], 1)[:, None].expand(-1, keys.shape[1], -1)
        weighed = self.weigh(torch.cat([signals, so_far, likeness], 2))[..., 0]
        pieces = (PRIOR_WEIGHT * pools.prior[rows] + weighed).masked_fill(~free[:, :STOP], MASKED)
        left = (pieces.detach().softmax(1)[..., None] * signals).sum(1)
        stop = self.weigh_stop(torch.cat([had, left, count], 1))
        return torch.cat([pieces, stop + pieces.logsumexp(1, keepdim=True).clamp(min=LOWEST)], 1)

    def _free(self, pools: Pools, rows: Sequence[int], taken: Tensor) -> Tensor:
        """No piece is picked twice. Stopping is always allowed once there is nothing to pick."""
        situations = [pools.situations[row] for row in rows]
        sizes = taken.new_tensor([len(situation.pool) for situation in situations])
        free = (torch.arange(taken.shape[1]) < sizes[:, None]) & (taken == 0)
        owed = free.new_tensor([_needs_a_piece(s) for s in situations]) & (taken.sum(1) == 0)
        may_stop = ~free.any(1) | (~owed & self.options.stop)
        return torch.cat([free, may_stop[:, None]], 1)


def _needs_a_piece(situation: Situation) -> bool:
    """Only small talk beside a catalogue may rest on nothing."""
    return situation.subject is not None or situation.type is None


def _key_text(piece: Piece) -> str:
    """Without the item's name, which would make all of its facts look alike."""
    return piece.text if piece.fact is None else piece.fact.text


def _perceptron(inputs: int) -> nn.Sequential:
    """It starts out as zero."""
    last = nn.Linear(HIDDEN, 1, bias=False)
    nn.init.zeros_(last.weight)
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.GELU(), last)
