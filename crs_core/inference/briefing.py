"""What passes between the recommender and the generator: text, ids and the bundle's version."""

from dataclasses import dataclass, field

from crs_core.data.records import Message
from crs_core.grounding.records import Taste
from crs_core.inference.schema import Author, ChatAnswer, ChatQuery, Knowledge, Recommendation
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
    return Brief(
        messages,
        recommendation.type,
        top,
        recommendation.bundle_version,
        tuple(query.knowledge),
        _taste(recommendation),
        query.generator,
        nothing_left=top is None and recommendation.type == "question",
        nothing_fits=recommendation.nothing_fits and recommendation.type == "recommendation",
    )


def _taste(recommendation: Recommendation) -> Taste:
    def pairs(wanted: bool) -> set[tuple[str, str]]:
        wishes = (wish for wish in recommendation.constraints if wish.wanted == wanted)
        return {
            (a, v) for w in wishes for a in w.attributes for v in (w.value, *w.alternatives) if v
        }

    said = [(mention.id, mention.stance) for mention in recommendation.mentions]
    wanted, refused = ({value for _, value in pairs(side)} for side in (True, False))
    return Taste(wanted, refused, standing(said, "liked"), standing(said, "disliked"), pairs(True))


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
