"""How evaluation's slow loops show their progress."""

from collections.abc import Callable, Iterable
from typing import Any

# From the steps, their count and a label, to the same steps.
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def silent(steps: Iterable[Any], total: int, what: str) -> Iterable[Any]:
    return steps
