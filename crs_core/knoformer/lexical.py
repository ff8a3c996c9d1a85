"""TF-IDF over one pool: the shortlist, the weak label (Eq. 10) and the baseline's ranking."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from crs_core.grounding.records import Piece, Situation

WORD = r"\w+"
MOST_TURNS = 12


def similarities(pieces: Sequence[Piece], queries: Sequence[str]) -> np.ndarray:
    """Cosines [pieces, queries]. The pool and the queries are the whole corpus.

    They are `TfidfVectorizer`'s with `sublinear_tf`, which on one pool is mostly overhead.
    """
    texts = [*(piece.text for piece in pieces), *queries]
    bags = [Counter(re.findall(WORD, text.lower())) for text in texts]
    columns: dict[str, int] = {}
    words = np.array([columns.setdefault(w, len(columns)) for bag in bags for w in bag], int)
    rows = np.array([row for row, bag in enumerate(bags) for _ in bag], int)
    rarity = 1 + np.log((1 + len(bags)) / (1 + np.bincount(words)))
    weights = (1 + np.log([count for bag in bags for count in bag.values()])) * rarity[words]
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    cosines = np.zeros((len(bags), len(queries)))
    for number in range(len(queries)):
        query = np.bincount(words, weights * (rows == len(pieces) + number))
        cosines[:, number] = np.bincount(rows, weights * query[words], len(bags))
    return cosines[: len(pieces)]


def closeness(pieces: Sequence[Piece], contexts: Sequence[str]) -> np.ndarray:
    """To conversations [pieces]. One pool is too small a corpus to discount their filler."""
    words = (re.findall(WORD, context.lower()) for context in contexts)
    queries = [" ".join(word for word in row if word not in ENGLISH_STOP_WORDS) for row in words]
    return np.asarray(similarities(pieces, queries).sum(1))


def by_context(situation: Situation) -> list[int]:
    """The pool's places, the closest to the conversation first."""
    context = " ".join(turn.text for turn in situation.turns[-MOST_TURNS:])
    return np.argsort(-closeness(situation.pool, [context]), kind="stable").tolist()


def shortlisted(situation: Situation, size: int) -> Situation:
    """With every catalogue fact, and the `size` request pieces closest to the conversation."""
    given = [piece for piece in situation.pool if piece.item is None]
    if len(given) <= size:
        return situation
    texts = [turn.text for turn in situation.turns[-MOST_TURNS:]]
    # The last turn counts apart, or a long history would drown a change of subject.
    scores = closeness(given, [" ".join(texts), *texts[-1:]])
    kept = {given[n].index for n in np.argsort(-scores, kind="stable")[:size]}
    pool = tuple(p for p in situation.pool if p.item is not None or p.index in kept)
    return replace(situation, pool=pool)


def weak_labels(pool: Sequence[Piece], reply: str, most: int, floor: float) -> tuple[int, ...]:
    """The piece closest to the reply, then the one closest to the words that it leaves, and so on.

    A cosine below `floor` ends the list. A later piece must reach twice that, since the few words
    that are left match by chance more easily.
    """
    labels: list[int] = []
    words = re.findall(WORD, reply.lower())
    while len(labels) < min(most, len(pool)):
        scores = similarities(pool, [" ".join(words)])[:, 0]
        scores[labels] = -1
        if scores.max() < (2 * floor if labels else floor):
            break
        labels.append(int(scores.argmax()))
        covered = set(re.findall(WORD, pool[labels[-1]].text.lower()))
        words = [word for word in words if word not in covered]
    return tuple(labels)
