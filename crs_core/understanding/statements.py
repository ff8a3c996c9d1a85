"""The wishes that one message states, whatever came before it. English only."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise

from crs_core.understanding.attitudes import Context, read_attitudes
from crs_core.understanding.attributes import ITEMS_PER_CATEGORY, attribute_spans
from crs_core.understanding.bounds import Bounds
from crs_core.understanding.clauses import Slot
from crs_core.understanding.cues import Attitude
from crs_core.understanding.inexperience import curiosity
from crs_core.understanding.intents import requests
from crs_core.understanding.memory import by_message
from crs_core.understanding.subjects import Subject
from crs_core.understanding.tone import Surroundings, leaning
from crs_core.understanding.values import Values
from crs_core.understanding.wishes import Guess, Statement, Wish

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
# The value is a fact about something else: "this ¤", "are they about ¤?", "it was made in ¤".
_A_FACT = re.compile(
    r"\b(?:(?:of|about|is|was|read|for) th(?:is|at)|was (?:also )?\w+(?:ed|en|de) in) $|"
    r"^(?:are|were|do|did)(?:nt)? (?:they|these|those|all|any of)\b"
)
# "Others besides A that ¤ made" sets only A aside.
_OWN_CLAUSE = re.compile(r"\b(?:besides|other than|apart from|except) (?:\S+ ){1,5}(?:that|by) $")


class Statements:
    def __init__(self, values: Values) -> None:
        self._values, self._remembered = values, by_message(lambda *said: [*self._stated(*said)])

    def __call__(self, text: str, subjects: list[Subject]) -> list[Statement]:
        return self._remembered(text, subjects) if any(each.what for each in subjects) else []

    def _stated(self, text: str, subjects: list[Subject]) -> Iterator[Statement]:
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

    def _describes(self, lead: Subject, head: Subject, attitude: Attitude | None) -> bool:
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
