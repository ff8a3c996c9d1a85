"""Wishes reorder the items. They remove none, so a misreading empties no list."""

from collections.abc import Sequence

import numpy as np

from crs_core.inference.filters import Filters
from crs_core.inference.schema import Range
from crs_core.understanding.wishes import Wish

# In logits: enough to put an item behind the others.
PENALTY = 30.0


def penalties(wishes: Sequence[Wish], filters: Filters) -> np.ndarray:
    """What each item's score loses. Where wishes conflict, refusals win, and then the later."""
    lost = np.zeros(filters.items, dtype=np.float32)
    latest = max((wish.message for wish in wishes if wish.wanted), default=0)
    for wish in wishes:
        wanted = list(wish.values) or as_range(wish)
        held = np.array([filters.passing(name, wanted) for name in wish.attributes])
        if wish.wanted:
            # For someone who both writes and directs, the items where they do both come first.
            missed = 1 - (held.any(0) + held.all(0).astype(np.float32)) / 2
            lost += PENALTY * missed * (2 if wish.message == latest else 1)
        else:
            lost += 4 * PENALTY * held.any(0)
    return lost


def as_range(wish: Wish) -> Range:
    assert wish.bounds
    low, high = (None if np.isinf(end) else end for end in (wish.bounds.low, wish.bounds.high))
    return Range(min=low, max=high)
