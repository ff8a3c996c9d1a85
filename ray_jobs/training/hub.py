"""An actor beside the driver: workers take their examples from it, and leave their news there."""

from collections.abc import Sequence
from typing import Any


class Hub:
    """It imports nothing, and so starts at once."""

    def __init__(self) -> None:
        self._examples: dict[str, list[bytes]] = {}
        self._news: list[Any] = []
        self._halted = False

    def stock(self, stage: str, examples: Sequence[bytes]) -> None:
        self._examples.setdefault(stage, []).extend(examples)

    def take(self, stage: str, rows: Sequence[int]) -> list[bytes]:
        if self._halted:
            raise InterruptedError("The driver has stopped the run.")
        return [self._examples[stage][row] for row in rows]

    def halt(self) -> None:
        """Each worker then fails at its next step."""
        self._halted = True

    def tell(self, news: Any) -> None:
        self._news.append(news)

    def news(self) -> list[Any]:
        news, self._news = self._news, []
        return news
