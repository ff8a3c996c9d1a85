"""Recall with bootstrap intervals, and diversity. All in percent."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from crs_core.evaluation.bootstrap import interval
from crs_core.evaluation.cases import Protocol, ScoredTurn

CUTOFFS = (1, 10, 50)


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
    intervals = [interval(column, np.ones(len(ranks)), conversations) for column in hits.T]
    return {
        "cases": len(ranks),
        **dict(zip(names, (100 * hits.mean(0)).round(2).tolist(), strict=True)),
        "intervals": dict(zip(names, intervals, strict=True)),
        "diversity": round(100 * len(tops) / len(ranks), 2),
        "coverage": round(100 * len(shown) / items, 2),
    }
