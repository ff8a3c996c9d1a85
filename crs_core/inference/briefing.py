"""What passes between the recommender and the generator: text, ids and the bundle's version."""

from dataclasses import dataclass

from crs_core.data.records import Message
from crs_core.inference.schema import Author, ChatAnswer, ChatQuery, Knowledge, Recommendation
from crs_core.understanding.turns import TurnType


@dataclass(frozen=True)
class Brief:
    messages: tuple[Message, ...]
    type: TurnType
    top_item: str | None
    bundle_version: str
    knowledge: tuple[str, ...] = ()
    refused: tuple[str, ...] = ()
    generator: Author | None = None
    nothing_left: bool = False


@dataclass(frozen=True)
class Reply:
    text: str
    generator: Author
    knowledge: tuple[Knowledge, ...] = ()


def brief(query: ChatQuery, recommendation: Recommendation) -> Brief:
    named: list[list[str]] = [[] for _ in query.messages]
    for mention in recommendation.mentions:
        named[mention.message].append(mention.id)
    messages = tuple(
        Message(message.role, message.content, tuple(dict.fromkeys(items)))
        for message, items in zip(query.messages, named, strict=True)
    )
    top = recommendation.items[0].id if recommendation.items else None
    refusals = (wish for wish in recommendation.constraints if not wish.wanted)
    return Brief(
        messages,
        recommendation.type,
        top,
        recommendation.bundle_version,
        tuple(query.knowledge),
        tuple(value for c in refusals for value in (c.value, *c.alternatives) if value),
        query.generator,
        nothing_left=top is None and recommendation.type == "question",
    )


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
