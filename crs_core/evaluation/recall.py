"""Recall with bootstrap intervals, and diversity. All in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crs_core.evaluation.cases import Protocol, ScoredTurn

CUTOFFS = (1, 10, 50)
RESAMPLES = 1000


def protocol_scores(
    protocol: Protocol, turns: Sequence[ScoredTurn], rankings: Sequence[Sequence[str]], items: int
) -> dict[str, Any]:
    """Each ranking holds the named items too, and as many others as the largest cutoff."""
    conversations, ranks, tops = [], [], set()
    shown: set[str] = set()
    for scored, ranking in zip(turns, rankings, strict=True):
        if protocol.exclude_mentioned:
            ranking = [item for item in ranking if item not in scored.named]
        for target in protocol.targets(scored):
            conversations.append(scored.conversation)
            ranks.append(ranking.index(target) + 1 if target in ranking else np.inf)
            tops.add(ranking[0])
            shown.update(ranking[:10])
    names = [f"recall@{k}" for k in CUTOFFS]
    if not ranks:
        return {"cases": 0, **dict.fromkeys(names)}
    hits = np.array(ranks)[:, None] <= np.array(CUTOFFS)
    return {
        "cases": len(ranks),
        **dict(zip(names, (100 * hits.mean(0)).round(2).tolist(), strict=True)),
        "intervals": dict(zip(names, _intervals(hits, conversations), strict=True)),
        "diversity": round(100 * len(tops) / len(ranks), 2),
        "coverage": round(100 * len(shown) / items, 2),
    }


def _intervals(hits: np.ndarray, conversations: Sequence[int]) -> list[list[float]]:
    """At 95%. Whole conversations are resampled, since their cases aren't independent."""
    group = np.unique(conversations, return_inverse=True)[1]
    sizes = np.bincount(group)
    totals = np.stack([np.bincount(group, column) for column in hits.T], 1)
    random = np.random.default_rng(0)
    draws = (random.integers(len(sizes), size=len(sizes)) for _ in range(RESAMPLES))
    means = [totals[drawn].sum(0) / sizes[drawn].sum() for drawn in draws]
    return (100 * np.percentile(means, [2.5, 97.5], axis=0).T).round(2).tolist()
