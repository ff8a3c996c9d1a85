"""How likely a match is to name an item: its phrase's record, and the signs around it.

Everything is in natural log-odds, so evidence adds up, and a match above zero is meant.
"""

import re
from collections.abc import Container, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import inf, log, sqrt

from crs_core.data.records import Catalog
from crs_core.understanding.lexicon import Lexicon, Match
from crs_core.understanding.marks import Case, Place
from crs_core.understanding.spellings import ARTICLES, Form, instalment, plural
from crs_core.understanding.usage import Usage, too_short
from crs_core.understanding.vocabulary import UNSEEN, Vocabulary

# The share of an item's mentions that one variant, or one typo, is taken to get.
_SHARES = {Form.REWORDED: 0.5, Form.SHORT: 0.3, Form.PART: 0.05}
_TYPO = 0.03
# The share of names that are typed in lower case.
_LOWER_CASE = 0.2
# The shares of an ordinary word's uses that have a capital, in mid-sentence and at the start.
_STRAY_CAPITAL = 0.015
_OPENS_SENTENCE = 0.3
# The catalogue has a name far more often than people say it.
_OTHER_NAME = 0.25
# Uses that a phrase is credited with before any are seen, so that a new item can be named.
_UNSEEN_USES = 2
_FEWEST_USES = 1e-6
_RARE = 0.3
# So many letters, in a word that nobody writes in lower case, are unlikely to be chance.
_DISTINCTIVE_TYPO = 8
_DISTINCTIVE_PART = 9
# Where no chats were counted, how many times their words are taken to outnumber descriptions'.
_CHATTINESS = 10

_QUOTED = 4.0
_OWN_LINE = 3.0
_WHOLE_TEXT = 1.0
_NO_CAPITALS = 1.0
_NUMBERED = -2.0
_GOES_ON = -2.0
_BROKEN = -4.0
_TIES = {"adjoined": -6.0, "connected": -4.0}
_SUREST_VARIANT = 3.5
_CUE_WEIGHT = 0.6
_ENDS_CLAUSE = 2
_CUE_SMOOTHING = 10
_PLURAL = re.compile("[a-z]{3,}s")

