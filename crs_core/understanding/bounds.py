"""A range of one attribute's numbers."""

import math
from dataclasses import dataclass, replace

from crs_core.data.facts import YEAR


@dataclass(frozen=True)
class Bounds:
    """Both ends are included, and an open end is infinite."""

    attribute: str
    low: float = -math.inf
    high: float = math.inf

    @property
    def open(self) -> bool:
        return math.isinf(self.low) or math.isinf(self.high)

    @property
    def endless(self) -> bool:
        """As the span of "before 1980 or after 2000" is."""
        return math.isinf(self.low) and math.isinf(self.high)

    def opposite(self) -> "Bounds":
        """What an open range leaves out."""
        if math.isinf(self.low):
            return Bounds(self.attribute, low=next_to(self.attribute, self.high, 1))
        return Bounds(self.attribute, high=next_to(self.attribute, self.low, -1))

    def narrowed(self, other: "Bounds") -> "Bounds | None":
        """What is left of "after 1990" by "before 2000". None unless they face each other."""
        low, high = max(self.low, other.low), min(self.high, other.high)
        both = replace(self, low=low, high=high)
        return both if self.open and other.open and low <= high and not both.open else None

    def widened(self, other: "Bounds") -> "Bounds":
        return replace(self, low=min(self.low, other.low), high=max(self.high, other.high))


Found = tuple[int, int, Bounds]


def next_to(attribute: str, number: float, direction: int) -> float:
    """The nearest value beyond `number`: a year away, or else a hundredth."""
    return round(number + direction * (1 if attribute == YEAR else 0.01), 2)
