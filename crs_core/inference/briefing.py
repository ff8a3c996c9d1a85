"""What passes between the recommender and the generator: text, ids and the bundle's version."""

from dataclasses import dataclass
from typing import Literal

from crs_core.data.records import Message
from crs_core.inference.schema import ChatAnswer, ChatQuery, Knowledge, Recommendation
from crs_core.understanding.turns import TurnType


@dataclass(frozen=True)
class Brief:
    messages: tuple[Message, ...]
    type: TurnType
    top_item: str | None
    bundle_version: str


@dataclass(frozen=True)
class Reply:
    text: str
    generator: Literal["click", "plain"]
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
    return Brief(messages, recommendation.type, top, recommendation.bundle_version)


def answer(recommendation: Recommendation, reply: Reply) -> ChatAnswer:
    return ChatAnswer(
        **dict(recommendation),
        reply=reply.text,
        generator=reply.generator,
        knowledge=list(reply.knowledge),
    )
