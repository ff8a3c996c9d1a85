"""All of a bundle's scores. Answers come from the pipeline that also serves."""

import random
from collections.abc import Sequence
from typing import Any

from crs_core.bundle.folder import Bundle
from crs_core.data.dataset import Dataset
from crs_core.data.records import SPLITS, Split
from crs_core.errors import UserError
from crs_core.evaluation.cases import ScoredTurn, scored_turns
from crs_core.evaluation.generation import generation_scores
from crs_core.evaluation.recommendation import recommendation_scores
from crs_core.evaluation.spreading import Spread, here
from crs_core.inference.pipeline import Pipeline
from crs_core.inference.schema import Author

# Beside a recommender, replies are the lesser score and by far the slower.
SAMPLE = 500


def evaluate_bundle(
    pipeline: Pipeline,
    dataset: Dataset,
    split: Split,
    replies: int | None = None,
    generator: str | None = None,
    spread: Spread | None = None,
) -> dict[str, Any]:
    """A section that doesn't apply to the bundle or the dataset is empty."""
    bundle, spread = pipeline.bundle, spread or here(pipeline)
    author, turns = _author(bundle, generator), _turns(dataset, split)
    scores: dict[str, Any] = {
        "split": split,
        "bundle_version": bundle.version,
        "recommendation": {},
        "generation": {},
        "selection": {},
        "baselines": {},
    }
    if bundle.recommends:
        scores |= recommendation_scores(bundle, dataset, split, turns, spread)
    if replies is None:
        replies = SAMPLE if bundle.recommends else len(turns)
    if author and (sample := _sample(turns, replies)):
        scores |= generation_scores(bundle, sample, author, spread)
    return scores


def _author(bundle: Bundle, name: str | None) -> Author | None:
    if name is None:
        return next(iter(bundle.generators), None)
    known: tuple[Author, ...] = (*bundle.generators, "plain")
    if name not in known:
        raise UserError(f'--generator: this bundle has no "{name}". It has: {", ".join(known)}.')
    return known[known.index(name)]


def _turns(dataset: Dataset, split: Split) -> list[ScoredTurn]:
    if turns := list(scored_turns(dataset.chats(split), dataset.linker)):
        return turns
    others = [other for other in SPLITS if other != split and dataset.counts.get(f"chats.{other}")]
    fix = f"Give --split one of: {', '.join(others)}." if others else "Prepare it with --chats."
    raise UserError(f'The dataset has no replies in its "{split}" split. {fix}')


def _sample(turns: Sequence[ScoredTurn], size: int) -> list[ScoredTurn]:
    spoken = [turn for turn in turns if turn.turn.text]
    return random.Random(0).sample(spoken, min(size, len(spoken)))
