"""Replies against what people said. All in percent, on lower-cased text."""

import re
import string
import warnings
from collections import Counter
from collections.abc import Sequence

from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from nltk.translate.bleu_score import corpus_bleu
from nltk.util import ngrams

from crs_core.evaluation.bootstrap import interval

Tokens = list[str]

BLEU_ORDERS = {"bleu-1": 1, "bleu-2": 2, "bleu-3": 3, "bleu": 4}

# `nltk.word_tokenize`, but with an untrained sentence splitter, which needs no download. Without
# one, every full stop but the last would stay on its word.
_SENTENCES, _WORDS = PunktSentenceTokenizer(), NLTKWordTokenizer()


def reply_scores(replies: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    written, said = list(map(tokens, replies)), list(map(tokens, references))
    words = [[token for token in reply if any(map(str.isalnum, token))] for reply in written]
    each = [_f1([_bare(a)], [_bare(b)]) for a, b in zip(replies, references, strict=True)]
    scores = {
        "f1": _f1(written, said),
        "f1_parlai": sum(each) / len(each),
        **_bleu(written, said),
        **{f"div-{n}": _distinct(written, n) for n in (1, 2)},
        **{f"dist-{n}": _distinct(words, n) for n in (2, 3, 4)},
    }
    return {name: round(score, 2) for name, score in scores.items()}


def f1(replies: Sequence[str], references: Sequence[str]) -> float:
    return round(_f1(list(map(tokens, replies)), list(map(tokens, references))), 2)


def f1_interval(
    replies: Sequence[str], references: Sequence[str], conversations: Sequence[int]
) -> list[float]:
    overlaps = _overlaps(list(map(tokens, replies)), list(map(tokens, references)))
    return interval(*overlaps, conversations)


def tokens(text: str) -> Tokens:
    sentences = _SENTENCES.tokenize(text.lower())
    return [token for sentence in sentences for token in _WORDS.tokenize(sentence)]


def _overlaps(written: Sequence[Tokens], said: Sequence[Tokens]) -> tuple[list[int], list[int]]:
    """For each pair, the tokens on both sides that match, and all of them."""
    pairs = list(zip(written, said, strict=True))
    shared = [2 * (Counter(a) & Counter(b)).total() for a, b in pairs]
    return shared, [len(a) + len(b) for a, b in pairs]


def _f1(written: Sequence[Tokens], said: Sequence[Tokens]) -> float:
    """Of the token counts pooled over all the pairs."""
    shared, lengths = _overlaps(written, said)
    return 100 * sum(shared) / max(sum(lengths), 1)


def _bleu(written: Sequence[Tokens], said: Sequence[Tokens]) -> dict[str, float]:
    weights = [(1 / n,) * n for n in BLEU_ORDERS.values()]
    with warnings.catch_warnings():
        # NLTK warns of an order with no match. Its score of 0 says as much.
        warnings.simplefilter("ignore", UserWarning)
        scores = corpus_bleu([[reference] for reference in said], written, weights)
    return {name: 100.0 * score for name, score in zip(BLEU_ORDERS, scores, strict=True)}


def _distinct(replies: Sequence[Tokens], n: int) -> float:
    """Distinct n-grams over all of them."""
    grams = [gram for reply in replies for gram in ngrams(reply, n)]
    return 100 * len(set(grams)) / max(len(grams), 1)


def _bare(text: str) -> Tokens:
    """Without punctuation or articles, as ParlAI scores."""
    words = re.sub(f"[{re.escape(string.punctuation)}]", " ", text.lower()).split()
    return [word for word in words if word not in ("a", "an", "the")]
