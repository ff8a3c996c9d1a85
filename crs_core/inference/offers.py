"""The items in an assistant's message that came back as text alone."""

import re
from collections import defaultdict
from collections.abc import Sequence

from crs_core.data.records import Catalog, Item, Message
from crs_core.grounding.naming import places
from crs_core.understanding.linker import Mention
from crs_core.understanding.memory import by_message

_TOKEN = re.compile(r"\w+|\S")
# A name is part of a quotation if this many characters on one side of it are too.
QUOTED = 8


class Offers:
    """A reply spells its item's name exactly, whereas the linker guesses at what people type.

    A year leaves it no doubt. Without one, it may take a title for a word or for another title.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._ids = {item.name: item.id for item in reversed(catalog.items) if item.year is None}
        self._lengths: defaultdict[str, set[int]] = defaultdict(set)
        for name in self._ids:
            if first := _TOKEN.match(name):
                self._lengths[first[0]].add(len(name))

        self._names = by_message(self._read_names)

    def __call__(
        self, messages: Sequence[Message], linked: Sequence[list[Mention]]
    ) -> list[list[Mention]]:
        """The linker's mentions, with those that it missed or mistook."""
        amended, latest = [], list[Mention]()
        for message, mentions in zip(messages, linked, strict=True):
            if message.role == "assistant" and message.items is None:
                mentions = self._amended(message.content, mentions, latest)
            amended.append(mentions)
            latest = [m for m in mentions if m.kind == "item"] or latest
        return amended

    def _amended(self, text: str, linked: list[Mention], latest: list[Mention]) -> list[Mention]:
        """Only the first such name is added: a reply offers one item, and then describes it."""
        for name, start, end in self._names(text):
            over = [m for m in linked if (m.start or 0) < end and start < (m.end or 0)]
            if any(self._accounts_for(m, name) for m in over):
                continue
            before = [m for m in linked if m.kind == "item" and (m.end or 0) <= start]
            in_hand = (self._catalog[m.key] for m in before[-1:] or latest[:1])
            if not any(_tells_of(item, text, start, end) for item in in_hand):
                found = Mention("item", self._ids[name], start, end)
                return sorted({*linked, found} - {*over}, key=lambda m: m.start or 0)
        return linked

    def _accounts_for(self, mention: Mention, name: str) -> bool:
        longer = (mention.end or 0) - (mention.start or 0) > len(name)
        return longer or (mention.kind == "item" and self._catalog[mention.key].name == name)

    def _read_names(self, text: str) -> list[tuple[str, int, int]]:
        """The longest at each place, and none inside another."""
        names, starts, end = [], dict[str, set[int]](), 0
        for token in _TOKEN.finditer(text):
            if token[0] not in self._lengths or (start := token.start()) < end:
                continue
            for length in sorted(self._lengths[token[0]], reverse=True):
                if (name := text[start : start + length]) in self._ids:
                    if name not in starts:
                        starts[name] = set(places(name, text))
                    if start in starts[name]:
                        names.append((name, start, end := start + len(name)))
                        break
        return names


def _tells_of(item: Item, text: str, start: int, end: int) -> bool:
    """As in "It is from 1917", "Its genre is Romance", or a sentence of its description."""
    if text[start:end].casefold() in (*item.values, str(item.year)):
        return True
    sides = text[max(0, start - QUOTED) : end], text[start : end + QUOTED]
    return any(len(side) == end - start + QUOTED and side in item.description for side in sides)
