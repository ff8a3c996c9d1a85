"""What `crs train` ends on: the new bundle against popularity, on a sample of validation."""

from collections.abc import Iterator

from crs_core.data.dataset import Dataset
from crs_core.evaluation.cases import NEW, sampled, scored_chats, scored_turns
from crs_core.evaluation.recommendation import recommendation_scores
from crs_core.evaluation.spreading import here
from crs_core.evaluation.summary import popularity_caveats, verdict
from crs_core.inference.pipeline import Pipeline

MOST_CHATS = 300


def closing_words(pipeline: Pipeline, dataset: Dataset) -> Iterator[str]:
    if not pipeline.bundle.recommends:
        return
    synthetic = pipeline.bundle.manifest["synthetic"]
    chats = sampled(scored_chats(dataset, "valid", synthetic), MOST_CHATS)
    if not (turns := [turn for turn in scored_turns(chats, dataset.linker) if NEW.targets(turn)]):
        yield "It was not compared with popularity, since no validation chat recommends an item."
        return
    scores, _ = recommendation_scores(pipeline, dataset, "valid", turns, here(pipeline))
    if found := verdict(scores):
        source = "practice chats (synthetic)" if synthetic else "validation chats"
        yield f"On {source}: {found.headline}"
        yield found.detail
        yield from popularity_caveats(scores)
        if found.outcome == "behind":
            yield "It lost. `crs evaluate --split valid --report FILE` shows where."
