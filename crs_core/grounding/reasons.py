"""Choosing pieces by rule, where no selector is trained to."""

from dataclasses import replace
from functools import partial

from crs_core.data.facts import YEAR
from crs_core.grounding.records import Cue, Draft, Piece, Situation
from crs_core.understanding.closings import closing
from crs_core.understanding.intents import asks_how_much, asks_if_offered, asks_why, question

MOST_VALUE_FACTS = 2


def reasons(situation: Situation) -> tuple[Piece, ...]:
    """The facts asked for. Or else what links the subject to the user, and its description.

    An item with neither rests on its first facts.
    """
    cued = partial(_cued, situation)
    link = (cued("named") or cued("shared"))[:1]
    return cued("asked") or link + cued("description")[:1] or _facts(situation)[:MOST_VALUE_FACTS]


def with_answers(draft: Draft, situation: Situation) -> Draft:
    """Adds the facts asked for that a selector has missed, unless it found the request's own."""
    if any(piece.item is None for piece in draft.chosen):
        return draft
    if situation.type == "chit-chat" and (answer := _plain_answer(draft, situation)) is not None:
        return Draft("", answer, plain=True)
    missed = [piece for piece in _cued(situation, "asked") if piece not in draft.chosen]
    return replace(draft, chosen=(*draft.chosen, *missed))


def _plain_answer(draft: Draft, situation: Situation) -> tuple[Piece, ...] | None:
    """The facts to answer with, where the draft would be beside the point."""
    last, cued = situation.turns[-1], partial(_cued, situation)
    if situation.subject is None:
        # A generator's small talk takes "Sounds good" for thanks, or for an opinion to share.
        return () if closing(situation.turns) == "acceptance" else None
    if asks_why(last):
        return cued("named")[:1] + cued("shared")[:1] or reasons(situation)
    asked = cued("asked")
    # The check can't tell whether a draft's "Yes" is true.
    if asks_if_offered(last) or any(piece.fact and piece.fact.flag for piece in asked):
        return reasons(situation)
    if asked or asks_how_much(question(last) or ""):
        return None if any(piece in draft.chosen for piece in asked) else asked
    # Any other question, such as "What's it about?", rests on the description if there is one.
    due = cued("description") or _facts(situation)
    return None if any(piece in draft.chosen for piece in due) else reasons(situation)


def _facts(situation: Situation) -> tuple[Piece, ...]:
    """The subject's facts but for its year, which its name already gives."""
    return tuple(p for p in _cued(situation, "subject") if p.fact and p.fact.attribute != YEAR)


def _cued(situation: Situation, cue: Cue) -> tuple[Piece, ...]:
    return tuple(p for p in situation.pool if p.item and p.cues >= {"subject", cue})
