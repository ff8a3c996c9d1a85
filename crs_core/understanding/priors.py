"""How likely a phrase is to name its item with nothing around it, in natural log-odds."""

from collections.abc import Mapping
from functools import lru_cache
from math import inf, log, sqrt

from crs_core.understanding.lexicon import Entry, Lexicon
from crs_core.understanding.marks import Case
from crs_core.understanding.spellings import ARTICLES, Form, counts_something, plural
from crs_core.understanding.usage import Usage, too_short
from crs_core.understanding.vocabulary import UNSEEN, Vocabulary
from crs_core.understanding.words import phrase as folded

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
_FEWEST_LED = 3
# Uses that a phrase is credited with before any are seen, so that a new item can be named.
_UNSEEN_USES = 2
_FEWEST_USES = 1e-6
_RARE = 0.3
# How many times a title's plural is a kind of thing, for each time that it is the title.
_KINDS = 3
# The share of a word's uses that are in phrases like "the last 5 years".
_COUNTED = 0.05
_SUREST_VARIANT = 3.5
# So many letters, in a word that nobody writes in lower case, are unlikely to be chance.
_DISTINCTIVE_TYPO = 8
_DISTINCTIVE_PART = 9

Record = Mapping[Case, float]
"""A phrase's odds in each case. Empty if it is never its item."""


class Priors:
    def __init__(self, usage: Usage, lexicon: Lexicon, vocabulary: Vocabulary) -> None:
        self._usage = usage
        self._lexicon = lexicon
        self._vocabulary = vocabulary
        self.record = lru_cache(maxsize=16_384)(self._estimate)

    def led_as_other_name(self, before: str, share: float, phrase: str) -> bool:
        """After "in", the descriptions' "Chicago" is the place, and so the writer's may be.

        `share` is that of all titles which follow the word `before`.
        """
        led = self._vocabulary.led.get(f"{before} {phrase}", 0)
        meant = self._usage.meant.get(phrase, 0) + _UNSEEN_USES
        return led >= _FEWEST_LED and meant * share < _OTHER_NAME * led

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
        if loose and meant <= other_name + self._as_other_title(entry, words, form, typos):
            return {}
        plain = self._plain_uses(phrase, words, form, typos) + 3 * too_short(phrase)
        if typed == plural(phrase):
            # "scary movies" are a kind of thing, however well known "Scary Movie" is.
            plain += _KINDS * meant
        # A title's stray capitals are counted among its marked uses, so can't outnumber them.
        stray = min(_STRAY_CAPITAL * plain, inf if loose else meant / 2)
        opening = plain * (1 if form == Form.PART else _OPENS_SENTENCE)
        surest = _SUREST_VARIANT if loose else inf
        return {
            "lower": min(surest, log(_LOWER_CASE * meant / (plain + _LOWER_CASE * other_name))),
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
            return counted + expected + _FEWEST_USES
        plain = float(usage.plain.get(phrase, 0))
        if counts_something(words):
            # Any number could stand there, so the count for this one says little.
            rarest = min(self._vocabulary.expected([word]) for word in (*words[:-2], words[-1]))
            return plain + _COUNTED * rarest
        if form is not None:
            # Chats that are labelled by full title leave short forms among the plain uses.
            plain = max(plain - usage.meant.get(phrase, 0), plain / 4)
        elif expected < _RARE or plain == len(words) == 1:
            # One or two uses of words that seldom meet were more likely the title, in lower case.
            plain = max(0, plain - (2 if len(words) > 2 else 1))
        if len(words) == 1:
            # A title that came after the counting has only its word's count.
            return plain + (UNSEEN if phrase in usage.plain else expected)
        return plain + min(expected, 1 + expected / 10) + _FEWEST_USES

    def _as_other_title(
        self, entry: Entry, words: list[str], form: Form | None, typos: int
    ) -> float:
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
        if len(content) == 1:
            return commonness + 2.0
        # People cut a title's end far more often than its start.
        return commonness + (0.5 if folded(entry.alluded[0].title).endswith(entry.phrase) else 0.1)
