"""`max_tokens` and `stop`. A token is a word or a mark: a plain reply has no tokenizer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

FinishReason = Literal["stop", "length"]

_TOKEN = re.compile(r"\w+|\S")


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


@dataclass(frozen=True)
class Cut:
    tokens: int | None
    stops: Sequence[str]

    def whole(self, reply: str) -> tuple[str, FinishReason]:
        """What the client gets of the reply, and why that ends."""
        ends = [token.end() for token in _TOKEN.finditer(reply)]
        kept = reply[: ends[self.tokens - 1]] if self.tokens and self.tokens < len(ends) else reply
        if stopped := [kept.index(stop) for stop in self.stops if stop and stop in kept]:
            return kept[: min(stopped)], "stop"
        return kept, "stop" if kept == reply else "length"

    def so_far(self, sentences: str) -> str:
        """What the client is sure to get: a stop may begin here and end in the next sentence."""
        kept, _ = self.whole(sentences)
        for n in range(len(kept)):
            if any(stop.startswith(f"{sentences[n:]} ") for stop in self.stops):
                return kept[:n]
        return kept