Record = Mapping[Case, float]
"""A phrase's odds in each case, with nothing around it. Empty if it is never its item."""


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
        self._before = _cues(usage.before, usage.words)
        self._after = _cues(usage.after, usage.words)
        self._record = lru_cache(maxsize=65_536)(self._estimate)

    def record(self, match: Match, words: list[str]) -> Record:
        first, last, entry, typos = match
        typed = " ".join(words[first : last + 1]) if typos else entry.phrase
        return self._record(entry.phrase, typed, typos)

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
        elif part and place.longer_name(()):
            return -inf
        elif tie := place.longer_name(scene.names):
            # The longer a title, the less likely it is to turn up inside another.
            odds += _TIES[tie] / (sqrt(last - first + 1) if entry.items else 1)
        if place.gap(first) == " ":
            # In "loved alien," the word is the verb's object, and in "loved alien life" it isn't.
            weight = _ENDS_CLAUSE if place.closes(last) else 1
            odds += weight * self._before.get(scene.words[first - 1], 0)
        if place.gap(last + 1) == " ":
            odds += self._followed(match, place, scene, part)
        return odds

    def _followed(self, match: Match, place: Place, scene: Scene, part: bool) -> float:
        """What the next word says."""
        entry, after = match.entry, match.last + 1
        word = scene.words[after]
        if instalment(word) not in (None, "1"):
            # "Rocky 9" is some other item, unless the number counts something: "3 times".
            counts = place.gap(after + 1) == " " and _PLURAL.fullmatch(place.word(after + 1))
            return _NUMBERED if counts and after not in scene.names else -inf
        if part and f"{entry.phrase} {word}" in self._lexicon:
            # The writer didn't stop here, so "Thank" is judged with its "you".
            return _GOES_ON
        return self._after.get(word, 0)

    def _estimate(self, phrase: str, typed: str, typos: int) -> Record:
        """Compares the phrase's uses for its item, as ordinary words and as some other name."""
        usage, words = self._usage, typed.split()
        entry, marked = self._lexicon[phrase], usage.meant.get(phrase, 0)
        form = None if entry.items else entry.form
        other_name = _OTHER_NAME * self._vocabulary.as_other_name(words)
        if form is None:
            meant = float(marked + _UNSEEN_USES)
        else:
            meant = _SHARES[form] * (max(map(usage.mentions, entry.alluded)) + _UNSEEN_USES)
            # The item's own description may well use its short name.
            other_name = max(0, other_name - _OTHER_NAME)
        meant *= _TYPO**typos
        loose = form is not None or typos
        if loose and meant <= other_name + self._as_other_title(words, form, typos):
            return {}
        plain = self._plain_uses(phrase, words, form, typos) + 3 * too_short(phrase)
        if typed == plural(phrase):
            # "scary movies" are a kind of thing, however well known "Scary Movie" is.
            plain += meant
        # A title's stray capitals are counted among its marked uses, so can't outnumber them.
        stray = min(_STRAY_CAPITAL * plain, inf if loose else meant / 2)
        opening = plain * (1 if form == Form.PART else _OPENS_SENTENCE)
        surest = _SUREST_VARIANT if loose else inf
        return {
            "lower": min(surest, log(_LOWER_CASE * meant / plain)),
            "title": min(surest, log(meant / (stray + other_name))),
            "unclear": min(
                surest, log((meant if loose else marked + 0.5) / (opening + other_name))
            ),
        }

    def _plain_uses(self, phrase: str, words: list[str], form: Form | None, typos: int) -> float:
        """The count, with what the words' own counts suggest where it is low or wasn't taken."""
        usage, expected = self._usage, self._vocabulary.expected(words)
        if typos:
            counted = usage.mistyped.get(phrase, 0) + 0.5 * (len(words) == 1)
            return counted + expected * (1 if usage.words else _CHATTINESS) + _FEWEST_USES
        plain = float(usage.plain.get(phrase, 0))
        if form is not None:
            # Chats that are labelled by full title leave short forms among the plain uses.
            plain = max(plain - usage.meant.get(phrase, 0), plain / 4)
            if not usage.words:
                return plain + _CHATTINESS * expected + (1.0 if form == Form.PART else 0.2)
        elif expected < _RARE or plain == len(words) == 1:
            # One or two uses of words that seldom meet were more likely the title, in lower case.
            plain = max(0, plain - (2 if len(words) > 2 else 1))
        if len(words) == 1:
            # A title that came after the counting has only its word's count.
            return plain + (UNSEEN if phrase in usage.plain else expected)
        return plain + min(expected, 1 + expected / 10) + _FEWEST_USES

    def _as_other_title(self, words: list[str], form: Form | None, typos: int) -> float:
        """Uses as a title that the catalogue lacks, which marks can't tell from one it has.

        "Inside" on a line of a list is a title, but common words make many, so it needn't be
        "Inside Out".
        """
        content = [word for word in words if word not in ARTICLES] or words
        if typos and (len(content) == 1 or form == Form.PART):
            if all(word in self._vocabulary for word in content):
                return inf
            distinctive = form != Form.PART and len(content[0]) >= _DISTINCTIVE_TYPO
            return 0 if distinctive else 1.0
        commonness = sqrt(self._vocabulary.expected(content))
        if form != Form.PART:
            return 0.3 * commonness
        if content != words and (bare := self._lexicon.get(" ".join(content))) and bare.items:
            # "The Twilight books" are about "Twilight" before they are about "The Twilight Saga".
            return inf
        if any(len(w) >= _DISTINCTIVE_PART and w not in self._vocabulary.plain for w in words):
            return 0
        return commonness + (2.0 if len(content) == 1 else 0.5)


def _cues(beside: Mapping[str, int], said: Mapping[str, int]) -> dict[str, float]:
    """How much more often than by chance each word stands beside a name."""
    rate = sum(beside.values()) / max(1, sum(said.values()))
    return {
        word: _CUE_WEIGHT
        * log((beside.get(word, 0) + _CUE_SMOOTHING) / (rate * count + _CUE_SMOOTHING))
        for word, count in said.items()
    }
