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
# The assistant's questions.
_WHAT_TO_AVOID = re.compile(
    r"\b(?:avoid|dislike|hate|skip|exclude|(?:rule|leave) out|(?:clear|away) (?:of|from)|"
    r"off limits|deal ?breakers?|(?:dont|not) (?:like|want|enjoy|into)|cant stand|rather not)\b"
    r"[^.!?]{0,40}\?"
)
_WHAT_KIND = re.compile(
    r"\b(?:particular|specific|narrow|(?:what|which|any) (?:kind|sort|type))\b[^.!?]{0,40}\?"
)
_ALLOWED = re.compile(r"\b(?:ok|okay|fine|alright|all right|acceptable)\b[^.!?]{0,20}\?")
# After a refusal, these go on with it.
_LIKEWISE = re.compile(r"^(?:oh,? )?(?:n?or|same (?:goes )?(?:for|with)|ditto)\b| either\W{0,3}$")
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
        refusing = False
        for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
            yield wishes
            if message.role != "user":
                kept = None if "?" in message.content else offer
                offer = next((mention.key for mention in found if mention.kind == "item"), kept)
                continue
            said = self._said(message, found, offer, meanings or {})
            text, asked = plain(message.content), ""
            if n and messages[n - 1].role == "assistant":
                asked = messages[n - 1].content
            if _WHAT_TO_AVOID.search(plain(asked)) or (refusing and _LIKEWISE.search(text)):
                said = list(map(self._refused, said))
            elif asked:
                said = self._answered(asked, mentions[n - 1], message) + said
            refusing = bool(said) and not said[-1].wish.wanted
            said = [replace(s, wish=replace(s.wish, message=n)) for s in said[-MOST_WISHES:]]
            lifted = self._lifted(text)
            wishes = [w for w in wishes if not (w.wanted and lifted.intersection(w.attributes))]
            narrows = not offer and bool(_WHAT_KIND.search(plain(asked)))
            wishes = updated(wishes, said, text, narrows)[-MOST_WISHES:]
        yield wishes

    def _said(
        self, message: Message, found: list[Mention], offer: str | None, meanings: Mapping[str, str]
    ) -> list[Statement]:
        text = message.content
        said = list(self._statements(text, found, meanings))
        if offer and said and not requests(text):
            terse = len(text.split()) <= TERSE_WORDS
            said = [s for s in said if not self._in_passing(s, terse or _ends_on(s, text))]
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

    def _refused(self, statement: Statement) -> Statement:
        """What is simply named, in answer to "Anything to avoid?"."""
        if statement.attitude:
            return statement
        subject = statement.wish.bounds or statement.wish.values[0]
        return Statement(self._statements.wish(subject, "disliked"), "disliked", statement.start)

    def _answered(self, asked: str, found: list[Mention], answer: Message) -> list[Statement]:
        """What a "yes" or "no" says of the one value in "Do you like westerns?"."""
        agreed = yes_or_no(answer.content, asked)
        named = [] if agreed is None else self._statements.subjects(asked, found)
        if len(named) != 1 or any(mention.kind == "item" for mention in found):
            return []
        ((start, subject),) = named
        if subject is None or "?" not in re.split("[.!]", asked[start:])[0]:
            return []
        # "Anything other than westerns?" turns the answer round, so it is left alone.
        if any(not s.wish.wanted for s in self._statements(asked, found, {})):
            return []
        attitude: Attitude = "liked" if agreed else "disliked"
        if agreed and _ALLOWED.search(plain(asked[start:])):
            attitude = "indifferent"
        return [Statement(self._statements.wish(subject, attitude), attitude)]

    def _lifted(self, text: str) -> set[str]:
        """The attributes that the user leaves free, as in "any genre will do"."""
        words = {found[1] or found[2] for found in _ANY.finditer(text)}
        named = (attribute_spans(word, self._catalog.attributes) for word in words)
        lifted = {name for spans in named for _, _, names in spans for name in names}
        return lifted | {YEAR} if words & _TIME else lifted


def _ends_on(statement: Statement, text: str) -> bool:
    """Whether it is a range in a short last sentence: "Seen those. Same but the 90s"."""
    last = re.split(r"[.!] ", text)[-1]
    inside = statement.start >= len(text) - len(last)
    return bool(statement.wish.bounds) and inside and len(last.split()) <= TERSE_WORDS
