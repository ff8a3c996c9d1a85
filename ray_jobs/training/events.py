"""What a run tells its driver."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Event:
    stage: str
    phase: Literal["encoding", "training", "validation", "saved", "note"]
    done: int = 0
    total: int = 0
    metrics: dict[str, float] = field(default_factory=dict)
    text: str = ""
    """A note's."""


Emit = Callable[[Event], None]


def note(text: str, stage: str = "") -> Event:
    return Event(stage, "note", text=text)
