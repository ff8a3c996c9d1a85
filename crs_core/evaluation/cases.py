"""The turns that are scored, and the three protocols that pick cases from them."""

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast

from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Message, Split
from crs_core.grounding.exchanges import by_turn
from crs_core.inference.schema import Query, QueryMessage
from crs_core.practice.chats import practice_chats
from crs_core.understanding.linker import Linker
from crs_core.understanding.turns import Turn, TurnType, read_turns, reply_positions, turn_types

PRACTICE_CHATS = 500

Q = TypeVar("Q", bound=Query)
T = TypeVar("T")


@dataclass(frozen=True)
class ScoredTurn:
    """An assistant's turn, and all that a model may see of its conversation."""

    conversation: int
    earlier: tuple[Message, ...]
    named: tuple[str, ...]
    """The items of the earlier turns, the most recent first."""
    turn: Turn
    kind: TurnType
    knowledge: tuple[str, ...] = ()
    gold: tuple[int, ...] = ()
    """Places in `knowledge`. No query carries them."""

    def query(self, schema: type[Q], with_items: bool = True, **fields: Any) -> Q:
        """Unvalidated: a request's size limits don't apply to a dataset."""
        messages = [
            QueryMessage.model_construct(
                role=m.role, content=m.content, items=list(m.items or ()) if with_items else []
            )
            for m in self.earlier
        ]
        return cast(Q, schema.model_construct(messages=messages, **fields))


@dataclass(frozen=True)
class Protocol:
    name: str
    before_any_mention: bool = False
    exclude_mentioned: bool = False

    def targets(self, scored: ScoredTurn) -> list[str]:
        """Each is one case."""
        if self.before_any_mention and scored.named:
            return []
        excluded = scored.named if self.exclude_mentioned else ()
        return [item for item in scored.turn.items if item not in excluded]


NEW = Protocol("new", exclude_mentioned=True)
PROTOCOLS = (Protocol("standard"), Protocol("no_mention", before_any_mention=True), NEW)


def scored_chats(dataset: Dataset, split: Split, synthetic: bool) -> list[Conversation]:
    """Training never draws these practice chats."""
    if not synthetic:
        return dataset.chats(split)
    return practice_chats(dataset.catalog, PRACTICE_CHATS, f"evaluation on {split}")


def sampled(population: Sequence[T], size: int) -> list[T]:
    return random.Random(0).sample(population, min(size, len(population)))


def scored_turns(chats: Iterable[Conversation], linker: Linker) -> Iterator[ScoredTurn]:
    for number, chat in enumerate(chats):
        turns, spoken = read_turns(chat.messages, linker), by_turn(chat)
        types = turn_types(turns)
        for n in reply_positions(turns):
            named = (item for turn in reversed(turns[:n]) for item in reversed(turn.items))
            earlier = chat.messages[: sum(map(len, spoken[:n]))]
            yield ScoredTurn(
                number, earlier, tuple(dict.fromkeys(named)), turns[n], types[n], *_pool(spoken[n])
            )


def _pool(messages: Sequence[Message]) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The messages' pools as one, and the gold places in it."""
    knowledge, gold = list[str](), list[int]()
    for message in messages:
        gold += [len(knowledge) + place for place in message.gold]
        knowledge += message.knowledge
    return tuple(knowledge), tuple(gold)
