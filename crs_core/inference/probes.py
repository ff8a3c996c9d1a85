"""What some words mean in this catalogue, told by the recommender and its sentence encoder.

So the catalogue and its chats decide, and the code needs no list of any domain's words.
"""

from collections.abc import Sequence
from functools import lru_cache

import torch
from torch import Tensor

from crs_core.click.recommender.stored import StoredRecommender
from crs_core.understanding.turns import Turn

NEUTRAL = "good"
# In nats. On ReDial, "zombies" and "gore" are above it, and "clue" and "fan" well below.
LEAST_DIVERGENCE = 0.9
# Each takes a number for every item.
REMEMBERED = 256


class Probes:
    def __init__(self, model: StoredRecommender) -> None:
        self._model = model
        self._scores = lru_cache(REMEMBERED)(self._asked)

    @property
    def item_vectors(self) -> Tensor:
        """Of their text: [items, width]."""
        return self._model.item_vectors

    @torch.no_grad()
    def vectors(self, texts: Sequence[str]) -> Tensor:
        """The sentence encoder's: [texts, width]."""
        vectors: Tensor = self._model.encoder(texts)
        return vectors.cpu()

    def is_rare(self, word: str) -> bool:
        """Whether the encoder reads it in pieces."""
        pieces = self._model.encoder.tokenizer.encode(word, add_special_tokens=False)
        return word.isalpha() and len(pieces) > 1

    def lift(self, words: str) -> Tensor:
        """How much likelier the words make each item, in logits: [items]."""
        return self._scores(words) - self._scores(NEUTRAL)

    def is_a_kind(self, words: str) -> bool:
        """Whether they pick out some of the items."""
        return float(self._scores(words).exp() @ self.lift(words)) >= LEAST_DIVERGENCE

    def _asked(self, words: str) -> Tensor:
        turn = Turn("user", f"I want something {words}.")
        return self._model.predict([[turn]])[0][0].log_softmax(0)
