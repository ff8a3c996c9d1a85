"""Practice requests, with the items that would do."""

import random
from collections.abc import Iterator
from itertools import islice

from crs_core.data.records import Catalog, Suggestion
from crs_core.practice.asking import Asking
from crs_core.practice.drawing import Drawing

MOST_SUGGESTIONS = 8


def practice_requests(catalog: Catalog, count: int, seed: int) -> Iterator[Suggestion]:
    """`count` times, an item is asked for by some of its values or by its words."""
    drawing = Drawing(catalog, draw := random.Random(seed))
    asking = Asking(drawing, draw)
    for item in draw.choices(catalog.items, k=count):
        worded = asking.by_words(item) if item.description and draw.random() < 0.5 else None
        if turn := worded or asking.by_values(item) or asking.by_words(item):
            fitting = drawing.holders(turn.values) if turn.values else [item]
            yield from (Suggestion(turn.text, i.id) for i in islice(fitting, MOST_SUGGESTIONS))
