"""A conversation as the ranker needs it: what it names, and what the user makes of that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice

from crs_core.data.records import Message
from crs_core.inference.hearing import heard_turns
from crs_core.inference.meanings import MOST_DESCRIPTIONS
from crs_core.inference.offers import Offers
from crs_core.inference.probes import Probes
from crs_core.understanding.aversions import MOST_TOPICS, standing_aversions
from crs_core.understanding.descriptions import Meaning
from crs_core.understanding.linker import Linker, Mention
from crs_core.understanding.memory import by_message
from crs_core.understanding.restarts import last_restart
from crs_core.understanding.stance import Stances, disliked_items, read_stances
from crs_core.understanding.turns import Turn, link_messages, merge_turns
from crs_core.understanding.wishes import Wish, refused_values
from crs_core.understanding.wishing import WishReader


@dataclass(frozen=True)
class Reading:
    """`mentions` and `stances` cover every message. The rest begins where the user started over."""

    mentions: list[list[Mention]]
    stances: Stances
    turns: list[Turn]
    heard: list[Turn]
    """See `heard_turns`."""
    wishes: list[Wish] = field(default_factory=list)
    just_wished: Sequence[Wish] = ()
    """Those that the last message states."""
    disliked: Sequence[str] = ()
    """In the order of their first mention."""
    refused: Sequence[str] = ()
    """The kinds of item that the user has turned down, in words."""

    @property
    def named(self) -> list[str]:
        return [item for turn in self.turns for item in turn.items]


def read_plainly(messages: Sequence[Message], linker: Linker) -> Reading:
    """As the papers do: with no stance and no wishes."""
    mentions = link_messages(messages, linker)
    turns = merge_turns(messages, mentions)
    return Reading(mentions, [{} for _ in messages], turns, turns)


@dataclass(frozen=True)
class Linked:
    """A conversation that is read as far as it can be without the encoder."""

    all_mentions: list[list[Mention]]
    all_stances: Stances
    messages: Sequence[Message]
    """From where the user started over, as are the rest."""
    mentions: list[list[Mention]]
    stances: Stances
    unread: list[str]
    """The descriptions that need a meaning, the latest first."""


class Reader:
    """It takes two steps, so that a whole batch's descriptions can be encoded between them."""

    def __init__(self, linker: Linker, wishes: WishReader, probes: Probes) -> None:
        self._link, self._wishes, self._probes = by_message(linker.link), wishes, probes
        self._offers = Offers(linker.catalog)

    def link(self, conversation: Sequence[Message]) -> Linked:
        all_mentions = self._offers(
            conversation, [self._link(m.content, m.items) for m in conversation]
        )
        messages, mentions = conversation, all_mentions
        if restart := last_restart(conversation):
            messages, mentions = restart.messages(conversation), restart.mentions(all_mentions)
        stances = all_stances = read_stances(messages, mentions)
        if restart:
            told = restart.message + 1
            *earlier, shared = read_stances(conversation[:told], all_mentions[:told])
            all_stances = [*earlier, shared | stances[0], *stances[1:]]
        unread = list(islice(self._wishes.unread(messages, mentions), MOST_DESCRIPTIONS))
        return Linked(all_mentions, all_stances, messages, mentions, stances, unread)

    def read(self, linked: Linked, meanings: Mapping[str, Meaning]) -> Reading:
        """`meanings` are those of some of its `unread` descriptions."""
        messages, mentions = linked.messages, linked.mentions
        wishes = self._wishes.read(messages, mentions, meanings)
        turns = merge_turns(messages, mentions)
        disliked, refused = disliked_items(linked.stances), set(refused_values(wishes))
        averse = standing_aversions(messages, mentions, self._probes.is_a_kind)
        cuts = disliked or refused or any(averse)
        heard = heard_turns(messages, mentions, averse, disliked, refused) if cuts else turns
        values = [wish.values[0] for wish in wishes if wish.values and not wish.wanted]
        kinds = [each.topic for found in averse for each in found]
        kinds += filter(self._probes.is_a_kind, values[-MOST_TOPICS:])
        just_wished = [wish for wish in wishes if wish.message == len(messages) - 1]
        shunned = list(dict.fromkeys(i for turn in turns for i in turn.items if i in disliked))
        return Reading(
            linked.all_mentions,
            linked.all_stances,
            turns,
            heard,
            wishes,
            just_wished,
            shunned,
            kinds,
        )
