"""Where the user asks to start over. English only."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from crs_core.data.records import Message
from crs_core.understanding.linker import Mention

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


@dataclass(frozen=True, slots=True)
class Restart:
    """Where the new conversation begins."""

    message: int
    offset: int

    def messages(self, messages: Sequence[Message]) -> list[Message]:
        first, *rest = messages[self.message :]
        return [replace(first, content=first.content[self.offset :]), *rest]

    def mentions(self, mentions: Sequence[list[Mention]]) -> list[list[Mention]]:
        """Those of `messages`, from those of the whole conversation."""
        first, *rest = mentions[self.message :]
        kept = [
            replace(m, start=m.start - self.offset, end=m.end - self.offset)
            if m.start and m.end
            else m
            for m in first
            if m.start is None or m.start >= self.offset
        ]
        return [kept, *rest]


def last_restart(messages: Sequence[Message]) -> Restart | None:
    for n, message in reversed(list(enumerate(messages))):
        if message.role == "user" and (found := list(_RESTART.finditer(message.content))):
            rest = message.content[found[-1].end() :].lstrip()
            return Restart(n, len(message.content) - len(rest))
    return None
