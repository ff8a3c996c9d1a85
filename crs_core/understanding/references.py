"""The person whom "more of his", "by the same writer" or "the star of A" means. English only."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from crs_core.data.records import Catalog, Message
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.judgements import A_CHANCE, NOT_IN
from crs_core.understanding.linker import Mention
from crs_core.understanding.values import Values
from crs_core.understanding.wordings import Wordings
from crs_core.understanding.words import phrase

# In messages. A name further back is no longer what is spoken of.
REACH = 3
# In characters, back from a title.
LONGEST_LEAD = 60

# The next two patterns each need one of these words, which are far quicker to look for.
_PRONOUNS, _OPENS_SAME = {"he", "she", "him", "her", "his", "hers"}, {"same", "by", "from", "with"}
_PRONOUN = re.compile(
    r"\b(?:(?:by|from|but|except|other than|besides|without|starring|featuring|not|no more|"
    r"(?:thing|else|more|ones?|another|others?)(?: \w+)? with|"
    r"(?:more|enough|sick|tired) of|stand|hate|(?:n['’]?t|not) like)"
    r" (him|her(?! (?!in|please|pls|though|then|at)\w))|"
    r"(?:(?:more|ones?|some|any|(?:an)?others?|none|something|anything) of|try|"
    r"(?:how|what) about|(?:n['’]?t|not) like) "
    rf"(his|hers?)|give (him|her)(?= {A_CHANCE})|"
    rf"(s?he)(?={NOT_IN})|"
    r"(?:else|other \w+|what|\w+thing) (?:(?:has|did|is|does|was|that) )?(s?he))\b",
    re.IGNORECASE,
)
_SAME = re.compile(
    r"\b(?:(?P<maker>by|from)|with) (?P<who>(?:the same|that same|that|this|its) (?P<role>\w+))|"
    r"\b(?P<bare>same (?P<its_role>\w+))",
    re.IGNORECASE,
)
# A title follows: "from the director of", "by whoever wrote".
_OF_A_TITLE = re.compile(
    r"\b(?:(?P<maker>by|from)|with|starring|else (?:has|did)) (?P<who>the|whoever)(?: same)? "
    r"(?P<role>\w+ (?:of|behind|from|as)|(?:\w+ (?:who|that) )?(?P<verb>\w+)(?: in)?) \W?$",
    re.IGNORECASE,
)
_ANOTHER = re.compile(
    r"\b(?:who else (?!is|was|has|does)\w+s(?! in\b)|"
    r"by (?:(?:some|any)\w+ else|(?:a different|another) \w+[oe]r))\b",
    re.IGNORECASE,
)
# The pronoun may then be this person, unless it is said to have no part in the item.
_SOMEONE = re.compile(r"\b(?:my|our) \w", re.IGNORECASE)
_ABSENT = re.compile(rf"without|\b(?:\w+ )?s?he{NOT_IN}", re.IGNORECASE)


class References:
    def __init__(self, catalog: Catalog, values: Values, wordings: Wordings) -> None:
        self._catalog, self._values, self._wordings = catalog, values, wordings
        nameless = {*values.categories, *catalog.flags}
        self._roles = tuple(name for name in catalog.attributes if name not in nameless)

    def __call__(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]], n: int
    ) -> list[Mention]:
        """Those of message `n`, as mentions of the values that they stand for."""
        text, first = messages[n].content, max(n - REACH, 0)
        found, recent = list(self._behind_titles(text, mentions[n])), slice(first, n + 1)
        words = phrase(text).split()
        pronoun = None if _PRONOUNS.isdisjoint(words) else _PRONOUN.search(text)
        same = None if _OPENS_SAME.isdisjoint(words) else _SAME.search(text)
        if not (pronoun or same):
            return found
        person = self._last_person(messages[recent], mentions[recent])
        if (
            pronoun
            and person
            and (
                _ABSENT.match(text, pronoun.start())
                or not _SOMEONE.search(text, 0, pronoun.start())
            )
        ):
            found.append(Mention("value", person, *pronoun.span(pronoun.lastindex or 0)))
        items = [m.key for named in mentions[recent] for m in named if m.kind == "item"]
        if same and items and not any(m.start == same.start("who") for m in found):
            role, maker = same["role"] or same["its_role"], same["maker"]
            if people := self._in_role(role, maker, items[-1]):
                meant = person if person and person in people else people[0]
                found.append(Mention("value", meant, *same.span("who" if same["who"] else "bare")))
        return found

    def passed_over(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]], n: int
    ) -> str | None:
        """The person whom message `n` wants a change from: "who else writes them?"."""
        if not _ANOTHER.search(messages[n].content):
            return None
        recent = slice(max(n - REACH, 0), n + 1)
        return self._last_person(messages[recent], mentions[recent])

    def _behind_titles(self, text: str, found: list[Mention]) -> Iterator[Mention]:
        """ "The star of A and B" has that role in most of them, or else has most items."""
        titles = [(m.start, m.key) for m in found if m.kind == "item" and m.start is not None]
        for n, (start, item) in enumerate(titles):
            if lead := _OF_A_TITLE.search(text, max(start - LONGEST_LEAD, 0), start):
                role, maker = lead["verb"] or lead["role"].split()[0], lead["maker"]
                if people := self._in_role(role, maker, item):
                    others = (self._in_role(role, maker, key) for _, key in titles[n + 1 : n + 3])
                    shared = Counter(person for held in others for person in held)
                    meant = max(people, key=lambda p: (shared[p], self._values.count(p)))
                    yield Mention("value", meant, *lead.span("who"))

    def _last_person(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]]
    ) -> str | None:
        """Of the latest message that names any, if it names only one."""
        for message, found in zip(reversed(messages), reversed(mentions), strict=True):
            named = {m.key for m in found if m.kind == "value"}
            loose = {value for _, _, value in self._wordings.find(message.content)}
            if people := self._people(named) or self._people(loose):
                return people[0] if len(people) == 1 else None
        return None

    def _people(self, values: set[str]) -> list[str]:
        return [value for value in values if not self._values.is_category(value)]

    def _in_role(self, role: str, maker: str | None, item: str) -> list[str]:
        """After "by the same", a word that is no attribute's means the item's first people."""
        held = self._catalog[item].attributes
        named = attribute_spans(role, self._roles)
        vague = maker and (maker.lower() == "by" or role.lower().endswith(("or", "er")))
        roles = named[0][2] if named else self._roles if vague else ()
        people = next((held[role] for role in roles if held[role]), ())
        return [person.casefold() for person in people if named or " " in person]
