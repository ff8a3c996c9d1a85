"""Which item each of a sentence's claims is said of, and in which role. English only."""

import re
from dataclasses import dataclass
from typing import Literal

from crs_core.data.facts import YEAR
from crs_core.data.records import Item
from crs_core.grounding.claims import CLAIM, ITEM, Claim, Naming, Parse

# These read masked text, where \x01 is an item, \x02 a claim and \x03 an attribute's name.
_PRONOUN = re.compile(r"\b(?:it|its|this|that one)\b")
_USER = re.compile(
    r"\byou(?:['’](?:re|ve)| (?:really |also |do |did |just )?(?:liked?|loved?|enjoy(?:ed)?|"
    r"want(?:ed)?|prefer|need|hated?|dislike|mentioned|said|asked|are|were|have|seem|don|didn))\b"
    r"|\b(?:do|did|are|have|would) you\b|^(?:as|for) (?:a fan|fans) of\b"
    r"|\byour (?=(?:\x02+ )?(?:budget|limit|love|liking|taste|interest|request)\b)"
    r"|^(?:hi|hello|hey|thanks|thank you|bye),? (?=\x02+[,.!])"
)
_USER_END = re.compile(
    r"[;:.!?–—]| - |,(?! ?\x02+(?:,| and| or))"
    r"|\b(?:so|then|because|but|try|i|it|its|this|that|which|here|you)\b"
)
# An "and" that joins clauses, and not the members of a list.
_TURN = re.compile(r";|\b(?:but|while|whereas|though)\b|\band\b(?! [\x01\x02]| \x03+ by)")
_LIKE = re.compile(
    r"(?:(?<!might )(?<!may )(?<!will )(?<!ll )(?<!d )(?<!you )(?<!also )(?<!really )(?<!i )"
    r"(?<!not )(?<!n.t )(?<!probably )(?<!to )(?<!nothing )\blike|\bas (?:with|in|does|is|did)"
    r"|\bsame\b.* as|\bshares?\b.* with|\bsimilar to|\bso (?:is|does|was)) $"
)
_UNLIKE = re.compile(r"\b(?:unlike|than|instead of|(?:not|n.t|nothing) like) $")
_RELATIVE = re.compile(r",? \(?(?:which|whose)\b")
_WHO = re.compile(r",? who\b[^,;]*")
_AND = re.compile(r",? (?:and|or|&) |, ")
_NEGATION = re.compile(r"(?:\bnot|n['’]t|\bno) (?:(?:an?|any|really|have|by|\x03+) )*$")

_DATED = re.compile(r"\b(?:released|came out|published|launched) in $")

_INTRODUCES = re.compile(
    r'"?(?: (?:of|for) \x01+)?(?:[ :]+(?:by|is|are|was|were|at|includes?|only|just|both))*[ :]+"?'
)
_FOLLOWS = re.compile("[- ](?:also |both |(?:is|was|are|were|as) (?:the|its|one of (?:the|its)) )?")
_GOES_ON = re.compile(r" by\b|:| \W?\x02")
# One or two words, a title or a quotation.
_OBJECT = re.compile(
    r"\bits \x03+ (?:is|are) ([^\W\d_]+(?: [^\W\d_]+)??|\x01+|\x04+)(?=[.,!]|$| and\b)"
)

Footing = Literal["main", "like", "aside", "user"]
"""Whether a named item is the topic, is likened to it, is set apart, or is the user's."""
Role = tuple[str, ...]
"""The attributes that one word may mean, as "price" may `list_price` or `sale_price`."""


@dataclass(frozen=True, slots=True)
class Statement:
    """A claim that must hold of each of `items` in each of `roles`. With no items, of the user."""

    claim: Claim
    items: tuple[Item, ...]
    roles: tuple[Role, ...] = ()
    denied: bool = False
    dated: bool = False
    """Whether the claim says when the item came out."""


