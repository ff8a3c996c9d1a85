"""What the signs around a match add to its phrase's record.

Everything is in natural log-odds, so evidence adds up, and a match above zero is meant.
"""

import re
from collections.abc import Container
from dataclasses import dataclass
from math import inf, sqrt

from crs_core.data.records import Catalog
from crs_core.understanding.lexicon import Lexicon, Match
from crs_core.understanding.marks import Place
from crs_core.understanding.neighbours import Side
from crs_core.understanding.priors import Priors, Record
from crs_core.understanding.spellings import INSTALMENTS, Form, instalment
from crs_core.understanding.usage import Usage
from crs_core.understanding.vocabulary import Vocabulary

_QUOTED = 4.0
_OWN_LINE = 3.0
_WHOLE_TEXT = 1.0
_NO_CAPITALS = 1.0
_NUMBERED = -2.0
_GOES_ON = -2.0
_BROKEN = -4.0
_LED_AS_OTHER_NAME = -3.0
_ADJOINED = -6.0
_CONNECTED = -4.0
# One word, however rare, may be a part of a longer name.
_SUREST_TIED = 3.5
_BINDING = frozenset(("of", "the"))
# A capital on a word with this share of all text more often opens a sentence with no full stop.
_COMMON = 0.002
_PLURAL = re.compile("[a-z]{3,}s")


@dataclass(frozen=True, slots=True)
class Scene:
    """A text's folded words, and the places of those that are in some known name."""

    words: list[str]
    names: Container[int]
    no_capitals: bool


class Odds:
    def __init__(self, catalog: Catalog, usage: Usage, lexicon: Lexicon) -> None:
        self._usage = usage
        self._lexicon = lexicon
        self._vocabulary = Vocabulary(catalog, usage.words)
        self._before = Side(usage.before, usage.words, usage.plain_before)
        self._after = Side(usage.after, usage.words, usage.plain_after)
        self._priors = Priors(usage, lexicon, self._vocabulary)

    def record(self, match: Match, words: list[str]) -> Record:
        first, last, entry, typos = match
        typed = " ".join(words[first : last + 1]) if typos else entry.phrase
        return self._priors.record(entry.phrase, typed, typos)

    def of(self, match: Match, record: Record, place: Place, scene: Scene) -> float:
        """The odds where the match stands, without its year and the text's other titles."""
        first, last, entry, typos = match
        title = (entry.items or entry.alluded)[0].title
        case, part = place.case(title), not entry.items and entry.form == Form.PART
        if first == last and self._usage.everyday(entry.phrase):
            if place.possessive():
                return -inf
            # "Thank You" and "Well, You know" are habits of typing.
            if case == "title" and not (place.follows_lower_case() or place.between_commas()):
                case = "unclear"
        if first == last and instalment(entry.phrase) and place.numbers_a_name(scene.names):
            return -inf
        odds = record[case]
        if place.quoted() and entry.items and not typos:
            return max(odds, 0) + _QUOTED
        if place.quoted() or place.link_text():
            return odds + _QUOTED
        if place.own_line():
            odds += _OWN_LINE if "\n" in place.text else _WHOLE_TEXT
        if first < last and place.broken(title):
            odds += _BROKEN
        if case == "lower":
            odds += _NO_CAPITALS * scene.no_capitals
        elif (other := place.tied_capital(() if part else scene.names)) is not None:
            odds = -inf if part else self._tied(odds, match, other, scene.words)
        if place.gap(last + 1) == " " and (against := self._goes_on(match, place, scene, part)):
            return odds + against
        before, after = place.neighbours(scene.words)
        if self._priors.led_as_other_name(before, self._before.share(before), entry.phrase):
            odds = min(odds, 0) + _LED_AS_OTHER_NAME
        if place.closes(last) and before not in ("and", "or"):
            # In "loved alien," the word is the verb's object, and in "loved alien life" it isn't.
            odds += self._before.odds(before)
        # A capital or a slip already rules out the plain phrase, and so its habits don't matter.
        return odds + self._beside(before, "" if typos or case == "title" else entry.phrase, after)

    def cued(self, match: Match, words: list[str]) -> float:
        """A quick guess at what its neighbours add, if it is in lower case and in mid-sentence."""
        first, last, entry, _ = match
        before, after = words[first - 1] if first else "", "".join(words[last + 1 : last + 2])
        if before in self._before.cues or after in self._after.cues:
            return self._beside(before, entry.phrase, after)
        return 0

    def _beside(self, before: str, plain: str, after: str) -> float:
        """What its neighbours say for a name, against the `plain` phrase."""
        left, right = self._before, self._after
        return (
            left.odds(before)
            + right.odds(after)
            + left.surprise(before, plain)
            + right.surprise(after, plain)
        )

    def _tied(self, odds: float, match: Match, other: int, words: list[str]) -> float:
        """The odds when a capital on the `other` word may make a longer name of it."""
        first, last, entry, _ = match
        between = words[other + 1 : first] or words[last + 1 : other]
        common = self._vocabulary.share(words[other]) > _COMMON
        # "Castaway on the Moon" is one name, but "Logan on Netflix" and "Alien Part 1" aren't.
        binds = not between or not _BINDING.isdisjoint(between)
        if binds and not common and words[other] not in INSTALMENTS and first == last:
            odds = min(odds, _SUREST_TIED)
        # The longer a title, the less likely it is to turn up inside another.
        length = sqrt(last - first + 1) if entry.items else 1
        return odds + (_CONNECTED if between else _ADJOINED) / length

    def _goes_on(self, match: Match, place: Place, scene: Scene, part: bool) -> float:
        """The odds against it, if the next word makes it a part of something else."""
        entry, after = match.entry, match.last + 1
        word = scene.words[after]
        if instalment(word) not in (None, "1"):
            # "Rocky 9" is some other item, unless the number counts something: "3 times".
            counts = place.gap(after + 1) == " " and _PLURAL.fullmatch(place.word(after + 1))
            return _NUMBERED if counts and after not in scene.names else -inf
        if part and f"{entry.phrase} {word}" in self._lexicon:
            # The writer didn't stop here, so "Thank" is judged with its "you".
            return _GOES_ON
        return 0
