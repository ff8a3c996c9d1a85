import math

import pytest
import torch

from crs_core.knoformer.rewards import advantages, returns, reward
from crs_core.recipes.options import KnoformerOptions
from crs_core.training.stage import Peers


def test_the_reward_is_the_papers():
    rewards = reward(torch.tensor([20, 100, 1000.0]).log(), gamma=10)
    assert rewards.tolist() == pytest.approx([math.exp(-n) for n in (2, 10, 100)], rel=1e-4, abs=0)


@pytest.mark.parametrize(
    ("kind", "gains", "expected"),
    [
        ("action", False, [1.3, 1.1, 0.7]),
        ("action", True, [1.0, 0.7, 0.3]),
        ("episode", False, [0.7, 0.7, 0.7]),
        ("episode", True, [0.6, 0.5, 0.3]),
    ],
)
def test_a_pick_earns_the_rewards_that_come_after_it(kind, gains, expected):
    passes = torch.tensor([[0.1, 0.2, 0.4, 0.7]])
    earned = returns(passes, KnoformerOptions(reward=kind, gains=gains))
    assert earned[0].tolist() == pytest.approx(expected)


class Beside(Peers):
    def __init__(self, *others):
        self.others = others

    def gather(self, value):
        return [value, *self.others]


def test_the_baseline_is_each_picks_mean_over_all_workers():
    earned, acted = torch.tensor([[1.0, 5.0]]), torch.tensor([[True, True]])
    second = {1: ([3.0, 9.0], [True, True]), 2: ([8.0, 99.0], [True, False])}
    idle = {0: ([1.0, 5.0], [True, True])}
    advantage, spread = advantages(earned, acted, [0], Beside(second, idle))
    assert advantage.tolist() == [[1 - 4, 5 - 7]]
    assert spread == pytest.approx(math.sqrt((9 + 1 + 16 + 4 + 4) / 5))
