"""Intervals for scores that are one sum over another."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

RESAMPLES = 1000


def interval(parts: ArrayLike, wholes: ArrayLike, conversations: Sequence[int]) -> list[float]:
    """At 95%, in percent. Whole conversations are resampled: their turns aren't independent."""
    group = np.unique(conversations, return_inverse=True)[1]
    above, below = np.bincount(group, parts), np.bincount(group, wholes)
    random = np.random.default_rng(0)
    draws = (random.integers(len(below), size=len(below)) for _ in range(RESAMPLES))
    ratios = [above[drawn].sum() / max(below[drawn].sum(), 1) for drawn in draws]
    return (100 * np.percentile(ratios, [2.5, 97.5])).round(2).tolist()
