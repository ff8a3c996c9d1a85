"""Real conversations as requests. A number ends each text, so that no cache has seen it."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from pathlib import Path
from typing import Any

from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Message

Body = dict[str, Any]
Visit = Sequence[Body]
"""The requests that one client sends in a row."""


class Requests:
    def __init__(self, dataset: Path) -> None:
        self._chats, self._draw = Dataset.open(dataset).chats("train"), random.Random(0)
        self._numbers = count()

    def single(self, size: int) -> list[Visit]:
        """Each ends before one of the assistant's turns that names an item or has a pool."""
        cuts = [(chat, n) for chat in self._chats for n in _answered(chat) if _informs(chat, n)]
        bodies = []
        for chat, end in islice(cycle(self._draw.sample(cuts, len(cuts))), size):
            pool = [f"{text} {next(self._numbers)}" for text in chat.messages[end].knowledge or ()]
            body = {"messages": self._fresh(chat.messages[:end])}
            bodies.append(body | ({"knowledge": pool} if pool else {}))
        return [[body] for body in bodies]

    def growing(self, size: int) -> list[Visit]:
        """Whole conversations, each asked about after every turn of the user's."""
        visits = []
        for chat in self._draw.sample(self._chats, size):
            messages = self._fresh(chat.messages)
            visits.append([{"messages": messages[:end]} for end in _answered(chat)])
        return visits

    def _fresh(self, messages: Sequence[Message]) -> list[Body]:
        number = next(self._numbers)
        return [{"role": m.role, "content": f"{m.content} {number}"} for m in messages]


def _answered(chat: Conversation) -> Iterator[int]:
    roles = [message.role for message in chat.messages]
    return (n for n in range(1, len(roles)) if roles[n - 1 : n + 1] == ["user", "assistant"])


def _informs(chat: Conversation, place: int) -> bool:
    return bool(chat.messages[place].items or chat.messages[place].knowledge)
