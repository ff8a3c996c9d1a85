"""Whether the user likes each item that a conversation names. English only."""

from collections.abc import Sequence
from typing import Literal

from crs_core.data.records import Message
from crs_core.understanding.attitudes import Context, Slot, read_attitudes
from crs_core.understanding.intents import declines, inquires
from crs_core.understanding.linker import Mention

Stance = Literal["liked", "disliked", "neutral"]
Stances = list[dict[str, Stance]]


def read_stances(messages: Sequence[Message], mentions: Sequence[list[Mention]]) -> Stances:
    """For each message, by item. An assistant's mention gets what the user then says of it."""
    stances: Stances = []
    # The message and items that the user's "it" would mean.
    topic: tuple[int, list[str]] | None = None
    for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
        items = list(dict.fromkeys(m.key for m in found if m.kind == "item"))
        stances.append(dict.fromkeys(items, "neutral"))
        if message.role == "assistant":
            if items:
                # In "Try A, as you liked B", only A is on offer.
                known = stances[topic[0]] if topic else {}
                topic = n, [item for item in items if item not in known][:1] or items[:1]
            elif n and messages[n - 1].role == "user" and "?" not in message.content:
                topic = None
            continue
        own, verdict = _own_stances(message.content, found)
        stances[n].update(own)
        if topic:
            offer = messages[topic[0]]
            answers = topic[0] == n - 1 and offer.role == "assistant"
            if not verdict and answers and declines(message.content, offer.content):
                verdict = "disliked"
            if verdict and (offer.role == "assistant" or _undecided(stances, *topic)):
                stances[topic[0]].update(dict.fromkeys(topic[1], verdict))
        if items:
            topic = n, items[-1:]
    return stances


def disliked_items(stances: Stances) -> set[str]:
    """The user's last word on each item stands."""
    last = {item: s for said in stances for item, s in said.items() if s != "neutral"}
    return {item for item, stance in last.items() if stance == "disliked"}


def _undecided(stances: Stances, message: int, items: list[str]) -> bool:
    return all(stances[message][item] == "neutral" for item in items)


def _own_stances(text: str, found: list[Mention]) -> tuple[dict[str, Stance], Stance | None]:
    """The stances on a message's items, and its verdict on an earlier one."""
    placed = [(m, m.start, m.end) for m in found if m.start is not None and m.end is not None]
    read = read_attitudes(text, [Slot(start, end, m.kind == "item") for m, start, end in placed])
    verdict: Stance | None = None
    if read.verdict:
        verdict = "disliked" if read.verdict == "disliked" else "liked"
    stances: dict[str, Stance] = {}
    for (mention, _, _), context in zip(placed, read.slots, strict=True):
        # A bare repetition doesn't undo what was said outright.
        outright = context.attitude in ("liked", "disliked")
        if mention.kind == "item" and (outright or mention.key not in stances):
            stances[mention.key] = _stance(context)
    if unplaced := [m.key for m in found if m.start is None]:
        # The client has said what the message is about.
        return stances | dict.fromkeys(unplaced, verdict or "liked"), None
    return stances, verdict


def _stance(context: Context) -> Stance:
    """A title that is given without comment is an example of the user's taste."""
    if context.attitude == "disliked":
        return "disliked"
    if context.attitude is None:
        return "neutral" if inquires(context.before) else "liked"
    return "liked" if context.attitude in ("liked", "asked") else "neutral"
