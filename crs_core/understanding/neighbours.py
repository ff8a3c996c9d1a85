"""What the word on one side of a phrase says about whether the phrase is a name, in log-odds."""

from collections.abc import Mapping
from math import log

END = "."
"""Stands for the next word at the end of a clause."""
USES = "*"
"""The key under which a phrase's company holds the number of uses that it was counted in."""

# The two sides aren't independent evidence, so each counts for less than it would alone.
_WEIGHT = 0.8
_SMOOTHING = 4
_OWN_SMOOTHING = 2
_LEAST_LIFT = 0.3

Company = Mapping[str, Mapping[str, int]]
"""For each phrase, how often each cue stands beside its plain uses."""


class Side:
    """`beside` counts the words on this side of names, and `said` counts them anywhere."""

    def __init__(
        self, beside: Mapping[str, int], said: Mapping[str, int], company: Company
    ) -> None:
        self._beside, self._names = beside, sum(beside.values())
        total = max(1, sum(said.values()))
        lifts = {
            word: log((beside.get(word, 0) + _SMOOTHING) / (self._names * n / total + _SMOOTHING))
            for word, n in said.items()
        }
        self._odds = {word: _WEIGHT * lift for word, lift in lifts.items()}
        # The words that stand beside names more often than by chance, with their shares of text.
        self.cues = {word: said[word] / total for word, n in lifts.items() if n > _LEAST_LIFT}
        chance = sum(self.cues.values()) - self.cues.get(END, 0)
        self._company = {
            phrase: (counts, _fondness(counts, chance)) for phrase, counts in company.items()
        }

    def share(self, word: str) -> float:
        """The share of names that have the word on this side."""
        return self._beside.get(word, 0) / max(1, self._names)

    def odds(self, word: str) -> float:
        """Whatever the phrase is."""
        return self._odds.get(word, 0)

    def surprise(self, word: str, phrase: str) -> float:
        """More, where the plain phrase shuns a cue, as in "loved up". Less, as in "loved it"."""
        if word not in self.cues or phrase not in self._company:
            return 0
        counts, fondness = self._company[phrase]
        # A rare cue is taken to be as welcome as the others are.
        prior = _OWN_SMOOTHING / (1 if word == END else fondness)
        expected = counts[USES] * self.cues[word]
        return log((expected + prior) / (counts.get(word, 0) + _OWN_SMOOTHING))


def _fondness(counts: Mapping[str, int], chance: float) -> float:
    """How much more often than by chance a plain phrase stands beside any cue."""
    cued = sum(counts.values()) - counts[USES] - counts.get(END, 0)
    return (cued + _OWN_SMOOTHING) / (counts[USES] * chance + _OWN_SMOOTHING)
