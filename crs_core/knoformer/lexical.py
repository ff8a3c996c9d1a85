"""TF-IDF over one pool: the shortlist, the weak label (Eq. 10) and the baseline's ranking."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, TfidfVectorizer

from crs_core.grounding.records import Piece, Situation

WORD = r"\w+"
MOST_TURNS = 12


def similarities(pieces: Sequence[Piece], queries: Sequence[str]) -> np.ndarray:
    """Cosines [pieces, queries]. The pool and the queries are the whole corpus."""
    texts = [*(piece.text for piece in pieces), *queries]
    if not (pieces and queries and any(re.search(WORD, text) for text in texts)):
        return np.zeros((len(pieces), len(queries)))
    vectors = TfidfVectorizer(token_pattern=WORD, sublinear_tf=True).fit_transform(texts)
    return np.asarray((vectors[: len(pieces)] @ vectors[len(pieces) :].T).todense())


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
