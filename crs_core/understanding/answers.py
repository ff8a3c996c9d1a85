"""The wishes in an answer to the assistant's question. English only."""

import re
from itertools import pairwise

from crs_core.understanding.assent import choice, yes_or_no
from crs_core.understanding.clauses import plain
from crs_core.understanding.cues import Attitude
from crs_core.understanding.linker import Mention
from crs_core.understanding.statements import Statements
from crs_core.understanding.subjects import Subjects
from crs_core.understanding.tone import welcomes
from crs_core.understanding.wishes import Statement, refused_values

_PROPOSES = re.compile(r"\?|\bif you\b")
_ALLOWED = re.compile(r"\b(?:ok|okay|fine|alright|all right|acceptable)\b[^.!?]{0,20}\?")
# A "no" that lacks its comma: "no i get scared".
_NO_BECAUSE = re.compile(r"(?:no+|nope|nah) (?:i|im|they|theyre|its|too)\b(?! (?:love|like|do)\b)")


class Answers:
    def __init__(self, subjects: Subjects, statements: Statements) -> None:
        self._subjects, self._statements = subjects, statements

    def __call__(
        self, asked: str, found: list[Mention], answer: str, said: list[Statement]
    ) -> list[Statement]:
        """What "yes", "no" or "the latter" says of the values in "Do you like westerns?".

        `said` is what the answer states in its own words.
        """
        if not _PROPOSES.search(asked) or any(m.kind == "item" for m in found):
            return []
        named = self._subjects(asked, found, {})
        if not named or not _PROPOSES.search(re.split("[.!]", asked[named[0].start :])[0]):
            return []
        picked = choice(answer)
        agreed = _agreed(answer, asked, bare=picked is None and not said)
        refused = set(refused_values([s.wish for s in said]))
        if agreed is None and picked is None and not refused:
            return []
        # "Anything other than westerns?" turns the answer round, so it is left alone.
        if any(not s.wish.wanted for s in self._statements(asked, named)):
            return []
        if agreed is None and picked is None:
            # "Not comedy" picks the other of "Comedy or drama?".
            left = [n for n, subject in enumerate(named) if subject.what not in refused]
            if " or " not in asked or len(named) != 2 or len(left) != 1 or len(said) > 1:
                return []
            picked = left[0]
        if picked is not None:
            named, agreed = [named[picked]], True
        if any(b.start - a.end > 1 for a, b in pairwise(named)):
            return []
        attitude: Attitude = "liked" if agreed else "disliked"
        if agreed and _ALLOWED.search(plain(asked[named[-1].end :])):
            attitude = "indifferent"
        wishes = [self._statements.wish(each.what, attitude) for each in named if each.what]
        joint = "/" not in asked
        return [Statement(wish, attitude, joint=joint and n > 0) for n, wish in enumerate(wishes)]


def _agreed(answer: str, asked: str, bare: bool) -> bool | None:
    """A `bare` answer names nothing of its own, so its tone is about what was asked."""
    agreed = yes_or_no(answer, asked)
    if agreed is None and _NO_BECAUSE.match(plain(answer)):
        return yes_or_no("no", asked)
    if agreed is None and bare and " or " not in asked and (warm := welcomes(answer)) is not None:
        return yes_or_no("yes" if warm else "no", asked)
    return agreed
