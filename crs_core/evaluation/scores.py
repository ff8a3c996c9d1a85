"""All of a bundle's scores. Answers come from the pipeline that also serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crs_core.bundle.folder import Bundle
from crs_core.data.dataset import Dataset
from crs_core.data.records import SPLITS, Split
from crs_core.errors import UserError
from crs_core.evaluation.cases import sampled, scored_chats, scored_turns
from crs_core.evaluation.generation import Replied, generation_scores
from crs_core.evaluation.recommendation import Ranked, recommendation_scores
from crs_core.evaluation.removed import left_out, removed_items, without
from crs_core.evaluation.spreading import Spread, here
from crs_core.inference.device import best_device
from crs_core.inference.pipeline import Pipeline
from crs_core.inference.schema import Author
from crs_core.int8.session import exports_in

# Beside a recommender, replies are the lesser score and by far the slower.
SAMPLE = 500


@dataclass(frozen=True)
class Findings:
    """The scores, and the answers that they were counted from."""

    scores: dict[str, Any]
    ranked: Ranked | None
    replied: Sequence[Replied]


def examine_bundle(
    pipeline: Pipeline,
    dataset: Dataset,
    split: Split,
    replies: int | None = None,
    generator: str | None = None,
    spread: Spread | None = None,
) -> Findings:
    """A section of the scores that doesn't apply to the bundle or the dataset is empty."""
    bundle, spread = pipeline.bundle, spread or here(pipeline)
    author = _author(bundle, generator)
    removed = removed_items(dataset.catalog, bundle.catalog) if bundle.recommends else set()
    synthetic = bool(dataset.catalog) and not dataset.chat_count
    chats = scored_chats(dataset, split, synthetic)
    if not (turns := list(scored_turns(chats, dataset.linker))):
        raise _no_replies(dataset, split)
    scores: dict[str, Any] = {
        "split": split,
        "synthetic": synthetic,
        "bundle_version": bundle.version,
        "int8": bundle.int8_on(best_device().type) and any(exports_in(bundle.folder).values()),
        "left_out": left_out(removed, chats, turns),
        "recommendation": {},
        "generation": {},
        "selection": {},
        "baselines": {},
    }
    turns = [without(removed, turn) for turn in turns]
    ranked, replied = None, list[Replied]()
    if bundle.recommends:
        sections, ranked = recommendation_scores(pipeline, dataset, split, turns, spread)
        scores |= sections
    if replies is None:
        replies = SAMPLE if bundle.recommends else len(turns)
    if author and (sample := sampled([turn for turn in turns if turn.turn.text], replies)):
        sections, replied = generation_scores(bundle, sample, author, spread)
        scores |= sections
    return Findings(scores, ranked, replied)


def _author(bundle: Bundle, name: str | None) -> Author | None:
    if name is None:
        return next(iter(bundle.generators), None)
    known: tuple[Author, ...] = (*bundle.generators, "plain")
    if name not in known:
        raise UserError(f'--generator: this bundle has no "{name}". It has: {", ".join(known)}.')
    return known[known.index(name)]


def _no_replies(dataset: Dataset, split: Split) -> UserError:
    others = [other for other in SPLITS if other != split and dataset.counts.get(f"chats.{other}")]
    fix = f"Give --split one of: {', '.join(others)}." if others else "Prepare it with --chats."
    return UserError(f'The dataset has no replies in its "{split}" split. {fix}')
