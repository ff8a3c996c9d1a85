"""A conversation as the ranker needs it: what it names, and what the user makes of that."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from crs_core.data.records import Message
from crs_core.understanding.linker import Linker, Mention
from crs_core.understanding.restarts import last_restart
from crs_core.understanding.stance import Stances, disliked_items, read_stances
from crs_core.understanding.turns import Turn, link_messages, merge_turns, retitled
from crs_core.understanding.wishes import Wish, refused_values
from crs_core.understanding.wishing import WishReader


@dataclass(frozen=True)
class Reading:
    """`mentions` and `stances` cover every message. The rest begins where the user started over."""

    mentions: list[list[Mention]]
    stances: Stances
    turns: list[Turn]
    heard: list[Turn]
    """The turns for the model, which takes every mention for a liking."""
    wishes: list[Wish] = field(default_factory=list)
    just_wished: bool = False
    """Whether the last message states a wish."""
    disliked: Sequence[str] = ()
    """In the order of their first mention."""

    @property
    def named(self) -> list[str]:
        return [item for turn in self.turns for item in turn.items]


def read_plainly(messages: Sequence[Message], linker: Linker) -> Reading:
    """As the papers do: with no stance and no wishes."""
    mentions = link_messages(messages, linker)
    turns = merge_turns(messages, mentions)
    return Reading(mentions, [{} for _ in messages], turns, turns)


class Reader:
    def __init__(
        self,
        linker: Linker,
        wishes: WishReader,
        meanings: Callable[[Sequence[Message]], Mapping[str, str]],
    ) -> None:
        self._linker, self._wishes, self._meanings = linker, wishes, meanings

    def __call__(self, conversation: Sequence[Message]) -> Reading:
        messages, all_mentions = conversation, link_messages(conversation, self._linker)
        mentions = all_mentions
        if restart := last_restart(conversation):
            messages, mentions = restart.messages(conversation), restart.mentions(all_mentions)
        stances = all_stances = read_stances(messages, mentions)
        if restart:
            told = restart.message + 1
            *earlier, shared = read_stances(conversation[:told], all_mentions[:told])
            all_stances = [*earlier, shared | stances[0], *stances[1:]]
        wishes = self._wishes.read(messages, mentions, self._meanings(messages))
        turns = merge_turns(messages, mentions)
        disliked, refused = disliked_items(stances), set(refused_values(wishes))
        heard = _without(messages, mentions, disliked, refused) if disliked or refused else turns
        just_wished = any(wish.message == len(messages) - 1 for wish in wishes)
        shunned = list(dict.fromkeys(i for turn in turns for i in turn.items if i in disliked))
        return Reading(all_mentions, all_stances, turns, heard, wishes, just_wished, shunned)


def _without(
    messages: Sequence[Message],
    mentions: Sequence[list[Mention]],
    items: Collection[str],
    values: Collection[str],
) -> list[Turn]:
    """The titles leave the text too, since the text encoder knows many of them."""
    reworded, kept = [], []
    for message, found in zip(messages, mentions, strict=True):
        gone = [m for m in found if m.kind == "item" and m.key in items]
        reworded.append(replace(message, content=retitled(message.content, gone, lambda _: "it")))
        rest = (m for m in found if m.key not in (items if m.kind == "item" else values))
        kept.append([replace(m, start=None, end=None) for m in rest])
    return merge_turns(reworded, kept)
