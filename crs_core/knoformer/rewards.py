"""Rewards and advantages (Eq. 7 to 9)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from crs_core.recipes.options import KnoformerOptions
from crs_core.training.stage import Peers


def reward(mean_loss: Tensor, gamma: float) -> Tensor:
    """exp(-PPL / gamma). In double precision, since at a perplexity of 1,000 it is 1e-44."""
    return (-mean_loss.detach().double().exp() / gamma).exp()


def returns(rewards: Tensor, options: KnoformerOptions) -> Tensor:
    """What each pick earns [turns, picks], from each pass's reward [turns, picks + 1].

    A turn that has stopped goes on earning its last reward, or stopping could never pay.
    """
    before, after = rewards[:, :-1], rewards[:, 1:]
    if options.reward == "episode":
        earned, counted = after[:, -1:].expand_as(after), torch.ones_like(after)
    else:
        earned, counted = (
            part.flip(1).cumsum(1).flip(1)
            for part in (after, after.new_ones(1, 1).expand_as(after))
        )
    # How hard a reply is to guess varies far more between turns than between a turn's picks.
    return earned - counted * before if options.gains else earned


def advantages(
    earned: Tensor, acted: Tensor, keys: Sequence[int], peers: Peers
) -> tuple[Tensor, float]:
    """Each action's return less the mean for its pick over all workers, and their spread."""
    mine = dict(zip(keys, zip(earned.tolist(), acted.tolist(), strict=True), strict=True))
    # By key, because a worker without a share repeats another's example.
    rows = [
        row for _, row in sorted({k: v for w in peers.gather(mine) for k, v in w.items()}.items())
    ]
    every, mask = (earned.new_tensor([row[n] for row in rows]) for n in (0, 1))
    baseline = (every * mask).sum(0) / mask.sum(0).clamp(min=1)
    spread = (((every - baseline) * mask).square().sum() / mask.sum().clamp(min=1)).sqrt()
    return (earned - baseline) * acted, float(spread)
