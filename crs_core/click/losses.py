"""CLICK's losses. Each returns one value an example, and takes scores over a candidate set."""

from typing import Literal

import torch
from torch import Tensor


def contrastive_loss(
    cosines: Tensor,
    positive: Tensor,
    relevance: Tensor,
    form: Literal["weighted", "paper", "infonce"],
    temperature: float,
) -> Tensor:
    """Each positive competes with the request's negatives alone. Inputs are [requests, candidates].

    `paper` is Eq. 2 as printed, which pulls the least relevant items hardest. `weighted` pulls in
    proportion to relevance, and `infonce` ignores it.
    """
    logits = cosines.float() / temperature
    # Finite, so that a request with no negatives has a gradient of zero rather than NaN.
    negatives = logits.masked_fill(positive, -1e30).logsumexp(1, keepdim=True)
    if form == "paper":
        logits = logits - relevance / temperature
    log_shares = logits - torch.logaddexp(logits, negatives)
    if form == "paper":
        return -log_shares.masked_fill(~positive, -torch.inf).logsumexp(1)
    weights = positive * (relevance.clamp(min=1e-6) if form == "weighted" else 1.0)
    return -(weights * log_shares).sum(1) / weights.sum(1)


def candidate_loss(logits: Tensor, rows: Tensor, targets: Tensor) -> Tensor:
    """Softmax cross-entropy of each target at its row (Eq. 4, 9, 11 and 12)."""
    return logits.logsumexp(1)[rows] - logits[rows, targets]
