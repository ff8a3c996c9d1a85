"""What the user wants and refuses, by attribute, as a conversation goes on. English only."""

import re
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from crs_core.data.facts import YEAR
from crs_core.data.records import Catalog, Message
from crs_core.garbage import collector_paused
from crs_core.understanding.answers import Answers
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.bounds import Bounds
from crs_core.understanding.clauses import plain
from crs_core.understanding.descriptions import Meaning
from crs_core.understanding.intents import asks_about_an_item, requests
from crs_core.understanding.linker import Mention
from crs_core.understanding.periods import beyond
from crs_core.understanding.ranges import Ranges
from crs_core.understanding.references import References
from crs_core.understanding.statements import Statements
from crs_core.understanding.subjects import Subject, Subjects
from crs_core.understanding.turns import merge_turns
from crs_core.understanding.values import Values
from crs_core.understanding.wishes import Statement, Wish, updated
from crs_core.understanding.wordings import Wordings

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
    r"off limits|deal ?breakers?|(?:dont|not) (?:you )?(?:like|want|enjoy|into)|cant stand|"
    r"rather not)\b(?:(?!what|which|how)[^.!?,;]){0,30}\?"
)
_WHAT_ELSE = re.compile(r"\b(?:(?:anything|what) else|any (?:others?|more)|that (?:all|it))\?")
_WHAT_KIND = re.compile(
    r"\b(?:particular|specific|narrow|(?:what|which|any) (?:kind|sort|type))\b[^.!?]{0,40}\?"
)
_OF_AN_ITEM = re.compile(
    r"\b(?:is|was|are|were|its|thats|s?hes?|they\w{0,2}|him|her|had|has|did|than|in (?:it|that)|"
    r"thanks?|(?:for|of|about|like|love|liked|loved) (?:it|that|this))\b"
)
# After a refusal, these go on with it.
_LIKEWISE = re.compile(
    r"^(?:oh,? )?(?:n?or|same (?:goes )?(?:for|with)|ditto)\b| either\W{0,3}$|"
    r"^(?:oh,? )?(?:and )?(?:\S+ ){1,2}(?:too|as well)\W{0,3}$"
)
# Without one of these, "funny!" after an offer is a reaction.
_A_THING = re.compile(r"\b(?:an?|some|any|more|ones|instead|actually|maybe|(?:can|could) it)\b")
# The user mends a wish, in words that would otherwise be about the offer: "oops, it's the 90s".
_MENDS = re.compile(
    r"\b(?:mis(?:read|typed|spoke|remembered)|my (?:mistake|bad)|typo|correction|w?h?oops|"
    r"i (?:was|got (?:it|that|the \w+)|had (?:it|that|the \w+)) wrong|mixed (?:\w+ )?up|"
    r"(?:wait|sorry|actually)(?:,? no)?,? its (?:the|supposed|meant)|"
    r"(?:wait,? no|no,? wait),? its)\b"
)
_PLEASED = re.compile(r", (?:nice|cool|great|awesome)\W*$")
_TIME = frozenset({"year", "era", "decade", "period", "age", "date"})


