"""Whether the user likes each item that a conversation names. English only."""

from collections.abc import Iterable, Sequence

from crs_core.data.records import Message
from crs_core.understanding.assent import declines
from crs_core.understanding.intents import requests
from crs_core.understanding.linker import Mention
from crs_core.understanding.opinions import Stance, read_opinions, stance
from crs_core.understanding.verdicts import Verdict

__all__ = ["Stance", "Stances", "disliked_items", "read_stances", "standing"]

Stances = list[dict[str, Stance]]


def read_stances(messages: Sequence[Message], mentions: Sequence[list[Mention]]) -> Stances:
    """For each message, by item. An assistant's mention gets what the user then says of it."""
    stances: Stances = []
    named: set[str] = set()
    # What the user's "they" would mean, as messages and items. "It" is the first.
    topic: list[tuple[int, str]] = []
    for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
        items = list(dict.fromkeys(m.key for m in found if m.kind == "item"))
        stances.append(dict.fromkeys(items, "neutral"))
        offered = bool(topic) and messages[topic[0][0]].role == "assistant"
        offer = messages[n - 1].content if offered and topic[0][0] == n - 1 else None
        if message.role == "user":
            if not (items or topic):
                continue
            read = read_opinions(message.content, found)
            stances[n].update(read.stances)
            said = _on_topic(read.earlier, message.content, offer)
            for place, item in topic if read.plural else topic[:1]:
                if said != "neutral" and (offered or stances[place][item] == "neutral"):
                    stances[place][item] = said
            topic = [(n, items[-1])] if items else topic
        elif items:
            # In "Try A, as you liked B", only A is on offer.
            new = [item for item in items if item not in named] or items[:1]
            topic = [(n, item) for item in new] + (topic if offer else [])
        elif n and messages[n - 1].role == "user" and "?" not in message.content:
            topic = []
        named.update(items)
    return stances


def standing(said: Iterable[tuple[str, Stance]], wanted: Stance) -> set[str]:
    """The items that have this stance in the end: the user's last word on each stands."""
    last = {item: each for item, each in said if each != "neutral"}
    return {item for item, each in last.items() if each == wanted}


def disliked_items(stances: Stances) -> set[str]:
    return standing((pair for said in stances for pair in said.items()), "disliked")


def _on_topic(verdict: Verdict | None, text: str, offer: str | None) -> Stance:
    """A refusal counts only as the answer to an offer, and not to "Have you seen it?"."""
    if verdict in (None, Verdict.REFUSED):
        # "No. Who wrote it?" stays with the item, but "No. Anything else?" doesn't.
        curious = "?" in text and not requests(text.replace("?", ""))
        refuses = offer is not None and not curious and declines("no" if verdict else text, offer)
        return "disliked" if refuses else "neutral"
    return stance(verdict)
