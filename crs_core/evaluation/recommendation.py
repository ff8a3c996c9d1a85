"""A bundle's rankings and turn types for scored turns, beside the baselines'."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from crs_core.data.dataset import Dataset
from crs_core.data.records import Catalog, Split
from crs_core.errors import UserError
from crs_core.evaluation.baselines import baselines, named_in, popularity_source
from crs_core.evaluation.bm25 import bm25_scores
from crs_core.evaluation.cases import NEW, PROTOCOLS, ScoredTurn
from crs_core.evaluation.cosines import cosines, frozen_encoder
from crs_core.evaluation.recall import CUTOFFS, Case, lead, protocol_scores, ranked_cases
from crs_core.evaluation.spreading import Spread, chunked
from crs_core.inference.pipeline import Pipeline
from crs_core.inference.schema import Query

Rankings = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Ranked:
    """The `new` protocol's cases, in the same order for the bundle and for each baseline."""

    catalog: Catalog
    own: Sequence[Case]
    baselines: Mapping[str, Sequence[Case]]
    familiarity: Counter[str]
    """How many training chats name each item."""


def recommendation_scores(
    pipeline: Pipeline, dataset: Dataset, split: Split, turns: Sequence[ScoredTurn], spread: Spread
) -> tuple[dict[str, Any], Ranked]:
    catalog = pipeline.bundle.catalog
    queries = [turn.query(Query, k=_length(turn), exclude_mentioned=False) for turn in turns]
    answers = [each for chunk in spread(_rank, chunked(queries), "Ranking") for each in chunk]
    right = sum(kind == turn.kind for (_, kind), turn in zip(answers, turns, strict=True))
    commonest = max(Counter(turn.kind for turn in turns).values())
    offers = [turn for turn in turns if turn.turn.items]
    own = [ranking for (ranking, _), turn in zip(answers, turns, strict=True) if turn.turn.items]

    # The baselines have nothing to validate, so for a test split they count those chats too.
    training = dataset.chats("train")
    counted = training + (dataset.chats("valid") if split.startswith("test") else [])
    others: dict[str, Rankings] = {
        name: [rank(turn.named, _length(turn)) for turn in offers]
        for name, rank in baselines(counted, catalog).items()
    }
    by_text, skipped = _by_text(pipeline, offers, spread)
    others |= by_text

    def by_protocol(rankings: Rankings) -> dict[str, Any]:
        return {p.name: protocol_scores(p, offers, rankings, len(catalog)) for p in PROTOCOLS}

    ranked = Ranked(
        catalog,
        ranked_cases(NEW, offers, own),
        {name: ranked_cases(NEW, offers, rankings) for name, rankings in others.items()},
        Counter(item for chat in training for item in named_in(chat)),
    )
    scores = {
        "recommendation": by_protocol(own),
        "turn_type": {
            "turns": len(turns),
            "accuracy": round(100 * right / len(turns), 2),
            "majority": round(100 * commonest / len(turns), 2),
        },
        "baselines": {name: by_protocol(rankings) for name, rankings in others.items()},
        "leads": {name: lead(ranked.own, c) for name, c in ranked.baselines.items() if c},
        "popularity_source": popularity_source(counted, catalog),
        "skipped_baselines": skipped,
    }
    return scores, ranked


def best_rows(scores: np.ndarray, length: int) -> np.ndarray:
    """The start of a stable sort from high to low, without sorting the rest."""
    length = min(length, len(scores))
    least = np.partition(scores, -length)[-length]
    rows = np.r_[np.flatnonzero(scores > least), np.flatnonzero(scores == least)][:length]
    return rows[np.argsort(-scores[rows], kind="stable")]


def _by_text(
    pipeline: Pipeline, turns: Sequence[ScoredTurn], spread: Spread
) -> tuple[dict[str, Rankings], dict[str, str]]:
    """The rankings of the baselines that read, and the reason for any that couldn't."""
    catalog, histories = pipeline.bundle.catalog, [turn.earlier for turn in turns]

    def rankings(scores: Iterable[np.ndarray]) -> Rankings:
        return [
            [catalog.items[row].id for row in best_rows(each, _length(turn))]
            for turn, each in zip(turns, scores, strict=True)
        ]

    ranked = {"bm25": rankings(bm25_scores(catalog, histories))}
    try:
        frozen_encoder(pipeline)
    except UserError as error:  # A bundle works without the model that it was tuned from.
        return ranked, {"encoder": str(error)}
    return ranked | {"encoder": rankings(cosines(pipeline, histories, spread))}, {}


def _length(turn: ScoredTurn) -> int:
    """Leaving items out doesn't reorder the rest, so one long ranking serves every protocol."""
    return max(CUTOFFS) + len(turn.named) if turn.turn.items else 1


def _rank(pipeline: Pipeline, queries: Sequence[Query]) -> list[tuple[list[str], str]]:
    return [([item.id for item in a.items], a.type) for a in pipeline.recommend_all(queries)]
