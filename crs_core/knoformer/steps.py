"""A batch's decoder, run one token at a time."""

from collections.abc import Sequence
from typing import Any, Protocol

import torch
from torch import Tensor

from crs_core.knoformer.encoded import Encoded


class Steps(Protocol):
    def __call__(self, unread: Tensor) -> Tensor:
        """Reads these tokens [rows, tokens], and returns the next one's logits [rows, words]."""

    def keep(self, places: Sequence[int]) -> None:
        """Only these rows go on."""


class EagerSteps:
    """For a Hugging Face model."""

    def __init__(self, model: Any, encoded: Encoded) -> None:
        self._model, self._encoded = model, encoded
        self._cache: Any = None

    def __call__(self, unread: Tensor) -> Tensor:
        output = self._model(
            **self._encoded.arguments(), decoder_input_ids=unread, cache=self._cache, use_cache=True
        )
        self._cache = output.cache
        logits: Tensor = output.logits[:, -1]
        return logits

    def keep(self, places: Sequence[int]) -> None:
        states, mask = self._encoded.states[places], self._encoded.mask[places]
        self._encoded = Encoded(states, mask)
        if self._cache is not None:
            self._cache.batch_select_indices(torch.tensor(places, device=mask.device))
