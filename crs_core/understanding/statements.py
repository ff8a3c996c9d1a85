"""The wishes that one message states, whatever came before it. English only."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import NamedTuple

from crs_core.understanding.attitudes import Context, Slot, read_attitudes
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY, attribute_spans
from crs_core.understanding.bounds import Bounds
from crs_core.understanding.cues import BEFORE, Attitude
from crs_core.understanding.descriptions import Meaning, descriptions
from crs_core.understanding.inexperience import curiosity
from crs_core.understanding.intents import requests
from crs_core.understanding.linker import Mention
from crs_core.understanding.ranges import Ranges
from crs_core.understanding.tone import Surroundings, leaning
from crs_core.understanding.values import Values
from crs_core.understanding.wishes import Guess, Statement, Wish
from crs_core.understanding.wordings import Wordings
from crs_core.understanding.words import Span

# A category that is this many times rarer than the next only describes it.
RARER = 3

# "With my family" and "I'm a history teacher" are about the user.
_OF_THE_USER = re.compile(
    r"\b(?:(?<!for )(?<!read to )(?:my|our)|(?<!of )(?:his|her|their)|your|with the whole|"
    r"(?<!enough )with the|(?<!such )(?<!well )as a) $"
)
# The value says more of what is already wanted: "a comedy about war", "one for children".
_FURTHER = re.compile(
    r"(?:^|(?:¤(?: \w+)?|\b(?:ones?|it|but|\w+thing)) )"
    r"(?:about|for|involving|with|set (?:in|during)) "
    r"(?:(?:an?|the|some|my|our|more|(?:a )?\w+ of) )?$"
)
# A guess is about the item that a value names: "a funny little ¤", "a ¤, something funny".
_OF_THE_ITEM = re.compile(r"¤|\b(?:\w+thing|ones?|it|thats)\b")
_LEADS_TO_IT = re.compile(r"(?: \w+)?(?: for| about| or| and)? (?:¤|ones?\b)")
_ONE = re.compile(r" ones?\b")
# "No comedies with him" refuses less than all comedies.
_QUALIFIED = re.compile(
    r" (?:\w+ )?(?:(?:with(?! an? )|by|from|starring) |that (?:are|is|have)|in §)"
)
# The value tells which item is meant, or praises a part in it: "§ by ¤", "the ¤ §", "¤ was great".
_AFTER_A_TITLE = re.compile(r"(?<!like )§ (?:with|by|starring|because of) $")
_DESCRIBES = re.compile(
    r"s? (?:§|(?:\w+ )?is §|in (?:§|that|this)(?!\w)|is in (?:§|it)|was |"
    r"(?:\w+ed|wrote|made|did) (?:it\b|th(?:is|at)(?: one| too| right|$)))"
)
_EXCESS = re.compile(
    r"(?:^|\b(?:its|thats|is|was|(?:sound|look|seem)s|bit|little|way|far|no|nah|ugh) )too $"
)
# After these a title that is also a surname or a year is not the title.
_NO_TITLE = re.compile(
    r"\b(?:an?|any|some|by|from|with|starring|year|(?:out|made) in) $", re.IGNORECASE
)
_ALONE = re.compile(r"\s*(?:(?:how|what) about |maybe )?", re.IGNORECASE)
# The value is a fact about something else: "this ¤", "are they about ¤?", "it was made in ¤".
_A_FACT = re.compile(
    r"\b(?:(?:of|about|is|was|read|for) th(?:is|at)|was (?:also )?\w+(?:ed|en|de) in) $|"
    r"^(?:are|were|do|did)(?:nt)? (?:they|these|those|all|any of)\b"
)
# "Others besides A that ¤ made" sets only A aside.
_OWN_CLAUSE = re.compile(r"\b(?:besides|other than|apart from|except) (?:\S+ ){1,5}(?:that|by) $")


class _Subject(NamedTuple):
    start: int
    end: int
    what: str | Bounds | None
    """A value or a range. None stands for an item."""
    guess: Guess | None = None

    @property
    def slot(self) -> Slot:
        return Slot(self.start, self.end, self.what is None)


class Statements:
    def __init__(self, values: Values, wordings: Wordings, ranges: Ranges) -> None:
        self._values, self._wordings, self._ranges = values, wordings, ranges

    def __call__(
        self, text: str, found: list[Mention], meanings: Mapping[str, Meaning]
    ) -> Iterator[Statement]:
        subjects = self._subjects(text, found, meanings)
        if not any(subject.what for subject in subjects):
            return
        slots = [subject.slot for subject in subjects]
        # A heading is one clause with its list: "Can't stand: ¤".
        text = text.replace(": ", "  ")
        contexts, asks = read_attitudes(text, slots), requests(text)
        for _, listed in groupby(range(len(slots)), lambda n: contexts[n].run):
            run = list(listed)
            context = contexts[run[0]]
            around = _surroundings(text, slots, run[0], run[-1])
            attitude = leaning(around, _cued(context, around, asks))
            leads = (a for a, b in pairwise(run) if slots[b].start - slots[a].end <= 1)
            dropped = {n for n in leads if self._describes(subjects[n], subjects[n + 1], attitude)}
            for n in (n for n in run if n not in dropped):
                gap = text[slots[n - 1].end : slots[n].start] if n > run[0] else ""
                compound = n > run[0] and n - 1 not in dropped and gap in ("", " ", "-")
                if (subject := subjects[n].what) and _is_a_wish(
                    attitude, context, subjects[n].guess
                ):
                    wish = self.wish(subject, attitude, context.before, context.after)
                    person = isinstance(subject, str) and not self._values.is_category(subject)
                    joint = compound and not wish.bounds
                    joint |= person and wish.wanted and "or" not in gap.split()
                    guess, further = subjects[n].guess, self._adds(subject, context)
                    apart = bool(guess) and len(run) == 1 and _stands_apart(context)
                    yield Statement(wish, attitude, slots[n].start, joint, guess, further, apart)

    def subjects(self, text: str, found: list[Mention]) -> list[tuple[Slot, str | Bounds | None]]:
        """Each value, range or item (None) with its place, whatever is said of it."""
        return [(subject.slot, subject.what) for subject in self._subjects(text, found, {})]

    def unread(self, text: str, found: list[Mention]) -> list[str]:
        """The descriptions that are no value or range in any of its wordings."""
        described = list(descriptions(text, found))
        subjects = self._subjects(text, found, {}) if described else []
        taken = {n for subject in subjects for n in range(subject.start, subject.end)}
        return [each.words for each in described if taken.isdisjoint(range(each.start, each.end))]

    def wish(
        self, subject: str | Bounds, attitude: Attitude | None, before: str = "", after: str = ""
    ) -> Wish:
        """The words `before` and `after` a value may give its role, as "directed by" does."""
        wanted = attitude != "disliked"
        if isinstance(subject, Bounds):
            # As a wish for the rest, "nothing before 2000" is not met by an item with no year.
            if not wanted and subject.open:
                subject, wanted = subject.opposite(), True
            return Wish((subject.attribute,), wanted, bounds=subject)
        subject = subject if wanted else self._values.plainest(subject)
        held = self._values.attributes(subject)
        roles = attribute_spans(" ".join(before.split()[-3:]), held)
        roles = roles or attribute_spans(" ".join(after.split()[:3]), held)
        unsaid = self._values.usual(subject) if wanted else held
        return Wish(roles[-1][2] if roles else unsaid, wanted, self._values.family(subject))

    def _describes(self, lead: _Subject, head: _Subject, attitude: Attitude | None) -> bool:
        """As the first word does in "no scary thrillers", or a rare one in "a murder mystery"."""
        if lead.guess:
            return attitude == "disliked"
        kinds = [w for w in (lead.what, head.what) if isinstance(w, str)]
        counts = [self._values.count(kind) for kind in kinds if self._values.is_category(kind)]
        rare = len(counts) == 2 and counts[0] < ITEMS_PER_CATEGORY <= counts[1] / RARER
        return rare and head.what not in self._values.broad

    def _adds(self, subject: str | Bounds, context: Context) -> bool:
        if isinstance(subject, Bounds) or not self._values.is_category(subject):
            return False
        return subject in self._values.broad or bool(
            _FURTHER.search(context.before) or _ONE.match(context.after)
        )

    def _subjects(
        self, text: str, found: list[Mention], meanings: Mapping[str, Meaning]
    ) -> list[_Subject]:
        """What the text names, in order."""
        placed = [(m.start, m.end, m) for m in found if m.start is not None and m.end is not None]
        ranges = list(self._ranges.find(text))
        idioms = self._wordings.idioms(text)
        values = [
            (s, end, m.key) for s, end, m in placed if m.kind == "value" and end not in idioms
        ]
        loose = list(self._wordings.find(text))
        spans = [(start, end) for start, end, m in placed if m.kind == "item"]
        titles = _true_titles(text, spans, [other[:2] for other in (*ranges, *loose)])
        ends = {end for _, end in titles}
        candidates = [
            *(_Subject(start, end, None) for start, end in titles),
            *(_Subject(*r) for r in ranges if not _dates_a_title(text, r[0], ends)),
            *(_Subject(*v) for v in sorted(values + loose, key=lambda value: value[0] - value[1])),
            *_guesses(text, found, meanings),
        ]
        taken, kept = bytearray(len(text)), []
        for each in candidates:
            if taken.find(1, each.start, each.end) < 0:
                taken[each.start : each.end] = b"\1" * (each.end - each.start)
                kept.append(each)
        return sorted(kept, key=lambda each: each.start)


def _guesses(
    text: str, found: list[Mention], meanings: Mapping[str, Meaning]
) -> Iterator[_Subject]:
    """The strongest first."""
    described = [d for d in descriptions(text, found) if d.words in meanings] if meanings else []
    for each in sorted(described, key=lambda each: -meanings[each.words].strength):
        meaning = meanings[each.words]
        guess: Guess = "corner" if not meaning.same else "topic" if each.topic else "name"
        yield _Subject(each.start, each.end, meaning.value, guess)


def _true_titles(text: str, titles: list[Span], others: list[Span]) -> list[Span]:
    """Without those that are part of a name, a range or a cue, as in "2010 and up"."""
    cues = [cue.span() for cue in BEFORE.finditer(text)] if titles else []
    around = {n: span for span in sorted(cues + others, key=_length) for n in range(*span)}

    def stands(title: Span) -> bool:
        if (other := around.get(title[0])) is None or other[1] < title[1]:
            return True
        # Alone, a word is more often the person than a title that is their name.
        alone = _ALONE.fullmatch(text, 0, title[0]) and not text[title[1] :].strip(" .!?")
        if alone and text[title[0]].isalpha():
            return False
        return other == title and not _NO_TITLE.search(text[max(title[0] - 8, 0) : title[0]])

    return list(filter(stands, titles))


def _length(span: Span) -> int:
    return span[1] - span[0]


def _dates_a_title(text: str, start: int, title_ends: set[int]) -> bool:
    gaps = (" ", " (", ", ", " from ", " in ", " from the ")
    return any(start - len(gap) in title_ends and text.endswith(gap, 0, start) for gap in gaps)


def _surroundings(text: str, slots: list[Slot], first: int, last: int) -> Surroundings:
    ends = last + 1 == len(slots)
    before = text[slots[first - 1].end if first else 0 : slots[first].start]
    return Surroundings.of(
        before, text[slots[last].end : None if ends else slots[last + 1].start], ends
    )


def _cued(context: Context, around: Surroundings, asks: bool) -> Attitude | None:
    """The cue's attitude, but for those that a value doesn't inherit."""
    if _EXCESS.search(context.before):
        return "disliked"
    if tried := curiosity(context, around, asks):
        return tried
    if context.attitude == "disliked" and _OWN_CLAUSE.search(context.before):
        return "asked"
    return context.attitude


def _stands_apart(context: Context) -> bool:
    said_of_it = _OF_THE_ITEM.search(context.before) or _LEADS_TO_IT.match(context.after)
    a_verb = context.after.startswith((" me ", " us "))
    return not (said_of_it or (context.attitude and not a_verb))


def _is_a_wish(attitude: Attitude | None, context: Context, guess: Guess | None) -> bool:
    if attitude == "neutral" or (_OF_THE_USER.search(context.before) and not guess):
        return False
    if context.attitude is None and _A_FACT.search(context.before):
        return False
    if attitude == "disliked":
        return not _QUALIFIED.match(context.after)
    return not (_AFTER_A_TITLE.search(context.before) or _DESCRIBES.match(context.after))
