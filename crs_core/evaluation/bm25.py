"""The baseline that matches a conversation's words with the items'."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from crs_core.data.facts import item_text
from crs_core.data.records import Catalog, Message
from crs_core.evaluation.spreading import chunked
from crs_core.understanding.words import phrase

K1, B = 1.2, 0.75
# A turn weighs this much of the one after it. Chosen on validation chats.
DECAY = 0.8


def bm25_scores(catalog: Catalog, histories: Sequence[Sequence[Message]]) -> Iterator[np.ndarray]:
    """For each history, a score for each item. The formula is Lucene's."""
    vocabulary = DictVectorizer(dtype=np.float32, sort=False)
    counts = vocabulary.fit_transform(Counter(_words(item_text(item))) for item in catalog.items)
    holders = np.bincount(counts.indices, minlength=counts.shape[1])
    rarity = np.log1p((len(catalog) - holders + 0.5) / (holders + 0.5))
    lengths = csr_array(counts).sum(1)
    relative = np.repeat(lengths, np.diff(counts.indptr)) / lengths.mean()
    counts.data *= rarity[counts.indices] / (counts.data + K1 * (1 - B + B * relative))
    by_word = counts.T.tocsr()
    for chunk in chunked(histories):
        yield from (vocabulary.transform(map(_query, chunk)) @ by_word).toarray()


def _query(history: Sequence[Message]) -> dict[str, float]:
    weights: defaultdict[str, float] = defaultdict(float)
    for age, (_, turn) in enumerate(groupby(reversed(history), lambda message: message.role)):
        for word in _words(" ".join(message.content for message in turn)):
            weights[word] += DECAY**age
    return weights


def _words(text: str) -> list[str]:
    return [word for word in phrase(text).split() if word not in ENGLISH_STOP_WORDS]
