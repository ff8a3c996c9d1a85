"""Practice data, made from the catalogue alone."""

import random
from collections.abc import Iterator

from crs_core.data.facts import item_facts
from crs_core.data.records import Catalog, Conversation, Item, Message

ASKS = (
    "Can you suggest something? I like {value}.",
    "I'm in the mood for {value}.",
    "What would you recommend to a fan of {value}?",
    "Anything with {value}?",
)
OFFERS = (
    "You might like {name}.",
    "How about {name}?",
    "I'd suggest {name}.",
    "Try {name}.",
    "I recommend {name}.",
)
REASONS = ("Its {attribute} is {value}.", "The {attribute} is {value}.")


def practice_chats(catalog: Catalog, count: int, seed: int) -> Iterator[Conversation]:
    """Up to `count` requests for an attribute value, each answered with true facts of an item."""
    draw = random.Random(seed)
    items = [item for item in catalog.items if item_facts(item)]
    for item in draw.sample(items, min(count, len(items))):
        yield Conversation(f"practice-{item.id}", _messages(item, draw))


def _messages(item: Item, draw: random.Random) -> tuple[Message, Message]:
    facts = item_facts(item)
    values = [fact for fact in facts if fact.attribute]
    described = [fact.value for fact in facts if not fact.attribute]
    request, reply = "What would you recommend?", [draw.choice(OFFERS).format(name=item.name)]
    if values and (not described or draw.random() < 0.7):
        attribute = draw.choice(sorted({fact.attribute or "" for fact in values}))
        value = draw.choice(item.attributes[attribute])
        request = draw.choice(ASKS).format(value=value)
        reply.append(draw.choice(REASONS).format(attribute=attribute, value=value))
    return Message("user", request, ()), Message(
        "assistant", " ".join(reply + described), (item.id,)
    )
