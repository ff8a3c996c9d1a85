"""Splits that depend on content alone, and what would leak across them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from crs_core.data.records import Conversation, Split
from crs_core.understanding.words import phrase

_DISTINCTIVE_WORDS = 4
_PRECEDENCE: tuple[Split, ...] = ("test", "test-unseen", "valid", "valid-unseen", "train")


def wording(chat: Conversation) -> str:
    """The same for two copies of a conversation, whatever their ids, case and row order."""
    return "\n".join(sorted(phrase(message.content) for message in chat.messages))


def chat_split(chat: Conversation) -> Split:
    tenth = _tenth(wording(chat))
    return "valid" if tenth == 8 else "test" if tenth == 9 else "train"


def request_split(request: str) -> Split:
    return "valid" if _tenth(phrase(request)) == 9 else "train"


class Copies:
    """Keeps the copies of a conversation in one split, where some files come with their own.

    A split that was given comes before one that was drawn, and then test, valid and train.
    """

    def __init__(self, given: Iterable[Conversation]) -> None:
        ranked = sorted(given, key=lambda chat: _PRECEDENCE.index(chat.split), reverse=True)
        self._first = {_digest(wording(chat)): chat for chat in ranked}

    def elsewhere(self, chat: Conversation) -> Conversation | None:
        """The copy in another split that this one gives way to."""
        first = self._first.get(_digest(wording(chat))) if self._first else None
        return first if first and first.split != chat.split else None


class HeldOut:
    """Recognises a validation or test chat, also after its replies have been rewritten."""

    def __init__(self, chats: Sequence[Conversation]) -> None:
        held = [chat for chat in chats if chat.split != "train"]
        self._whole = {wording(chat): chat.id for chat in held}
        # A line that training has too, such as a greeting, gives nothing away.
        self._public = {line for chat in chats if chat.split == "train" for line in _lines(chat)}
        self._sizes: dict[str, int] = {}
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        for chat in held:
            lines = _lines(chat) - self._public
            self._sizes[chat.id] = len(lines)
            for line in lines:
                self._holders[line].append(chat.id)

    def original(self, chat: Conversation) -> str | None:
        """The id of the held-out chat that shares a third of their distinctive messages."""
        if whole := self._whole.get(wording(chat)):
            return whole
        lines = _lines(chat) - self._public
        shared = Counter(held for line in sorted(lines) for held in self._holders.get(line, ()))
        for held, count in shared.most_common():
            if 3 * count >= min(len(lines), self._sizes[held]):
                return held
        return None


def _lines(chat: Conversation) -> set[str]:
    lines = (phrase(message.content) for message in chat.messages)
    return {line for line in lines if line.count(" ") + 1 >= _DISTINCTIVE_WORDS}


def _tenth(text: str) -> int:
    return int.from_bytes(_digest(text)[:8]) % 10


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()
