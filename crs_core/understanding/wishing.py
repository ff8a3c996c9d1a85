"""What the user wants and refuses, by attribute, as a conversation goes on. English only."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from crs_core.data.facts import YEAR
from crs_core.data.records import Catalog, Message
from crs_core.understanding.attitudes import plain
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.cues import Attitude
from crs_core.understanding.intents import asks_about_an_item, requests, yes_or_no
from crs_core.understanding.linker import Mention
from crs_core.understanding.ranges import Ranges, beyond
from crs_core.understanding.statements import Statements
from crs_core.understanding.turns import merge_turns
from crs_core.understanding.values import Values
from crs_core.understanding.wishes import Statement, Wish, updated

# The oldest go first. This bounds the work for a conversation that lists a whole catalogue.
MOST_WISHES = 50
# A message as short as "hmm, maybe a western then" is a wish without saying so.
TERSE_WORDS = 8

_ANY = re.compile(
    r"\b(?:(?:any|whatever|forget(?: about)? the|dont (?:care about|mind) the) (\w+)"
    r"(?= is| will| works| would| now|[.,!]|$)|(\w+) (?:doesnt|does not) matter)"
)
_TIME = frozenset({"year", "era", "decade", "period", "age", "date"})


class WishReader:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self.values = catalog, Values(catalog)
        self._statements = Statements(self.values, Ranges(catalog))

    def read(
        self,
        messages: Sequence[Message],
        mentions: Sequence[list[Mention]],
        meanings: Mapping[str, str] | None = None,
    ) -> list[Wish]:
        """The oldest first. `meanings` gives the values that some of `qualities` stand for."""
        return deque(self.history(messages, mentions, meanings), maxlen=1).pop()

    def history(
        self,
        messages: Sequence[Message],
        mentions: Sequence[list[Mention]],
        meanings: Mapping[str, str] | None = None,
    ) -> Iterator[list[Wish]]:
        """The wishes that stand before each message, and after the last."""
        wishes: list[Wish] = []
        offer: str | None = None
        for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
            yield wishes
            if message.role != "user":
                kept = None if "?" in message.content else offer
                offer = next((mention.key for mention in found if mention.kind == "item"), kept)
                continue
            said = self._said(message, found, offer, meanings or {})
            if n and messages[n - 1].role == "assistant":
                said = self._answered(messages[n - 1].content, mentions[n - 1], message) + said
            said = [replace(s, wish=replace(s.wish, message=n)) for s in said[-MOST_WISHES:]]
            text = plain(message.content)
            lifted = self._lifted(text)
            wishes = [w for w in wishes if not (w.wanted and lifted.intersection(w.attributes))]
            wishes = updated(wishes, said, text)[-MOST_WISHES:]
        yield wishes

    def _said(
        self, message: Message, found: list[Mention], offer: str | None, meanings: Mapping[str, str]
    ) -> list[Statement]:
        text = message.content
        said = list(self._statements(text, found, meanings))
        if offer and said and not requests(text):
            terse = len(text.split()) <= TERSE_WORDS
            said = [s for s in said if not self._in_passing(s, terse)]
        if said and asks_about_an_item(merge_turns([message], [found])[0]):
            said = [s for s in said if s.attitude or not s.wish.wanted]
        year = self._catalog[offer].year if offer else None
        if year and not any(s.wish.bounds for s in said) and (bounds := beyond(year, plain(text))):
            said.append(Statement(self._statements.wish(bounds, "asked"), "asked"))
        return said

    def _in_passing(self, statement: Statement, terse: bool) -> bool:
        """Whether it only comments on an offer, as "Oh, I love that author" does."""
        if statement.attitude == "liked":
            values = statement.wish.values
            return bool(values) and not self.values.is_category(values[0])
        return statement.attitude is None and not terse

    def _answered(self, asked: str, found: list[Mention], answer: Message) -> list[Statement]:
        """What a "yes" or "no" says of the one value in "Do you like westerns?"."""
        agreed = yes_or_no(answer.content, asked)
        if agreed is None or [mention.kind for mention in found] != ["value"]:
            return []
        if (start := found[0].start) is None or "?" not in re.split("[.!]", asked[start:])[0]:
            return []
        # "Anything other than westerns?" turns the answer round, so it is left alone.
        if any(not s.wish.wanted for s in self._statements(asked, found, {})):
            return []
        attitude: Attitude = "liked" if agreed else "disliked"
        return [Statement(self._statements.wish(found[0].key, attitude), attitude)]

    def _lifted(self, text: str) -> set[str]:
        """The attributes that the user leaves free, as in "any genre will do"."""
        words = {found[1] or found[2] for found in _ANY.finditer(text)}
        named = (attribute_spans(word, self._catalog.attributes) for word in words)
        lifted = {name for spans in named for _, _, names in spans for name in names}
        return lifted | {YEAR} if words & _TIME else lifted
