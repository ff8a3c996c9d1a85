"""Practice requests: what someone might ask who wants an item, and the items that would do."""

import random
from collections.abc import Iterator
from itertools import islice

from crs_core.data.facts import Links
from crs_core.data.records import Catalog, Item, Suggestion
from crs_core.practice import asks

MOST_SUGGESTIONS = 8
EXCERPT_WORDS = (4, 10)


def practice_requests(catalog: Catalog, count: int, seed: int) -> Iterator[Suggestion]:
    """`count` times, an item is asked for by some of its values or by a part of its description."""
    draw, links = random.Random(seed), Links(catalog)
    for item in draw.choices(catalog.items, k=count):
        lists = [values for values in item.attributes.values() if values]
        wanted = [draw.choice(values) for values in draw.sample(lists, min(len(lists), 2))]
        if item.description and (not wanted or draw.random() < 0.5):
            yield Suggestion(draw.choice(asks.BY_WORDS).format(words=_excerpt(item, draw)), item.id)
        elif wanted := wanted[: draw.randint(1, 2)]:
            text = draw.choice(asks.BY_VALUE).format(value=" and ".join(wanted))
            yield from (Suggestion(text, each.id) for each in _holders(wanted, links, draw))


def _excerpt(item: Item, draw: random.Random) -> str:
    words, length = item.description.split(), draw.randint(*EXCERPT_WORDS)
    start = draw.randint(0, max(len(words) - length, 0))
    return " ".join(words[start : start + length]).strip(".,;:").lower()


def _holders(wanted: list[str], links: Links, draw: random.Random) -> Iterator[Item]:
    """Some of the items that have all the values."""
    values = {value.casefold() for value in wanted}
    fewest = min((links.holders[value] for value in sorted(values)), key=len)
    start = draw.randrange(len(fewest))
    around = (fewest[(start + n) % len(fewest)] for n in range(len(fewest)))
    return islice((item for item in around if values.issubset(item.values)), MOST_SUGGESTIONS)
