"""Attribute values that the user has refused, as in "no horror". English only."""

import re
from collections.abc import Sequence

from crs_core.data.records import Message
from crs_core.understanding.linker import Mention

# Narrow on purpose: "No, I like horror" and "I haven't seen a western" refuse nothing.
_REFUSAL = re.compile(
    r"\b(no|not|nothing|without|except|hate|dislike|avoid|anything but|don['’]?t|can['’]?t stand)"
    r"( +(a|an|any|another|more|too|really|much|big|huge|fan|of|for|into|with|by|like|want|care))*"
    r" +$",
    re.IGNORECASE,
)
_AND_ALSO = re.compile(r" *(,? *n?or|and|/) *", re.IGNORECASE)
LOOK_BACK = 60


def refused_values(messages: Sequence[Message], mentions: Sequence[list[Mention]]) -> list[str]:
    """The user's last word on each value stands."""
    refused: dict[str, bool] = {}
    for message, found in zip(messages, mentions, strict=True):
        last_end = None  # Of the previous value, if that was refused.
        for mention in found if message.role == "user" else ():
            if mention.kind == "value" and (start := mention.start) is not None:
                text = message.content
                listed = last_end is not None and _AND_ALSO.fullmatch(text, last_end, start)
                said_no = listed or _REFUSAL.search(text, max(start - LOOK_BACK, 0), start)
                refused[mention.key] = bool(said_no)
                last_end = mention.end if said_no else None
    return [value for value, said_no in refused.items() if said_no]
