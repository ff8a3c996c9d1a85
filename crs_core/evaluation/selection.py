"""Whether the chosen knowledge is what people found relevant. All in percent."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb
from typing import Any

import numpy as np

from crs_core.evaluation.cases import ScoredTurn
from crs_core.grounding.records import Piece, Situation
from crs_core.knoformer.lexical import by_context

# Whether the first pick is relevant and whether any is, or the chance of each.
Hits = tuple[float, float]


@dataclass(frozen=True)
class Choice:
    """The pieces that were chosen for a turn, from the situation's whole pool."""

    turn: ScoredTurn
    situation: Situation
    chosen: Sequence[Piece]


def selection_scores(choices: Sequence[Choice], picks: int) -> dict[str, Any]:
    """Over the turns with gold. Only the first `picks` pieces count, for the baselines too."""
    own, random, tfidf = list[Hits](), list[Hits](), list[Hits]()
    for choice in choices:
        # By text, since a pool keeps only the first copy of a piece, and gold may name another.
        if gold := {_spaced(choice.turn.knowledge[n]) for n in choice.turn.gold} - {""}:
            relevant = [_spaced(piece.text) in gold for piece in choice.situation.pool]
            own.append(_hits([_spaced(piece.text) in gold for piece in choice.chosen[:picks]]))
            random.append(_by_chance(len(relevant), sum(relevant), picks))
            tfidf.append(_hits([relevant[n] for n in by_context(choice.situation)[:picks]]))
    if not own:
        return {}
    baselines = {"random": _means(random), "tfidf": _means(tfidf)}
    return {"turns": len(own), "picks": picks, **_means(own), "baselines": baselines}


def _hits(relevant: Sequence[bool]) -> Hits:
    return any(relevant[:1]), any(relevant)


def _by_chance(pieces: int, relevant: int, picks: int) -> Hits:
    """For picks that are drawn evenly, and never twice."""
    drawn = min(picks, pieces)
    return relevant / pieces, 1 - comb(pieces - relevant, drawn) / comb(pieces, drawn)


def _means(hits: Sequence[Hits]) -> dict[str, float]:
    return dict(zip(("first", "any"), (100 * np.mean(hits, 0)).round(2).tolist(), strict=True))


def _spaced(text: str) -> str:
    return " ".join(text.split())
