"""What the generator reads and writes, as text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from crs_core.data.facts import Fact
from crs_core.data.records import Item
from crs_core.understanding.turns import TurnType


@dataclass(frozen=True, slots=True)
class Prompt:
    """`item` is there exactly when the turn is a recommendation."""

    context: str
    type: TurnType
    item: Item | None = None
    facts: Sequence[Fact] = ()

    @property
    def text(self) -> str:
        head = self.type if self.item is None else f"{self.type}: {self.item.name}"
        return "\n".join([head, *(fact.text for fact in self.facts)])


@dataclass(frozen=True, slots=True)
class Slotted:
    """A reply around the one place where it names the item. With no such place, `after` is None."""

    before: str
    after: str | None = None

    @property
    def words(self) -> int:
        """How many it has beside the item's name."""
        return len(re.findall(r"\w+", f"{self.before} {self.after or ''}"))

    def text(self, item: Item | None) -> str:
        if item is None or self.after is None:
            return " ".join(self.before.split())
        opening = "" if self.before.endswith(("(", "“", ' "')) or self.before == '"' else " "
        closing = " " if self.after[:1].isalnum() else ""
        return f"{' '.join(self.before.split())}{opening}".lstrip() + (
            f"{item.name}{closing}{self.after.rstrip()}"
        )


@dataclass(frozen=True, slots=True)
class Pair:
    prompt: Prompt
    reply: Slotted


def context_text(turns: Sequence[str], tokens: int) -> str:
    """Enough of the newest words to fill that many tokens."""
    return " ".join(" ".join(turns[-tokens:]).split()[-tokens:])
