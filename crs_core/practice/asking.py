"""What someone might ask for whom an item is the right answer."""

import random

from crs_core.data.facts import long_words
from crs_core.data.records import Item
from crs_core.practice import asks
from crs_core.practice.drawing import Drawing
from crs_core.understanding.turns import Turn

EXCERPT_WORDS = (4, 10)


class Asking:
    """A way of asking gives None if the item has nothing of that kind."""

    def __init__(self, drawing: Drawing, draw: random.Random) -> None:
        self._drawing, self._draw = drawing, draw

    def anyhow(self, item: Item) -> Turn:
        ways = [self.by_values, self.by_items, self.by_words]
        first = self._draw.choices([*ways, None], (0.3, 0.45, 0.15, 0.1))[0]
        turns = (way(item) for way in ([first, *ways] if first else ()))
        return next(filter(None, turns), None) or Turn("user", self._draw.choice(asks.OPEN))

    def by_values(self, item: Item) -> Turn | None:
        """Never by a number, such as its exact price, or by a bare yes or no."""
        draw, catalog = self._draw, self._drawing.catalog
        worded = catalog.unranged.keys() - catalog.flags
        lists = [values for name, values in item.attributes.items() if values and name in worded]
        picked = draw.sample(lists, min(len(lists), draw.choice((1, 1, 2))))
        if not (wanted := list(dict.fromkeys(map(draw.choice, picked)))):
            return None
        text = draw.choice(asks.BY_VALUE).format(value=" and ".join(wanted))
        return Turn("user", text, values=tuple(map(str.casefold, wanted)))

    def by_items(self, item: Item) -> Turn | None:
        drawn = (self._drawing.kin(item) for _ in range(self._draw.choice((1, 1, 2))))
        if not (titles := {other.id: other.title for other in drawn if other}):
            return None
        text = self._draw.choice(asks.BY_ITEM).format(title=" and ".join(titles.values()))
        return Turn("user", text, tuple(titles))

    def by_words(self, item: Item) -> Turn | None:
        """A part of its description, or a word or two of that or of its title."""
        draw, words = self._draw, item.description.split()
        if words and draw.random() < 0.5:
            length = draw.randint(*EXCERPT_WORDS)
            start = draw.randint(0, max(len(words) - length, 0))
            said = " ".join(words[start : start + length]).strip(".,;:").lower()
        else:
            said = self.keywords(item.description or item.title)
        return Turn("user", draw.choice(asks.BY_WORDS).format(words=said)) if said else None

    def keywords(self, text: str) -> str:
        words = sorted(long_words(text))
        return " and ".join(self._draw.sample(words, min(len(words), self._draw.randint(1, 2))))

    def opening(self) -> list[Turn]:
        greetings = self._draw.choice(asks.OPENINGS)
        return [Turn("assistant" if n % 2 else "user", text) for n, text in enumerate(greetings)]
