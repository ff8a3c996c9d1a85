"""Recommenders that only count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from crs_core.data.popularity import prior_mentions
from crs_core.data.records import Catalog, Conversation

# From the items named so far, the most recent first, and a length, to a ranking.
Baseline = Callable[[Sequence[str], int], list[str]]


def named_in(chat: Conversation) -> set[str]:
    return {item for message in chat.messages for item in message.items or ()}


def popularity_source(chats: Iterable[Conversation], catalog: Catalog) -> str | None:
    """With None, nothing tells the items apart, and they stand in the catalogue's order."""
    if any(m.items for chat in chats for m in chat.messages if m.role == "assistant"):
        return "chats"
    return "catalog" if np.ptp(prior_mentions(catalog)) else None


def baselines(chats: Iterable[Conversation], catalog: Catalog) -> dict[str, Baseline]:
    recommended: Counter[str] = Counter()
    appearances: defaultdict[str, list[list[str]]] = defaultdict(list)
    for chat in chats:
        replies = (message for message in chat.messages if message.role == "assistant")
        recommended.update(item for message in replies for item in message.items or ())
        named = [item for item in named_in(chat) if item in catalog]
        for item in named:
            appearances[item].append(named)
    prior = dict(zip(catalog.rows, prior_mentions(catalog).tolist(), strict=True))
    popular = sorted(catalog.rows, key=lambda item: (-recommended[item], -prior[item]))
    place = {item: n for n, item in enumerate(popular)}
    together = {
        item: np.array([place[other] for named in lists for other in named if other != item], int)
        for item, lists in appearances.items()
    }

    def co_occurrence(named: Sequence[str], length: int) -> list[str]:
        others = np.concatenate([np.zeros(0, int), *(together[i] for i in named if i in together)])
        places, counts = np.unique(others, return_counts=True)
        best = [popular[n] for n in places[np.argsort(-counts, kind="stable")[:length]]]
        return list(dict.fromkeys([*best, *popular[:length]]))[:length]

    return {
        "popularity": lambda named, length: popular[:length],
        "repeat": lambda named, length: list(dict.fromkeys([*named, *popular[:length]]))[:length],
        "co-occurrence": co_occurrence,
    }
