"""Wishes reorder the items. They remove none, so a misreading empties no list."""

from collections.abc import Collection, Sequence

import numpy as np

from crs_core.inference.filters import Filters
from crs_core.inference.schema import Range
from crs_core.understanding.wishes import Wish

# In logits: enough to put an item behind the others.
PENALTY = 30.0
# Catalogues give an item only some of its categories, and people often accept a neighbouring one.
# So a wish for a category binds the first few items, and leaves the rest to the model.
BOUND_ITEMS = 5
GAP = 0.5


class Obeying:
    def __init__(self, filters: Filters, categories: Collection[str]) -> None:
        self._filters, self._categories = filters, frozenset(categories)

    def __call__(
        self, scores: np.ndarray, wishes: Sequence[Wish], allowed: np.ndarray, named: np.ndarray
    ) -> np.ndarray:
        """The scores in the light of the wishes. All are [items], and the last two are masks."""
        firm, loose = np.zeros(len(scores)), np.zeros(len(scores))
        latest = max((wish.message for wish in wishes if wish.wanted), default=0)
        # Where wishes conflict, refusals win, then the later, then the more specific.
        for wish in wishes:
            held = self._held(wish)
            meets = held.any(0)
            if not wish.wanted:
                firm += 8 * PENALTY * meets
                continue
            if len(held) > 1:
                # For someone who both writes and directs, the items where they do both come first.
                firm += PENALTY / 2 * (meets & ~held.all(0))
            lost = PENALTY * (3 if wish.message == latest else 1)
            if wish.values and self._categories.issuperset(wish.attributes):
                # "A mystery novel" is more a wish for the rarer of the two.
                loose += lost * (1 - np.count_nonzero(meets) / meets.size / 2) * ~meets
            else:
                firm += 1.5 * lost * ~meets
        # An item that is being discussed needs no reason to come up again.
        free = scores - firm
        strict = free - loose * ~named
        # The named are never counted, so leaving them out doesn't reorder the rest.
        candidates = strict[allowed & ~named]
        if not loose.any() or len(candidates) <= BOUND_ITEMS:
            return strict
        least = np.partition(candidates, -BOUND_ITEMS)[-BOUND_ITEMS]
        rest = strict < least
        excess = free[rest & allowed].max(initial=-np.inf) - least + GAP
        return np.where(rest, free - max(excess, 0), strict)

    def met(self, wishes: Sequence[Wish], rows: np.ndarray) -> bool:
        """Whether any of these items meets every wish."""
        for wish in wishes:
            rows = rows[self._held(wish)[:, rows].any(0) == wish.wanted]
        return bool(len(rows))

    def _held(self, wish: Wish) -> np.ndarray:
        """[the wish's attributes, items]"""
        wanted = list(wish.values) or as_range(wish)
        return np.array([self._filters.passing(name, wanted) for name in wish.attributes])


def as_range(wish: Wish) -> Range:
    assert wish.bounds
    low, high = (None if np.isinf(end) else end for end in (wish.bounds.low, wish.bounds.high))
    return Range(min=low, max=high)
