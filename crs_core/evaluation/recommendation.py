"""A bundle's rankings and turn types for scored turns, beside the baselines'."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from crs_core.bundle.folder import Bundle
from crs_core.data.dataset import Dataset
from crs_core.data.records import Split
from crs_core.errors import UserError
from crs_core.evaluation.baselines import baselines
from crs_core.evaluation.cases import PROTOCOLS, ScoredTurn
from crs_core.evaluation.recall import CUTOFFS, protocol_scores
from crs_core.evaluation.spreading import Spread, chunked
from crs_core.inference.pipeline import Pipeline
from crs_core.inference.schema import Query


def recommendation_scores(
    bundle: Bundle,
    dataset: Dataset,
    split: Split,
    turns: Sequence[ScoredTurn],
    spread: Spread,
) -> dict[str, Any]:
    catalog = bundle.catalog
    if unknown := [item.id for item in dataset.catalog.items if item.id not in catalog]:
        raise UserError(
            f'The bundle lacks {len(unknown)} of the dataset\'s items, such as "{unknown[0]}". '
            "Prepare the dataset with the catalogue that the bundle was trained on."
        )

    # Leaving items out doesn't reorder the rest, so one long ranking serves every protocol.
    lengths = [max(CUTOFFS) + len(t.named) if t.turn.items else 1 for t in turns]
    queries = [
        turn.query(Query, k=k, exclude_mentioned=False)
        for turn, k in zip(turns, lengths, strict=True)
    ]
    answers = [each for chunk in spread(_rank, chunked(queries), "Ranking") for each in chunk]
    rankings, types = zip(*answers, strict=True)

    def by_protocol(ranked: Sequence[Sequence[str]]) -> dict[str, Any]:
        return {p.name: protocol_scores(p, turns, ranked, len(catalog)) for p in PROTOCOLS}

    # The baselines have nothing to validate, so for a test split they count those chats too.
    counted = dataset.chats("train") + (dataset.chats("valid") if split.startswith("test") else [])
    right = sum(kind == turn.kind for kind, turn in zip(types, turns, strict=True))
    commonest = max(Counter(turn.kind for turn in turns).values())
    return {
        "recommendation": by_protocol(rankings),
        "turn_type": {
            "turns": len(turns),
            "accuracy": round(100 * right / len(turns), 2),
            "majority": round(100 * commonest / len(turns), 2),
        },
        "baselines": {
            name: by_protocol([rank(t.named, k) for t, k in zip(turns, lengths, strict=True)])
            for name, rank in baselines(counted, dataset.catalog).items()
        },
    }


def _rank(pipeline: Pipeline, queries: Sequence[Query]) -> list[tuple[list[str], str]]:
    return [([item.id for item in a.items], a.type) for a in pipeline.recommend_all(queries)]
