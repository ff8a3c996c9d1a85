"""Forum text without its markup, which a generator would otherwise learn to write."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt

# Indentation in a comment is layout, not code.
_PARSER = (
    MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"]).disable("code")
)
_ADDRESS = r"(?:https?://|www\.)(?:[^\s()<>]|\([^\s()<>]*\))*[^\s<>(.,;:!?)]?"
_URL = re.compile(rf" ?(?:\({_ADDRESS}\)|{_ADDRESS})", re.IGNORECASE)
# Reddit allows a space before a link's address, and has its own mark for spoilers.
_SPACED_LINK = re.compile(r"\] +\((?=https?://)")
_SPOILER = re.compile(r">!(.+?)!<")


@lru_cache(maxsize=1024)  # A request comes once for each of its items.
def plain_text(text: str) -> str:
    """Keeps the words of links and emphasis, with a line for each paragraph or list entry.

    Tables are left out, since they aren't prose.
    """
    pieces, in_table = [], False
    for block in _PARSER.parse(_SPOILER.sub(r"\1", _SPACED_LINK.sub("](", text))):
        if block.tag == "table":
            in_table = block.nesting > 0
        if in_table:
            continue
        for token in block.children or [block]:
            pieces.append("\n" if token.type.endswith("break") else token.content)
        pieces.append("\n")
    lines = (_URL.sub("", " ".join(line.split())).strip() for line in "".join(pieces).splitlines())
    return "\n".join(filter(None, lines))
