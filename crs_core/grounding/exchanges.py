"""Chats become exchanges: an assistant's turn, with the situation that serving would build."""

from collections.abc import Iterator
from itertools import accumulate, groupby

from crs_core.data.records import Conversation, Message
from crs_core.grounding.records import Exchange, Taste
from crs_core.grounding.situations import Situations
from crs_core.understanding.linker import Linker
from crs_core.understanding.turns import (
    fresh_items,
    link_messages,
    merge_turns,
    reply_positions,
    turn_types,
)
from crs_core.understanding.wishes import refused_values, wanted_values
from crs_core.understanding.wishing import WishReader


class ExchangeReader:
    """With an empty catalogue, situations have neither a type nor a subject."""

    def __init__(self, linker: Linker) -> None:
        self._linker, self._situations = linker, Situations(linker.catalog)
        self._wishes = WishReader(linker.catalog)

    def __call__(self, chat: Conversation) -> Iterator[Exchange]:
        mentions = link_messages(chat.messages, self._linker)
        turns = merge_turns(chat.messages, mentions)
        types, fresh, spoken = turn_types(turns), fresh_items(turns), by_turn(chat)
        history = list(self._wishes.history(chat.messages, mentions))
        starts = [0, *accumulate(map(len, spoken))]
        for n in reply_positions(turns):
            wishes = history[starts[n]]
            situation = self._situations(
                turns[:n],
                types[n] if self._linker.catalog else None,
                next(iter(fresh[n]), None),
                [text for message in spoken[n] for text in message.knowledge],
                Taste(wanted_values(wishes), refused_values(wishes)),
            )
            if turns[n].text:
                yield Exchange(situation, turns[n].text)


def by_turn(chat: Conversation) -> list[list[Message]]:
    return [list(group) for _, group in groupby(chat.messages, lambda message: message.role)]
