"""Choosing pieces by rule, where no selector is trained to."""

from crs_core.grounding.records import Cue, Draft, Piece, Situation

MOST_VALUE_FACTS = 2


def reasons(situation: Situation) -> tuple[Piece, ...]:
    """The facts asked for. Or else what links the subject to the user, and its description.

    An item with neither rests on its first facts.
    """
    facts = [p for p in situation.pool if p.item is not None and p.item is situation.subject]

    def cued(cue: Cue) -> list[Piece]:
        return [piece for piece in facts if cue in piece.cues]

    link = (cued("named") or cued("shared"))[:1]
    return tuple(cued("asked") or link + cued("description")[:1] or facts[:MOST_VALUE_FACTS])


def with_answers(draft: Draft, situation: Situation) -> Draft:
    """Adds the facts asked for that a selector has missed, unless it found the request's own."""
    if any(piece.item is None for piece in draft.chosen):
        return draft
    missed = [p for p in situation.pool if "asked" in p.cues and p not in draft.chosen]
    return Draft(draft.text, (*draft.chosen, *missed))
