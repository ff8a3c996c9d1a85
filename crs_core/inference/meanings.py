"""The category that a word such as "scary" stands for, by what the recommender offers for it.

So the catalogue and its chats decide, and the code needs no list of any domain's words.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import lru_cache

from crs_core.click.recommender.stored import StoredRecommender
from crs_core.data.records import Catalog, Message
from crs_core.understanding.statements import qualities
from crs_core.understanding.turns import Turn

OFFERS = 30
# Nearly all of the offers must have the category, and far more than do for no wish at all.
LEAST_SHARE, LEAST_GAIN = 0.8, 0.3
# Each new word costs a pass through the model.
MOST_WORDS = 8
REMEMBERED_WORDS = 10_000


class Meanings:
    def __init__(
        self, model: StoredRecommender, catalog: Catalog, categories: Collection[str]
    ) -> None:
        self._model, self._catalog, self._categories = model, catalog, sorted(categories)
        self._shares = lru_cache(REMEMBERED_WORDS)(self._offered)

    def __call__(self, messages: Sequence[Message]) -> dict[str, str]:
        """For the user's latest such words, those that have a clear meaning."""
        said = [word for m in messages if m.role == "user" for _, word in qualities(m.content)]
        words = list(dict.fromkeys(reversed(said)))[:MOST_WORDS] if self._categories else []
        return {
            word: value
            for word in words
            for value, share in self._shares(word).most_common(1)
            if share / OFFERS >= LEAST_SHARE
            and (share - self._shares("good")[value]) / OFFERS >= LEAST_GAIN
        }

    def _offered(self, word: str) -> Counter[str]:
        """How many of the best offers for the word have each category."""
        scores = self._model.predict([[Turn("user", f"I want something {word}.")]])[0][0]
        rows = scores.topk(min(OFFERS, len(scores))).indices.tolist()
        held = (self._catalog.items[row].attributes[a] for row in rows for a in self._categories)
        return Counter(value.casefold() for values in held for value in values)
