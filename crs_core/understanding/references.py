"""The person whom "more of his" or "by the same writer" means. English only."""

import re
from collections.abc import Sequence

from crs_core.data.records import Catalog, Message
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.linker import Mention
from crs_core.understanding.values import Values
from crs_core.understanding.wordings import Wordings

# In messages. A name further back is no longer what is spoken of.
REACH = 3

_PRONOUN = re.compile(
    r"\b(?:(?:by|from|but|except|other than|besides|without|starring|featuring|not|no more|"
    r"(?:thing|else|more|ones?|another|others?)(?: \w+)? with|"
    r"(?:more|enough|sick|tired) of|stand|hate|(?:n['’]?t|not) like)"
    r" (him|her(?! (?!in|please|pls|though|then|at)\w))|"
    r"(?:(?:more|ones?|some|any|(?:an)?others?|none|something|anything) of|try|"
    r"(?:how|what) about|(?:n['’]?t|not) like) "
    r"(his|hers?)|(?:else|other \w+|what|\w+thing) (?:(?:has|did|is|does|was|that) )?(s?he))\b",
    re.IGNORECASE,
)
_SAME = re.compile(
    r"\b(?:(?P<maker>by|from)|with) (?P<who>(?:the same|that same|that|this|its) (?P<role>\w+))|"
    r"\b(?P<bare>same (?P<its_role>\w+))",
    re.IGNORECASE,
)
# The pronoun may then be this person.
_SOMEONE = re.compile(r"\b(?:my|our) \w", re.IGNORECASE)


class References:
    def __init__(self, catalog: Catalog, values: Values, wordings: Wordings) -> None:
        self._catalog, self._values, self._wordings = catalog, values, wordings
        self._roles = tuple(name for name in catalog.attributes if name not in values.categories)

    def __call__(
        self, messages: Sequence[Message], mentions: Sequence[list[Mention]], n: int
    ) -> list[Mention]:
        """Those of message `n`, as mentions of the values that they stand for."""
        text, first = messages[n].content, max(n - REACH, 0)
        pronoun, same = _PRONOUN.search(text), _SAME.search(text)
        if not (pronoun or same):
            return []
        found, recent = [], slice(first, n + 1)
        person = self._last_person(messages[recent], mentions[recent])
        if pronoun and person and not _SOMEONE.search(text, 0, pronoun.start()):
            found.append(Mention("value", person, *pronoun.span(pronoun.lastindex or 0)))
        items = [m.key for named in mentions[recent] for m in named if m.kind == "item"]
        if same and items and (people := self._in_role(same, items[-1])):
            meant = person if person and person in people else people[0]
            found.append(Mention("value", meant, *same.span("who" if same["who"] else "bare")))
        return found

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

    def _in_role(self, same: re.Match[str], item: str) -> list[str]:
        """After "by the same", a word that is no attribute's means the item's first people."""
        held = self._catalog[item].attributes
        named = attribute_spans(same["role"] or same["its_role"], self._roles)
        maker = (same["maker"] or "").lower()
        vague = maker == "by" or (maker and same[0].lower().endswith(("or", "er")))
        roles = named[0][2] if named else self._roles if vague else ()
        people = next((held[role] for role in roles if held[role]), ())
        return [person.casefold() for person in people if named or " " in person]
