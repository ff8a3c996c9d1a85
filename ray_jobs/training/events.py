"""What the loop tells the driver while it runs."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class Event:
    stage: str
    phase: Literal["encoding", "training", "validation", "reused", "empty"]
    done: int = 0
    total: int = 0
    metrics: dict[str, float] = field(default_factory=dict)


Emit = Callable[[Event], None]
