"""Text as words that compare equal whatever their case, accents and punctuation."""

import re
import unicodedata

from crs_core.understanding.memory import by_word

Span = tuple[int, int]

# Chinese and Japanese put no spaces between words, so each of their characters counts as one.
_UNSPACED = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
_WORD = re.compile(rf"[&{_UNSPACED}]|(?:[^\W_{_UNSPACED}]+[\u0300-\u036f]*)+")
_PLAIN_WORD = re.compile("[A-Za-z0-9]+|&")
_PLAIN_FOLDING = bytes(n if bytes([n]).isalnum() else ord(" ") for n in range(256)).lower()
_NOT_LETTERS = re.compile(r"[\u0300-\u036f\s]")


def phrase(text: str) -> str:
    """The folded words of `text`, with one space between them. "&" is the word "and"."""
    if text.isascii():
        if text.isalnum():
            return text.lower()
        folded = text.replace("&", " and ").encode().translate(_PLAIN_FOLDING)
        return " ".join(folded.decode().split())
    return " ".join(map(_fold, _WORD.findall(text)))


def word_spans(text: str) -> list[Span]:
    """Where each word of `phrase(text)` stands in `text`."""
    return [word.span() for word in (_PLAIN_WORD if text.isascii() else _WORD).finditer(text)]


@by_word
def _fold(word: str) -> str:
    if word == "&":
        return "and"
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKD", word)).casefold() or word
