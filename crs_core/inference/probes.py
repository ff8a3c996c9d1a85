"""What some words mean in this catalogue, told by what the recommender offers for them.

So the catalogue and its chats decide, and the code needs no list of any domain's words.
"""

from functools import lru_cache

from torch import Tensor

from crs_core.click.recommender.stored import StoredRecommender
from crs_core.understanding.turns import Turn

NEUTRAL = "good"
OFFERS = 30
# In nats. On ReDial, "zombies" and "gore" are above it, and "clue" and "fan" well below.
LEAST_DIVERGENCE = 0.9
# Each takes a number for every item.
REMEMBERED = 256


class Probes:
    def __init__(self, model: StoredRecommender) -> None:
        self._model = model
        self._scores = lru_cache(REMEMBERED)(self._asked)

    def offers(self, words: str) -> set[int]:
        """The best items' rows."""
        scores = self._scores(words)
        return set(scores.topk(min(OFFERS, len(scores))).indices.tolist())

    def lift(self, words: str) -> Tensor:
        """How much likelier the words make each item, in logits: [items]."""
        return self._scores(words) - self._scores(NEUTRAL)

    def is_a_kind(self, words: str) -> bool:
        """Whether they pick out some of the items."""
        return float(self._scores(words).exp() @ self.lift(words)) >= LEAST_DIVERGENCE

    def _asked(self, words: str) -> Tensor:
        turn = Turn("user", f"I want something {words}.")
        return self._model.predict([[turn]])[0][0].log_softmax(0)