class WishReader:
    @collector_paused()
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self.values = catalog, Values(catalog)
        wordings, ranges = Wordings(catalog, self.values), Ranges(catalog)
        self._subjects, self._statements = Subjects(wordings, ranges), Statements(self.values)
        self._answers, self._flags = Answers(self._subjects, self._statements), ranges.flags
        self._references = References(catalog, self.values, wordings)
        self._measures = ranges.measures

    def unread(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]]
    ) -> Iterator[str]:
        """The user's `descriptions` that need a meaning, once each and the latest first."""
        seen = set[str]()
        for message, found in zip(reversed(messages), reversed(mentions), strict=True):
            said = self._subjects.unread(message.content, found) if message.role == "user" else []
            for words in reversed(said):
                if words not in seen:
                    seen.add(words)
                    yield words

    def read(
        self,
        messages: Sequence[Message],
        mentions: Sequence[list[Mention]],
        meanings: Mapping[str, Meaning] | None = None,
    ) -> list[Wish]:
        """The oldest first. `meanings` are those of some of the `unread` words."""
        wishes = deque(self.history(messages, mentions, meanings), maxlen=1).pop()
        return list(map(self._flags.spelt, wishes))

    def history(
        self,
        messages: Sequence[Message],
        mentions: Sequence[list[Mention]],
        meanings: Mapping[str, Meaning] | None = None,
    ) -> Iterator[list[Wish]]:
        """The wishes that stand before each message, and after the last."""
        wishes: list[Wish] = []
        offer: str | None = None
        refusing = avoiding = False
        for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
            yield wishes
            if message.role != "user":
                kept = None if "?" in message.content else offer
                offer = next((mention.key for mention in found if mention.kind == "item"), kept)
                continue
            found = [*found, *self._references(messages, mentions, n)]
            text = plain(message.content)
            said = self._said(message, text, found, offer, meanings or {}, wishes)
            if person := self._references.passed_over(messages, mentions, n):
                said.append(Statement(self._statements.wish(person, "disliked"), "disliked"))
            asked = messages[n - 1].content if n and messages[n - 1].role == "assistant" else ""
            question = plain(asked) if "?" in asked else ""
            further = avoiding and not offer and _WHAT_ELSE.search(question)
            avoiding = bool(further or _WHAT_TO_AVOID.search(question))
            if avoiding or (refusing and _LIKEWISE.search(text)):
                said = list(map(self._refused, said))
            elif asked:
                said = self._answers(asked, mentions[n - 1], message.content, said) + said
            refusing = bool(said) and not said[-1].wish.wanted
            if wishes and (lifted := self._lifted(text)):
                wishes = [w for w in wishes if not (w.wanted and lifted.intersection(w.attributes))]
            if said:
                said = [replace(s, wish=replace(s.wish, message=n)) for s in said[-MOST_WISHES:]]
                narrows = not offer and bool(_WHAT_KIND.search(question))
                wishes = updated(wishes, said, text, narrows)[-MOST_WISHES:]
        yield wishes

    def _said(
        self,
        message: Message,
        text: str,
        found: list[Mention],
        offer: str | None,
        meanings: Mapping[str, Meaning],
        wishes: list[Wish],
    ) -> list[Statement]:
        """`text` is the message's, made `plain`."""
        written = message.content
        subjects = self._subjects(written, found, meanings)
        said = self._statements(written, subjects)
        titled = any(mention.kind == "item" for mention in found)
        if subjects and not (titled or "?" in text) and _MENDS.search(text):
            said = self._mended(subjects, said, wishes)
        if offer and said and not requests(written):
            said = [s for s in said if s.attitude or not s.guess or _A_THING.search(text)]
            terse, pleased = len(written.split()) <= TERSE_WORDS, _PLEASED.search(text)
            said = [
                s
                for s in said
                if not self._in_passing(
                    s, not pleased and (terse or (not titled and _stands_out(s, written)))
                )
            ]
        if said and asks_about_an_item(merge_turns([message], [found])[0]):
            said = [s for s in said if s.attitude or not s.wish.wanted]
        if offer and not any(s.wish.bounds for s in said):
            item = self._catalog[offer]
            dated = beyond(item.year, text) if item.year else None
            if bounds := dated or self._measures.beyond(item, text):
                said.append(Statement(self._statements.wish(bounds, "asked"), "asked"))
        return said

    def _mended(
        self, subjects: list[Subject], said: list[Statement], wishes: list[Wish]
    ) -> list[Statement]:
        """The last range, or rival to a wished name, that isn't refused is what was meant."""
        refused = {s.start for s in said if s.attitude == "disliked"}
        named = [
            Statement(self._statements.wish(subject, "asked"), "asked", start)
            for start, _, subject, guess in subjects
            if subject and not guess and start not in refused
            if isinstance(subject, Bounds) or not self.values.is_category(subject)
        ]
        meant = [s for s in named if s.wish.bounds or any(map(s.wish.rivals, wishes))]
        return said if any(s.attitude == "asked" for s in said) else said + meant[-1:]

    def _in_passing(self, statement: Statement, terse: bool) -> bool:
        """Whether it only comments on an offer, as "Oh, I love that author" does."""
        if statement.attitude == "liked":
            values, bounds = statement.wish.values, statement.wish.bounds
            return bounds.open if bounds else not self.values.is_category(values[0])
        return statement.attitude is None and not terse

    def _refused(self, statement: Statement) -> Statement:
        """What is simply named, in answer to "Anything to avoid?"."""
        if statement.attitude:
            return statement
        subject = statement.wish.bounds or statement.wish.values[0]
        wish = self._statements.wish(subject, "disliked")
        return replace(statement, wish=wish, attitude="disliked", joint=False)

    def _lifted(self, text: str) -> set[str]:
        """The attributes that the user leaves free, as in "any genre will do"."""
        words = {found[1] or found[2] for found in _ANY.finditer(text)}
        named = (attribute_spans(word, self._catalog.attributes) for word in words)
        lifted = {name for spans in named for _, _, names in spans for name in names}
        return lifted | {YEAR} if words & _TIME else lifted


def _stands_out(statement: Statement, text: str) -> bool:
    """Whether it is in the last sentence, which speaks of no item: "Seen those. Same but 90s"."""
    last = re.split(r"[.!] ", text)[-1]
    return statement.start >= len(text) - len(last) and not _OF_AN_ITEM.search(plain(last))
