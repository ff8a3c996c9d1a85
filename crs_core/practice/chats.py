"""Practice chats, which stand in for the real ones that a catalogue's owner lacks."""

import random
from collections.abc import Iterator, Mapping
from itertools import islice

from crs_core.data.records import Catalog, Conversation, Item, Message
from crs_core.practice import asks
from crs_core.practice.answers import STYLES
from crs_core.practice.asking import Asking
from crs_core.practice.drawing import Drawing
from crs_core.understanding.turns import Turn

MOST_OFFERS = 4
DESCRIBED = 0.2


def practice_chats(
    catalog: Catalog, count: int, seed: int | str, mentions: Mapping[str, int] = {}
) -> list[Conversation]:
    """`mentions` counts the real chats' recommendations by id, so that both favour the same."""
    chats = _Chats(catalog, random.Random(seed), mentions)
    return [
        Conversation(
            f"practice-{n}", tuple(Message(t.role, t.text, t.items) for t in chats.turns())
        )
        for n in range(count)
    ]


class _Chats:
    def __init__(self, catalog: Catalog, draw: random.Random, mentions: Mapping[str, int]) -> None:
        self._draw, self._drawing = draw, Drawing(catalog, draw, mentions)
        self._asking = Asking(self._drawing, draw)

    def turns(self) -> Iterator[Turn]:
        draw, named = self._draw, set[str]()
        yield from self._asking.opening()
        for turn, item in islice(self._asks(), draw.randint(1, MOST_OFFERS)):
            if item.id in named:
                break
            named.update(turn.items, [item.id])
            yield turn
            yield Turn("assistant", draw.choice(STYLES)[0].format(name=item.name), (item.id,))
            if draw.random() < 0.2:
                yield Turn("user", draw.choice(asks.OTHER_QUESTIONS).format(title="it"))
                yield Turn("assistant", draw.choice(asks.REMARKS))
        if draw.random() < 0.5:
            thanks, farewell = draw.choice(asks.CLOSINGS)
            yield from (Turn("user", thanks), Turn("assistant", farewell))

    def _asks(self) -> Iterator[tuple[Turn, Item]]:
        """After a request, the user wants more like the offer, another answer, or something new."""
        draw, drawing = self._draw, self._drawing
        while True:
            # Someone who describes a thing wants that one, however few others do.
            described = draw.random() < DESCRIBED
            first = draw.choice(drawing.catalog.items) if described else drawing.any()
            request = (described and self._asking.by_words(first)) or self._asking.anyhow(first)
            yield request, first
            item: Item | None = first
            while item and (chance := draw.random()) < 0.8:
                liked = chance < 0.4
                if item := drawing.kin(item) if liked else self._another(request, item):
                    yield Turn("user", draw.choice(asks.MORE if liked else asks.ANOTHER)), item

    def _another(self, request: Turn, offer: Item) -> Item | None:
        if request.values:
            return next(self._drawing.holders(request.values))
        liked = self._drawing.catalog[self._draw.choice(request.items)] if request.items else offer
        return self._drawing.kin(liked)
