"""Replies against what people said. All in percent, on lower-cased text."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from sacrebleu.metrics import BLEU
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

_tokenise = Tokenizer13a()


def reply_scores(replies: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    pairs = list(zip(replies, references, strict=True))
    tokens = [(_tokens(reply), _tokens(reference)) for reply, reference in pairs]
    bleu = {
        name: BLEU(lowercase=True, max_ngram_order=n).corpus_score(replies, [references]).score
        for name, n in (("bleu-1", 1), ("bleu-2", 2), ("bleu", 4))
    }
    scores = {
        "f1": _f1(tokens),
        "f1_parlai": sum(_f1([(_bare(a), _bare(b))]) for a, b in pairs) / len(pairs),
        **bleu,
        **{f"dist-{n}": _distinct([reply for reply, _ in tokens], n) for n in (2, 3, 4)},
    }
    return {name: round(score, 2) for name, score in scores.items()}


def _f1(pairs: Sequence[tuple[list[str], list[str]]]) -> float:
    """Of the token counts pooled over all the pairs."""
    shared = sum((Counter(a) & Counter(b)).total() for a, b in pairs)
    return 200 * shared / sum(len(a) + len(b) for a, b in pairs) if shared else 0.0


def _distinct(replies: Sequence[list[str]], n: int) -> float:
    """Distinct n-grams of words over all of them."""
    words = [[token for token in reply if any(map(str.isalnum, token))] for reply in replies]
    grams = [tuple(row[at : at + n]) for row in words for at in range(len(row) - n + 1)]
    return 100 * len(set(grams)) / len(grams) if grams else 0.0


def _tokens(text: str) -> list[str]:
    return str(_tokenise(text.lower())).split()


def _bare(text: str) -> list[str]:
    """Without punctuation or articles, as ParlAI scores."""
    words = re.sub(f"[{re.escape(string.punctuation)}]", " ", text.lower()).split()
    return [word for word in words if word not in ("a", "an", "the")]
