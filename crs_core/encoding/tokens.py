"""Tokenizers for which users' text stays text."""

from pathlib import Path

from tokenizers import Tokenizer


def saved_tokenizer(folder: Path) -> Tokenizer:
    return as_plain_text(Tokenizer.from_file(str(folder / "tokenizer.json")))


def as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    """A special token that someone types is tokenised as any other text."""
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer
