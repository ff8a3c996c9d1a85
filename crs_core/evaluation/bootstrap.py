"""Intervals for scores that are one sum over another."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000


def interval(parts: ArrayLike, wholes: ArrayLike, conversations: Sequence[int]) -> list[float]:
    return intervals([parts], wholes, conversations)[0]


def intervals(
    series: Iterable[ArrayLike], wholes: ArrayLike, conversations: Sequence[int]
) -> list[list[float]]:
    """At 95%, in percent. Whole conversations are resampled: their turns aren't independent."""
    group = np.unique(conversations, return_inverse=True)[1]
    above = np.stack([np.bincount(group, parts) for parts in series])
    below = np.bincount(group, wholes)
    random, size = np.random.default_rng(0), len(below)
    draws = (np.bincount(random.integers(size, size=size), None, size) for _ in range(RESAMPLES))
    ratios = [above @ times / np.maximum(below @ times, 1) for times in draws]
    return (100 * np.percentile(ratios, [2.5, 97.5], axis=0)).T.round(2).tolist()
