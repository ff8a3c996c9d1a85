"""Votes become relevance."""

from collections.abc import Sequence

import numpy as np

from crs_core.recipes.options import Relevance


def normalise_relevance(
    votes: Sequence[Sequence[float | None]], options: Relevance
) -> list[list[float]]:
    """Each request's votes, mapped into the range. One with no comparison gets its middle."""
    rows = [np.array(row, dtype=float) for row in votes]
    if options.scope == "request" or not rows:
        return [_normalised(row, options).tolist() for row in rows]
    ends = np.cumsum([len(row) for row in rows])[:-1]
    return [row.tolist() for row in np.split(_normalised(np.concatenate(rows), options), ends)]


def _normalised(votes: np.ndarray, options: Relevance) -> np.ndarray:
    low, high = options.range
    known = ~np.isnan(votes)
    relevance, values = np.full(len(votes), (low + high) / 2), votes[known]
    if options.method == "none":
        relevance[known] = values
    elif len(np.unique(values)) > 1:
        if options.method == "log":
            values = np.sign(values) * np.log1p(np.abs(values))
        elif options.method == "rank":
            values = np.unique(values, return_inverse=True)[1]
        relevance[known] = low + (high - low) * (values - values.min()) / np.ptp(values)
    return relevance
