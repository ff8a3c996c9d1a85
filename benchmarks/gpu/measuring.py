"""Rates, their ratios, and the share of the GPU's arithmetic that they use."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from statistics import median

import torch
from torch.utils.flop_counter import FlopCounterMode

from benchmarks.speed.results import Cost, Ratio

Timed = Callable[[int], tuple[float, float]]
"""Takes that many steps, and gives the units of work that they held and their seconds."""

COUNTED_STEPS = 6


def timed(step: Callable[[], float]) -> Timed:
    def run(steps: int) -> tuple[float, float]:
        torch.cuda.synchronize()
        start = time.perf_counter()
        units = sum(step() for _ in range(steps))
        torch.cuda.synchronize()
        return units, time.perf_counter() - start

    return run


@dataclass(frozen=True)
class Meter:
    rounds: int
    steps: int
    warm_up: int
    """Our steps before the rounds."""
    peak: float
    """In TFLOP/s."""

    def rates(self, contenders: Mapping[str, Timed]) -> dict[str, list[float]]:
        """They take turns, so that a slow spell hits them all. The first round only warms up."""
        rates: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(self.rounds + 1):
            for name, run in contenders.items():
                units, seconds = run(self.steps)
                rates[name].append(units / seconds)
        return {name: found[1:] for name, found in rates.items()}

    def share(self, whose: str, rates: list[float], cost: float) -> Cost:
        shares = [100 * rate * cost / (1e12 * self.peak) for rate in rates]
        return Cost(f"  {whose} share of peak", "%", shares)

    def compare(
        self, ratio: Ratio, ours: Timed, modes: Mapping[str, Timed], stock_cost: float
    ) -> Iterator[Ratio | Cost]:
        """Fills in the ratio's rates."""
        units, seconds = ours(self.warm_up)
        stock = self.rates({"ours": ours, **modes})
        own = stock.pop("ours")
        yield replace(ratio, own=own, stock=stock)
        yield self.share("our", own, cost(ours))
        yield self.share("the baseline's", max(stock.values(), key=median), stock_cost)
        yield Cost(f"  our first {self.warm_up} steps", ratio.unit, [units / seconds])


def cost(run: Timed) -> float:
    """A unit's floating-point operations in matrix products, those on padding included."""
    with FlopCounterMode(display=False) as counter:
        units, _ = run(COUNTED_STEPS)
    return counter.get_total_flops() / units
