"""All of a bundle's scores. Answers come from the pipeline that also serves."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from crs_core.data.dataset import Dataset
from crs_core.data.records import Split
from crs_core.errors import UserError
from crs_core.evaluation.baselines import baselines
from crs_core.evaluation.cases import PROTOCOLS, ScoredTurn, scored_turns
from crs_core.evaluation.recall import CUTOFFS, protocol_scores
from crs_core.evaluation.replies import reply_scores
from crs_core.inference.pipeline import Pipeline
from crs_core.inference.schema import ChatQuery, Query

Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]


def evaluate_bundle(
    pipeline: Pipeline,
    dataset: Dataset,
    split: Split,
    replies: int,
    progress: Progress = lambda steps, total, what: steps,
) -> dict[str, Any]:
    catalog = pipeline.bundle.catalog
    if unknown := [item.id for item in dataset.catalog.items if item.id not in catalog]:
        raise UserError(
            f'The bundle lacks {len(unknown)} of the dataset\'s items, such as "{unknown[0]}". '
            "Prepare the dataset with the catalogue that the bundle was trained on."
        )
    turns = list(scored_turns(dataset.chats(split), dataset.linker))
    if not turns:
        raise UserError(f'The dataset has no replies in its "{split}" split. Try another --split.')

    # Leaving items out doesn't reorder the rest, so one long ranking serves every protocol.
    lengths = [max(CUTOFFS) + len(t.named) if t.turn.items else 1 for t in turns]
    queries = [
        turn.query(Query, k=k, exclude_mentioned=False)
        for turn, k in zip(turns, lengths, strict=True)
    ]
    rankings, types = [], []
    for answer in progress(pipeline.recommend_all(queries), len(queries), "Ranking"):
        rankings.append([item.id for item in answer.items])
        types.append(answer.type)

    def by_protocol(ranked: Sequence[Sequence[str]]) -> dict[str, Any]:
        return {p.name: protocol_scores(p, turns, ranked, len(catalog)) for p in PROTOCOLS}

    # The baselines have nothing to validate, so for the test split they count those chats too.
    counted = dataset.chats("train") + (dataset.chats("valid") if split == "test" else [])
    right = sum(kind == turn.kind for kind, turn in zip(types, turns, strict=True))
    commonest = max(Counter(turn.kind for turn in turns).values())
    sample = random.Random(0).sample(turns, min(replies, len(turns)))
    generates = sample and pipeline.bundle.recipe.generator.enabled
    return {
        "split": split,
        "bundle_version": pipeline.bundle.version,
        "recommendation": by_protocol(rankings),
        "turn_type": {
            "turns": len(turns),
            "accuracy": round(100 * right / len(turns), 2),
            "majority": round(100 * commonest / len(turns), 2),
        },
        "generation": _generation(pipeline, sample, progress) if generates else {},
        "baselines": {
            name: by_protocol([rank(t.named, k) for t, k in zip(turns, lengths, strict=True)])
            for name, rank in baselines(counted, dataset.catalog).items()
        },
    }


def _generation(
    pipeline: Pipeline, turns: Sequence[ScoredTurn], progress: Progress
) -> dict[str, float]:
    """The model picks each turn's type and item itself, as when it serves."""
    queries = [turn.query(ChatQuery, k=1) for turn in turns]
    answers = list(progress(pipeline.chat_all(queries), len(queries), "Replying"))
    plain = sum(answer.generator == "plain" for answer in answers)
    return {
        "replies": len(answers),
        **reply_scores([answer.reply for answer in answers], [turn.turn.text for turn in turns]),
        "plain": round(100 * plain / len(answers), 2),
    }
