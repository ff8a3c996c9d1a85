"""Recall with bootstrap intervals, and diversity. All in percent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crs_core.evaluation.bootstrap import interval, intervals
from crs_core.evaluation.cases import Protocol, ScoredTurn

CUTOFFS = (1, 10, 50)
# The cutoff of `coverage`, and the one at which a bundle is judged against a baseline.
TOP = 10


@dataclass(frozen=True, slots=True)
class Case:
    turn: ScoredTurn
    target: str
    rank: float
    """From 1, and infinite past the largest cutoff."""
    top: Sequence[str]


def ranked_cases(
    protocol: Protocol, turns: Sequence[ScoredTurn], rankings: Sequence[Sequence[str]]
) -> list[Case]:
    """Each ranking holds the named items too, and as many others as the largest cutoff."""
    cases = []
    for scored, ranking in zip(turns, rankings, strict=True):
        excluded = set(scored.named if protocol.exclude_mentioned else ())
        ranking = [item for item in ranking if item not in excluded][: max(CUTOFFS)]
        for target in protocol.targets(scored):
            rank = ranking.index(target) + 1 if target in ranking else np.inf
            cases.append(Case(scored, target, rank, ranking[:TOP]))
    return cases


def protocol_scores(
    protocol: Protocol, turns: Sequence[ScoredTurn], rankings: Sequence[Sequence[str]], items: int
) -> dict[str, Any]:
    names = [f"recall@{k}" for k in CUTOFFS]
    if not (cases := ranked_cases(protocol, turns, rankings)):
        return {"cases": 0, **dict.fromkeys(names)}
    found = np.stack([hits(cases, k) for k in CUTOFFS])
    spans = intervals(found, np.ones(len(cases)), _conversations(cases))
    return {
        "cases": len(cases),
        **dict(zip(names, (100 * found.mean(1)).round(2).tolist(), strict=True)),
        "intervals": dict(zip(names, spans, strict=True)),
        "diversity": round(100 * len({case.top[0] for case in cases}) / len(cases), 2),
        "coverage": round(100 * len({item for case in cases for item in case.top}) / items, 2),
    }


def hits(cases: Sequence[Case], k: int = TOP) -> np.ndarray:
    return np.array([case.rank <= k for case in cases], dtype=float)


def mean_interval(values: np.ndarray, cases: Sequence[Case]) -> list[float]:
    return interval(values, np.ones(len(cases)), _conversations(cases))


def lead(own: Sequence[Case], other: Sequence[Case]) -> dict[str, Any]:
    """In points of recall. Both are scored on each resample, so the cases' luck cancels out."""
    gains = hits(own) - hits(other)
    return {"points": round(100 * float(gains.mean()), 2), "interval": mean_interval(gains, own)}


def _conversations(cases: Sequence[Case]) -> list[int]:
    return [case.turn.conversation for case in cases]
