"""What passes between the recommender and the generator: text, ids and the bundle's version."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from crs_core.data.records import Message
from crs_core.grounding.records import Taste
from crs_core.inference.schema import (
    Author,
    ChatAnswer,
    ChatQuery,
    ItemMention,
    Knowledge,
    QueryMessage,
    Recommendation,
)
from crs_core.understanding.restarts import last_restart
from crs_core.understanding.stance import standing
from crs_core.understanding.turns import TurnType


@dataclass(frozen=True)
class Brief:
    messages: tuple[Message, ...]
    type: TurnType
    top_item: str | None
    bundle_version: str
    knowledge: tuple[str, ...] = ()
    taste: Taste = field(default_factory=Taste)
    generator: Author | None = None
    nothing_left: bool = False
    nothing_fits: bool = False
    mentions: tuple[ItemMention, ...] = ()

    def since_restart(self) -> "Brief":
        """The taste's wishes already begin there. An answer's mentions cover every message."""
        if not (restart := last_restart(self.messages)):
            return self
        begins = (restart.message, restart.offset)
        kept = tuple(
            m.model_copy(update={"message": m.message - restart.message})
            for m in self.mentions
            if (m.message, restart.offset if m.start is None else m.start) >= begins
        )
        messages = _with_items(restart.messages(self.messages), kept)
        return replace(self, messages=messages, taste=_with_stances(self.taste, kept), mentions=())


@dataclass(frozen=True)
class Reply:
    text: str
    generator: Author
    knowledge: tuple[Knowledge, ...] = ()


def brief(query: ChatQuery, recommendation: Recommendation) -> Brief:
    mentions = tuple(recommendation.mentions)
    top = recommendation.items[0].id if recommendation.items else None
    return Brief(
        _with_items(query.messages, mentions),
        recommendation.type,
        top,
        recommendation.bundle_version,
        tuple(query.knowledge),
        _with_stances(_wished(recommendation), mentions),
        query.generator,
        nothing_left=top is None and recommendation.type == "question",
        nothing_fits=recommendation.nothing_fits and recommendation.type == "recommendation",
        mentions=mentions,
    )


def _with_items(
    messages: Sequence[Message | QueryMessage], mentions: Sequence[ItemMention]
) -> tuple[Message, ...]:
    named: list[list[str]] = [[] for _ in messages]
    for mention in mentions:
        named[mention.message].append(mention.id)
    return tuple(
        Message(message.role, message.content, tuple(dict.fromkeys(items)))
        for message, items in zip(messages, named, strict=True)
    )


def _with_stances(taste: Taste, mentions: Sequence[ItemMention]) -> Taste:
    said = [(mention.id, mention.stance) for mention in mentions]
    return replace(taste, liked=standing(said, "liked"), disliked=standing(said, "disliked"))


def _wished(recommendation: Recommendation) -> Taste:
    def pairs(wanted: bool) -> set[tuple[str, str]]:
        wishes = (wish for wish in recommendation.constraints if wish.wanted == wanted)
        return {
            (a, v) for w in wishes for a in w.attributes for v in (w.value, *w.alternatives) if v
        }

    wanted, refused = ({value for _, value in pairs(side)} for side in (True, False))
    return Taste(wanted, refused, pairs=pairs(True))


def unranked(version: str) -> Recommendation:
    """What a bundle without a recommender has to offer."""
    return Recommendation(
        items=[], mentions=[], constraints=[], type="chit-chat", bundle_version=version
    )


def answer(recommendation: Recommendation, reply: Reply) -> ChatAnswer:
    return ChatAnswer(
        **dict(recommendation),
        reply=reply.text,
        generator=reply.generator,
        knowledge=list(reply.knowledge),
    )
