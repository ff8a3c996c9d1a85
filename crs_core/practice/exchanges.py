"""Practice exchanges: recommendations with reasons, and answers from facts or given knowledge."""

import random
from collections.abc import Callable, Iterator, Sequence

from crs_core.data.facts import item_facts
from crs_core.data.records import Catalog, Item
from crs_core.grounding.reasons import reasons
from crs_core.grounding.records import Exchange
from crs_core.grounding.situations import Situations
from crs_core.grounding.wording import fact_sentence
from crs_core.practice import asks
from crs_core.practice.answers import STYLES, answer, recommendation
from crs_core.practice.asking import Asking
from crs_core.practice.drawing import Drawing
from crs_core.understanding.attributes import label
from crs_core.understanding.turns import Turn, TurnType

MOST_NOTES = 4
MOST_ANSWERS = 3


class Practice:
    """Every reply is true of the catalogue. The requests are templates."""

    def __init__(self, catalog: Catalog, seed: int) -> None:
        self._catalog, self._draw = catalog, random.Random(seed)
        self._situations = Situations(catalog)
        self._asking = Asking(Drawing(catalog, self._draw), self._draw)

    def recommendations(self, count: int) -> list[Exchange]:
        return [self._recommendation() for _ in range(count)]

    def exchanges(self, count: int) -> list[Exchange]:
        makers: Sequence[Callable[[], Exchange | None]] = (
            self._recommendation,
            self._question,
            self._note,
        )
        drawn = self._draw.choices(makers, (0.4, 0.42, 0.18), k=count)
        return [make() or self._recommendation() for make in drawn]

    def talk(self, count: int) -> list[Exchange]:
        """Questions and farewells, which name no item."""
        return [self._talk() for _ in range(count)]

    def _talk(self) -> Exchange:
        pairs = self._draw.choice((asks.GREETINGS, asks.VAGUE, asks.REACTIONS, asks.CLOSINGS))
        said, reply = self._draw.choice(pairs)
        earlier = [] if pairs is asks.GREETINGS else self._offered(self._item())
        kind: TurnType = "question" if "?" in reply else "chit-chat"
        return Exchange(self._situations([*earlier, Turn("user", said)], kind, None), reply, ())

    def _recommendation(self) -> Exchange:
        item = self._item()
        situation = self._situations(self._request(item), "recommendation", item.id, self._noise())
        return recommendation(situation, self._draw)

    def _question(self) -> Exchange | None:
        item, draw = self._item(), self._draw
        attribute = draw.choice([*item.attributes, "year"])
        wording = draw.choice(draw.choice([asks.ATTRIBUTE, asks.OTHER_QUESTIONS]))
        text, untitled = (
            wording.format(attribute=label(attribute), title=title) for title in (item.title, "it")
        )
        named = (item.id,) if "{title}" in wording else ()
        earlier = self._offered(self._item() if named else item)
        turns = [*earlier, Turn("user", text, named, untitled=untitled)]
        situation = self._situations(turns, "chit-chat", None, self._noise())
        uses = reasons(situation)[:MOST_ANSWERS]
        return answer(situation, uses) if uses else None

    def _note(self) -> Exchange | None:
        """The request brings sentences, and the user asks about one of them."""
        draw, notes = self._draw, self._notes()
        if not (notes and (words := self._asking.keywords(note := draw.choice(notes)))):
            return None
        earlier = self._offered(self._item()) if draw.random() < 0.5 else self._asking.opening()
        turns = [*earlier, Turn("user", draw.choice(asks.NOTE).format(words=words))]
        situation = self._situations(turns, "chit-chat", None, notes)
        return answer(situation, [piece for piece in situation.pool if piece.text == note])

    def _request(self, item: Item) -> list[Turn]:
        return [*self._asking.opening(), self._asking.anyhow(item)]

    def _offered(self, item: Item) -> list[Turn]:
        turns = self._request(item)
        offer = self._draw.choice(STYLES)[0].format(name=item.name)
        if self._draw.random() < 0.7:
            situation = self._situations(turns, "recommendation", item.id)
            offer = recommendation(situation, self._draw).reply
        return [*turns, Turn("assistant", offer, (item.id,))]

    def _noise(self) -> list[str]:
        """Now and then, knowledge that has nothing to do with the turn."""
        return self._notes() if self._draw.random() < 0.15 else []

    def _notes(self) -> list[str]:
        def notes() -> Iterator[str]:
            for item in (self._item() for _ in range(self._draw.randint(1, MOST_NOTES))):
                facts = [fact for fact in item_facts(item, self._catalog.flags) if fact.values]
                if fact := self._draw.choice([*facts[-1:] * len(facts), *facts] or [None]):
                    yield fact_sentence(fact, item if fact.attribute else None)

        return list(dict.fromkeys(notes()))

    def _item(self) -> Item:
        return self._draw.choice(self._catalog.items)
