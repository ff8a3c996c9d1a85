"""What the user wants and refuses, by attribute, as it stands after the last turn. English only."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from crs_core.data.facts import YEAR
from crs_core.data.records import Catalog, Message
from crs_core.understanding.attitudes import Context, Slot, plain, read_attitudes
from crs_core.understanding.attributes import attribute_spans
from crs_core.understanding.cues import Attitude
from crs_core.understanding.intents import asks_about_an_item, requests, yes_or_no
from crs_core.understanding.linker import Mention
from crs_core.understanding.ranges import Bounds, Ranges
from crs_core.understanding.turns import merge_turns
from crs_core.understanding.values import Values

# The oldest go first. This bounds the work for a conversation that lists a whole catalogue.
MOST_WISHES = 50
# A message as short as "hmm, maybe a western then" is a wish without saying so.
TERSE_WORDS = 8

_ALSO = re.compile(r"\b(?:also|as well|too(?! \w))\b")
_CORRECTION = re.compile(r"\b(?:actually|no wait|scratch that|second thoughts?|i mean)\b")
_ANY = re.compile(
    r"\b(?:(?:any|whatever|forget(?: about)? the|dont (?:care about|mind) the) (\w+)"
    r"(?= is| will| works| would| now|[.,!]|$)|(\w+) (?:doesnt|does not) matter)"
)
_TIME = frozenset({"year", "era", "decade", "period", "age", "date"})
# "With my family" and "I'm a history teacher" are about the user.
_OF_THE_USER = re.compile(r"\b(?:my|our|his|her|your|their|the whole|with the) $")
# "No comedies with him" refuses less than all comedies.
_QUALIFIED = re.compile(r" (?:\w+ )?(?:(?:with|by|from|starring) |that (?:are|is|have)|in §)")
# The value tells which item is meant, or praises a part in it: "§ by ¤", "the ¤ §", "¤ was great".
_AFTER_A_TITLE = re.compile(r"(?<!like )§ (?:with|by|starring|because of) $")
_DESCRIBES = re.compile(r"s? (?:§|(?:\w+ )?is §|in (?:§|that|this)(?!\w)|is in (?:§|it)|was )")
_QUALITY = re.compile(
    r"\b(?:(?:some|any|no)thing|not? (?:too|very)|no) "
    r"(?:(?:too|very|really|more|a bit|a little|super|that['’]?s|that is) )?([a-z]{4,20})\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Wish:
    """For, or against, any of the case-folded `values` under `attributes`, or else `bounds`."""

    attributes: tuple[str, ...]
    wanted: bool
    values: tuple[str, ...] = ()
    bounds: Bounds | None = None
    message: int = 0
    """The one that last stated it."""

    def overlaps(self, other: "Wish") -> bool:
        if self.bounds and other.bounds:
            mine, theirs = self.bounds, other.bounds
            meet = max(mine.low, theirs.low) <= min(mine.high, theirs.high)
            return meet and self.attributes == other.attributes
        return not set(self.values).isdisjoint(other.values)

    def rivals(self, other: "Wish") -> bool:
        """Whether both are wanted of one attribute."""
        return (
            self.wanted and other.wanted and not set(self.attributes).isdisjoint(other.attributes)
        )


@dataclass(frozen=True, slots=True)
class _Statement:
    wish: Wish
    attitude: Attitude | None
    start: int
    compound: bool
    """It follows another with no word between, as "drama" does in "crime drama"."""


class WishReader:
    def __init__(self, catalog: Catalog) -> None:
        self.values, self._ranges = Values(catalog), Ranges(catalog)
        self._attributes = catalog.attributes

    def read(
        self,
        messages: Sequence[Message],
        mentions: Sequence[list[Mention]],
        meanings: Mapping[str, str] | None = None,
    ) -> list[Wish]:
        """The oldest first. `meanings` gives the values that some of `qualities` stand for."""
        wishes: list[Wish] = []
        offered = False
        for n, (message, found) in enumerate(zip(messages, mentions, strict=True)):
            if message.role != "user":
                offered = any(mention.kind == "item" for mention in found) or (
                    offered and "?" not in message.content
                )
                continue
            said = list(self._statements(message.content, found, meanings or {}))
            if offered and said and not requests(message.content):
                terse = len(message.content.split()) <= TERSE_WORDS
                said = [s for s in said if not self._in_passing(s, terse)]
            if said and asks_about_an_item(merge_turns([message], [found])[0]):
                said = [s for s in said if s.attitude or not s.wish.wanted]
            if n and messages[n - 1].role == "assistant":
                said = self._answered(messages[n - 1].content, mentions[n - 1], message) + said
            said = [replace(s, wish=replace(s.wish, message=n)) for s in said[-MOST_WISHES:]]
            text = plain(message.content)
            lifted = self._lifted(text)
            wishes = [w for w in wishes if not (w.wanted and lifted.intersection(w.attributes))]
            wishes = self._updated(wishes, said, text)[-MOST_WISHES:]
        return wishes

    def _in_passing(self, statement: _Statement, terse: bool) -> bool:
        """Whether it only comments on an offer, as "Oh, I love that author" does."""
        if statement.attitude == "liked":
            values = statement.wish.values
            return bool(values) and not self.values.is_category(values[0])
        return statement.attitude is None and not terse

    def _updated(self, wishes: list[Wish], said: list[_Statement], text: str) -> list[Wish]:
        wanted: list[_Statement] = []
        for statement in said:
            wish = statement.wish
            if statement.attitude == "indifferent" or not wish.wanted:
                wishes = [rest for old in wishes if (rest := _without(old, wish))]
                wanted = [s for s in wanted if not _withdraws(wish, s.wish)]
                wishes += [] if wish.wanted else [wish]
            else:
                wishes = [old for old in wishes if old.wanted or not _withdraws(wish, old)]
                wanted.append(statement)
        fresh = self._combined(_foremost(wanted, text))
        for wish in fresh:
            rivals = [old for old in wishes if old.rivals(wish) and old.message < wish.message]
            wishes = [old for old in wishes if old not in rivals]
            if rivals and wish.bounds and rivals[-1].bounds:
                wish = replace(wish, bounds=wish.bounds.narrowed(rivals[-1].bounds) or wish.bounds)
            elif rivals and _ALSO.search(text):
                wish = _either(rivals[-1], wish)
            wishes.append(wish)
        return [wish for wish in wishes if not (wish.bounds and wish.bounds.endless)]

    def _combined(self, wanted: list[_Statement]) -> list[Wish]:
        """One message's rivals are alternatives, but for compounds and people: both are wanted."""
        wishes: list[Wish] = []
        for statement in wanted:
            wish = statement.wish
            n = next((n for n, old in enumerate(wishes) if old.rivals(wish)), None)
            both = wish.values and (
                statement.compound or not self.values.is_category(wish.values[0])
            )
            if n is None or (both and not wish.overlaps(wishes[n])):
                wishes.append(wish)
            else:
                wishes[n] = _either(wishes[n], wish)
        return wishes

    def _statements(
        self, text: str, found: list[Mention], meanings: Mapping[str, str]
    ) -> Iterator[_Statement]:
        slots, subjects = self._slots(text, found, meanings)
        if not any(subjects):
            return
        contexts = read_attitudes(text, slots).slots
        if requests(text):
            # "I've never tried a western. Where do I start?"
            contexts = [replace(c, attitude=None) if _untried(c) else c for c in contexts]
        for _, run in groupby(range(len(slots)), lambda n: contexts[n].run):
            end = None
            for n in run:
                slot, context, subject = slots[n], contexts[n], subjects[n]
                compound = end is not None and text[end : slot.start] in (" ", "-")
                end = slot.end
                if subject and _is_a_wish(context, compound):
                    wish = self._wish(subject, context)
                    yield _Statement(wish, context.attitude, slot.start, compound)

    def _slots(
        self, text: str, found: list[Mention], meanings: Mapping[str, str]
    ) -> tuple[list[Slot], list[str | Bounds | None]]:
        """Where the text names something, and the value or range. None stands for an item."""
        placed = [(m.start, m.end, m) for m in found if m.start is not None and m.end is not None]
        titles = [(start, end, None) for start, end, m in placed if m.kind == "item"]
        ends = {end for _, end, _ in titles}
        candidates: list[tuple[int, int, str | Bounds | None]] = [
            *titles,
            *(r for r in self._ranges.find(text) if not _dates_a_title(text, r[0], ends)),
            *((start, end, m.key) for start, end, m in placed if m.kind == "value"),
            *self.values.find(text),
            *((*span, meanings[word]) for span, word in qualities(text) if word in meanings),
        ]
        taken, kept = bytearray(len(text)), []
        for start, end, subject in candidates:
            if taken.find(1, start, end) < 0:
                taken[start:end] = b"\1" * (end - start)
                kept.append((Slot(start, end, subject is None), subject))
        kept.sort(key=lambda pair: pair[0])
        return [slot for slot, _ in kept], [subject for _, subject in kept]

    def _wish(self, subject: str | Bounds, context: Context) -> Wish:
        wanted = context.attitude != "disliked"
        if isinstance(subject, Bounds):
            # As a wish for the rest, "nothing before 2000" is not met by an item with no year.
            if not wanted and subject.open:
                subject, wanted = subject.opposite(), True
            return Wish((subject.attribute,), wanted, bounds=subject)
        held = self.values.attributes(subject)
        roles = attribute_spans(" ".join(context.before.split()[-3:]), held)
        roles = roles or attribute_spans(" ".join(context.after.split()[:3]), held)
        unsaid = self.values.usual(subject) if wanted else held
        return Wish(roles[-1][2] if roles else unsaid, wanted, self.values.family(subject))

    def _answered(self, asked: str, found: list[Mention], answer: Message) -> list[_Statement]:
        """What a "yes" or "no" says of the one value in "Do you like westerns?"."""
        agreed = yes_or_no(answer.content, asked)
        if agreed is None or [mention.kind for mention in found] != ["value"]:
            return []
        if (start := found[0].start) is None or "?" not in re.split("[.!]", asked[start:])[0]:
            return []
        # "Anything other than westerns?" turns the answer round, so it is left alone.
        if any(not s.wish.wanted for s in self._statements(asked, found, {})):
            return []
        context = Context("liked" if agreed else "disliked", "", "", 0)
        return [_Statement(self._wish(found[0].key, context), context.attitude, 0, False)]

    def _lifted(self, text: str) -> set[str]:
        """The attributes that the user leaves free, as in "any genre will do"."""
        words = {found[1] or found[2] for found in _ANY.finditer(text)}
        named = (attribute_spans(word, self._attributes) for word in words)
        lifted = {name for spans in named for _, _, names in spans for name in names}
        return lifted | {YEAR} if words & _TIME else lifted


