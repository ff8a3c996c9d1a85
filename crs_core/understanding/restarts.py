"""Where the user asks to start over. English only."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crs_core.data.records import Message

# Only as a clause of its own: "people who start over" is a subject for a story.
_RESTART = re.compile(
    r"(?:^|(?<=[.,!?;:\n]))\s?(?:(?:ok|okay|actually|no|so|and|now|please|just|let['’]?s|let us|"
    r"(?:can|could|shall) (?:we|i|you)|i (?:want|need) to|i['’]d like to) ){0,4}"
    r"(?:(?:start|begin) (?:all )?(?:over(?: again)?|again|afresh|fresh|from scratch)|"
    r"(?:forget|ignore|scrap) (?:everything|all (?:of )?that|it all|what i said)"
    r"(?: i(?:['’]ve)? (?:just )?(?:said|told you))?(?: so far| before| earlier)?|reset|restart)"
    r"(?: please)?(?: ?[.,!?;:\n-]{1,3}|\s?$| (?=and\b|with\b|i\b))",
    re.IGNORECASE,
)


def since_restart(messages: Sequence[Message]) -> Sequence[Message]:
    """What follows the last such request, or else `messages` itself."""
    for n in reversed(range(len(messages))):
        message = messages[n]
        if message.role == "user" and (found := list(_RESTART.finditer(message.content))):
            rest = replace(message, content=message.content[found[-1].end() :].strip())
            return [rest, *messages[n + 1 :]]
    return messages
