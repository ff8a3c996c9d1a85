"""Shares over all the replies, in percent."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from benchmarks.grounded_replies.asking import Answer
from benchmarks.grounded_replies.catalog import Catalog, Span
from benchmarks.grounded_replies.reading import Reading, sentences


def score(
    answers: Sequence[Answer], persons: Sequence[Sequence[Span]], catalog: Catalog
) -> dict[str, Any]:
    readings = [Reading(*pair, catalog) for pair in zip(answers, persons, strict=True)]
    recommending = [reading for reading in readings if reading.recommends]
    inventions = [
        {"request": reading.request, "reply": reading.text, "people": names}
        for reading in readings
        if (names := reading.invented())
    ]
    patterns = [reading.pattern() for reading in recommending]
    cuts: dict[str, Callable[[str], str]] = {
        "reply": lambda pattern: pattern,
        "first_sentence": lambda pattern: sentences(pattern)[0],
        "first_three_words": lambda pattern: " ".join(re.findall(r"<\w+>|\w[\w'’]*", pattern)[:3]),
    }
    return {
        "requests": len(readings),
        "recommend": share([reading.recommends for reading in readings]),
        "name_top_item": share([reading.top in reading.named for reading in recommending]),
        "give_true_fact": share([reading.gives_a_fact() for reading in recommending]),
        "invent_a_person": len(inventions),
        "plain": share([answer["generator"] == "plain" for answer in answers]),
        "commonest_pattern": {name: commonest([*map(cut, patterns)]) for name, cut in cuts.items()},
        "inventions": inventions,
    }


def share(flags: Sequence[bool]) -> float | None:
    return round(100 * sum(flags) / len(flags), 2) if flags else None


def commonest(patterns: Sequence[str]) -> dict[str, Any]:
    top = Counter(patterns).most_common(1)[0][0] if patterns else None
    return {"share": share([pattern == top for pattern in patterns]), "pattern": top}