def qualities(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """The words that may describe what is wanted, as in "nothing scary", with their spans."""
    return ((found.span(1), found[1].lower()) for found in _QUALITY.finditer(text))


def refused_values(wishes: Sequence[Wish]) -> list[str]:
    return [value for wish in wishes if not wish.wanted for value in wish.values]


def _dates_a_title(text: str, start: int, title_ends: set[int]) -> bool:
    gaps = (" ", " (", ", ", " from ", " in ", " from the ")
    return any(start - len(gap) in title_ends and text.endswith(gap, 0, start) for gap in gaps)


def _untried(context: Context) -> bool:
    return context.attitude == "neutral" and "never " in context.before


def _is_a_wish(context: Context, compound: bool) -> bool:
    if context.attitude == "neutral" or _OF_THE_USER.search(context.before):
        return False
    if context.attitude == "disliked":
        # "No romantic comedies" leaves other comedies.
        return not (compound or _QUALIFIED.match(context.after))
    return not (_AFTER_A_TITLE.search(context.before) or _DESCRIBES.match(context.after))


def _foremost(wanted: list[_Statement], text: str) -> list[_Statement]:
    """Without those that give way to a rival: to one asked for outright, or to a correction."""
    corrections = [found.start() for found in _CORRECTION.finditer(text)]

    def rank(statement: _Statement) -> tuple[bool, bool]:
        corrected = bool(corrections) and statement.start > corrections[-1]
        return corrected, statement.attitude == "asked"

    return [
        s for s in wanted if not any(rank(o) > rank(s) and o.wish.rivals(s.wish) for o in wanted)
    ]


def _withdraws(new: Wish, old: Wish) -> bool:
    """Whether they are about the same thing. "No urban fantasy" leaves a wish for fantasy."""
    if new.bounds and old.bounds:
        inside = new.bounds.widened(old.bounds) == (old.bounds if new.wanted else new.bounds)
        return inside and new.attributes == old.attributes
    return bool(old.values) and old.values[0] in new.values


def _without(old: Wish, new: Wish) -> Wish | None:
    """What is left of an earlier wish once `new` is refused, or said not to matter."""
    if old.bounds or not old.overlaps(new):
        return None if _withdraws(replace(new, wanted=False), old) else old
    rest = tuple(value for value in old.values if value not in new.values)
    return replace(old, values=rest) if rest else None


def _either(old: Wish, new: Wish) -> Wish:
    if old.bounds and new.bounds:
        return replace(
            new, bounds=old.bounds.narrowed(new.bounds) or old.bounds.widened(new.bounds)
        )
    shared = tuple(name for name in old.attributes if name in new.attributes)
    return replace(new, attributes=shared, values=tuple(dict.fromkeys(old.values + new.values)))