class Attribution:
    """`before` is the item that was being spoken of when the sentence began."""

    def __init__(self, parse: Parse, before: Item | None, subject: Item | None) -> None:
        self._parse = parse
        self._before = before
        self._subject = subject
        # Lower case lengthens "İ", and offsets must hold.
        self._text = text = parse.masked.replace("İ", "I").lower()
        self._pronouns = list(_PRONOUN.finditer(text))
        self._user = [self._clause(found) for found in _USER.finditer(text)]
        self._footings = [(naming, self._footing(naming)) for naming in parse.namings]

    @property
    def after(self) -> Item | None:
        """The item being spoken of once the sentence ends."""
        named = [naming.item for naming in self._parse.namings]
        return self._main(len(self._text)) or self._before or (named[-1] if named else None)

    @property
    def personal(self) -> bool:
        """Whether the sentence is about the speakers, and not about an item."""
        return not (self._pronouns or self._footings) and self._text.startswith(("i ", "i'", "i’"))

    def statements(self) -> list[Statement]:
        claims = self._parse.claims
        roles = self._roles() if self._parse.attributes else [()] * len(claims)
        return [
            Statement(
                claim,
                self._items(claim),
                role,
                bool(_NEGATION.search(self._text, max(0, claim.start - 40), claim.start)),
                claim.kind == "number" and bool(_DATED.search(self._text, 0, claim.start)),
            )
            for claim, role in zip(claims, roles, strict=True)
        ]

    def predicates(self) -> list[Statement]:
        """The end of "Its colour is teal": a value, though no catalogue may have it."""
        return [
            Statement(claim, self._items(claim), (names,))
            for found in _OBJECT.finditer(self._text)
            for claim in [Claim("name", *found.span(1), self._parse.text[slice(*found.span(1))])]
            for start, _, names in self._parse.attributes
            if found.start() < start < found.end()
        ]

    def _clause(self, opening: re.Match[str]) -> range:
        end = _USER_END.search(self._text, opening.end())
        return range(opening.start(), end.start() if end else len(self._text))

    def _footing(self, naming: Naming) -> Footing:
        text, start = self._text, naming.start
        if _UNLIKE.search(text, 0, start):
            return "aside"
        for clause in self._user:
            # "Have you seen X?" turns the talk to X, and "Since you liked X," doesn't.
            if start in clause and not text.startswith(("have", "did", "do", "would"), clause[0]):
                return "user"
        if _LIKE.search(text, 0, start):
            return "like"
        if naming.item is not self._subject and self._pronouns and self._pronouns[0].end() < start:
            return "aside"
        return "main"

    def _main(self, position: int) -> Item | None:
        named = [n.item for n, f in self._footings if f == "main" and n.start < position]
        return named[-1] if named else None

    def _items(self, claim: Claim) -> tuple[Item, ...]:
        if self._user and self._about_user(claim):
            return ()
        if not self._footings:
            return (self._before,) if self._before else ()
        text = self._text
        earlier = [(n, footing) for n, footing in self._footings if n.start < claim.start]
        pronouns = [found for found in self._pronouns if found.start() < claim.start]
        items = [self._main(claim.start)]
        if earlier and not (pronouns and pronouns[-1].start() > earlier[-1][0].start):
            nearest, footing = earlier[-1]
            if footing == "main":
                items = self._listed([naming for naming, _ in earlier])
            elif _RELATIVE.match(text, nearest.end) or (
                footing == "aside" and not _TURN.search(text, nearest.end, claim.start + 1)
            ):
                return (nearest.item,)
        elif pronouns and pronouns[-1][0] == "this":
            items = [self._subject or items[0]]
        if items == [None]:
            later = (n.item for n, f in self._footings if f == "main" and n.start > claim.start)
            items = [(None if pronouns else next(later, None)) or self._before or self.after]
        who = _WHO.match(text, claim.end)
        for naming, footing in self._footings:
            if (who and claim.end < naming.start < who.end()) or (
                footing == "like" and self._compared(claim, naming)
            ):
                items.append(naming.item)
        return tuple(item for item in items if item)

    def _about_user(self, claim: Claim) -> bool:
        """Not so in "Have you seen the comedy X?", which also describes X."""
        for clause in self._user:
            if claim.start in clause:
                part = self._text[clause.start : clause.stop]
                return not self._text.startswith(" in it", claim.end) and (
                    ITEM not in part
                    or self._text.startswith((f" and {ITEM}", f" or {ITEM}"), claim.end)
                    or self._text.endswith((f"{ITEM} and ", f"{ITEM} or "), 0, claim.start)
                )
        return False

    def _compared(self, claim: Claim, naming: Naming) -> bool:
        # "A 1986 sequel, like X" doesn't say that X is of that year.
        if claim.kind == "number" and claim.start < naming.start:
            return False
        low, high = sorted((claim.start, naming.start))
        return not _TURN.search(self._text, low, high + 1)

    def _listed(self, earlier: list[Naming]) -> list[Item | None]:
        """The last of `earlier`, and those joined to it as in "X and Y are comedies"."""
        first = len(earlier) - 1
        while first and self._text[earlier[first - 1].end : earlier[first].start] == " and ":
            first -= 1
        plural = self._text.startswith((" are", " both", " were", " have"), earlier[-1].end)
        both = self._text.endswith("both ", 0, earlier[first].start)
        return [naming.item for naming in earlier[first if plural or both else -1 :]]

    def _roles(self) -> list[tuple[Role, ...]]:
        claims, text = self._parse.claims, self._text
        own = [self._role_before(claim) or self._role_after(claim) for claim in claims]
        listed = [
            n
            for n in range(1, len(claims))
            if _AND.fullmatch(text, claims[n - 1].end, claims[n].start)
            and _shape(claims[n - 1]) == _shape(claims[n])
        ]
        # "Stars A and B" passes the role forwards, and "A and B star" backwards.
        for n in listed:
            own[n] = own[n] or own[n - 1]
        for n in reversed(listed):
            own[n - 1] = own[n - 1] or own[n]
        return own

    def _role_before(self, claim: Claim) -> tuple[Role, ...]:
        spans = [span for span in self._parse.attributes if span[1] <= claim.start]
        if not spans:
            return ()
        start, end, _ = spans[-1]
        # As in "its director, A, is great".
        apposed = self._text.endswith("its ", 0, start) and self._text[end : claim.start] == ", "
        if not (apposed or _INTRODUCES.fullmatch(self._text, end, claim.start)):
            return ()
        if spans[-1][2] == (YEAR,) and claim.start - spans[-1][1] == 1:
            # "In the year 2154" is plot.
            return ()
        if len(spans) > 1 and self._text[spans[-2][1] : spans[-1][0]] == " and ":
            # In "A directs and stars B", the first verb has its own name already.
            paired = not self._text.endswith(CLAIM + " ", 0, spans[-2][0])
            if paired or self._text.startswith(" by", spans[-1][1]):
                return (spans[-2][2], spans[-1][2])
        return (spans[-1][2],)

    def _role_after(self, claim: Claim) -> tuple[Role, ...]:
        spans = [span for span in self._parse.attributes if span[0] >= claim.end]
        if not spans or not _FOLLOWS.fullmatch(self._text, claim.end, spans[0][0]):
            return ()
        paired = len(spans) > 1 and self._text[spans[0][1] : spans[1][0]] == " and "
        spans = spans[: 1 + paired]
        end = spans[-1][1]
        # "A comedy star" and "a comedy starring A" give the comedy no role.
        if (
            (claim.written.islower() and " " not in claim.written)
            or spans[0][2] == (YEAR,)
            or self._parse.text.endswith("ing", 0, end)
            or _GOES_ON.match(self._text, end)
        ):
            return ()
        return tuple(names for _, _, names in spans)


def _shape(claim: Claim) -> tuple[bool, bool]:
    return claim.kind == "number", claim.written[0].isupper()
