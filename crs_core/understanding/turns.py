"""Messages become turns: linked, merged by speaker, and typed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, get_args

from crs_core.data.records import Message, Role
from crs_core.understanding.linker import Linker, Mention

TurnType = Literal["recommendation", "question", "chit-chat"]
TURN_TYPES: tuple[TurnType, ...] = get_args(TurnType)


@dataclass(frozen=True, slots=True)
class Turn:
    """One speaker's consecutive messages. `items` and `values` are distinct, in order."""

    role: Role
    text: str
    items: tuple[str, ...] = ()
    values: tuple[str, ...] = ()
    untitled: str | None = field(default=None, compare=False)
    """`text` with "it" for each title, if it has any."""

    @property
    def wording(self) -> str:
        """What the turn says beside its titles, in lower case."""
        return (self.untitled or self.text).casefold()


def link_messages(messages: Sequence[Message], linker: Linker) -> list[list[Mention]]:
    return [linker.link(message.content, message.items) for message in messages]


def merge_turns(messages: Sequence[Message], mentions: Sequence[list[Mention]]) -> list[Turn]:
    turns = []
    for role, group in groupby(zip(messages, mentions, strict=True), lambda pair: pair[0].role):
        spoken = list(group)
        named = [mention for _, found in spoken for mention in found]
        turns.append(
            Turn(
                role,
                " ".join(" ".join([message.content for message, _ in spoken]).split()),
                _keys(named, "item"),
                _keys(named, "value"),
                " ".join(_untitled(*pair) for pair in spoken) if named else None,
            )
        )
    return turns


def _keys(mentions: list[Mention], kind: str) -> tuple[str, ...]:
    return tuple({m.key: None for m in mentions if m.kind == kind}) if mentions else ()


def _untitled(message: Message, mentions: list[Mention]) -> str:
    return " ".join(retitled(message.content, mentions, lambda _: "it").split())


def retitled(text: str, mentions: Sequence[Mention], wording: Callable[[str], str]) -> str:
    """The text with each title replaced by the `wording` for its item's id."""
    titles = (m for m in mentions if m.kind == "item" and m.start is not None)
    return spliced(text, [(m.start or 0, m.end or 0, wording(m.key)) for m in titles])


def spliced(text: str, cuts: Iterable[tuple[int, int, str]]) -> str:
    """The text with other words in each span. Of two that overlap, the first counts."""
    parts, done = list[str](), 0
    for start, end, words in sorted(cuts):
        if start >= done:
            parts += text[done:start], words
            done = end
    return "".join(parts) + text[done:]


def read_turns(messages: Sequence[Message], linker: Linker) -> list[Turn]:
    return merge_turns(messages, link_messages(messages, linker))


def fresh_items(turns: Sequence[Turn]) -> list[tuple[str, ...]]:
    """For each turn, the items that no earlier turn has named."""
    named: set[str] = set()
    fresh = []
    for turn in turns:
        fresh.append(tuple(item for item in turn.items if item not in named))
        named.update(turn.items)
    return fresh


def turn_types(turns: Sequence[Turn]) -> list[TurnType]:
    """A turn that names a new item recommends. Any other asks, if it has a question mark."""
    return [
        "recommendation" if fresh else "question" if set(turn.text) & set("?？؟") else "chit-chat"
        for turn, fresh in zip(turns, fresh_items(turns), strict=True)
    ]


def reply_positions(turns: Sequence[Turn]) -> list[int]:
    """The assistant's turns that have something to answer."""
    return [n for n, turn in enumerate(turns) if n and turn.role == "assistant"]
