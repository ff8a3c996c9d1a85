"""A bundle's replies to scored turns, and their scores."""

import math
from collections.abc import Sequence
from typing import Any

from crs_core.evaluation.cases import ScoredTurn
from crs_core.evaluation.progress import Progress
from crs_core.evaluation.replies import f1, f1_interval, reply_scores
from crs_core.evaluation.selection import Choice, selection_scores
from crs_core.inference.pipeline import REPLY_BATCH, Pipeline
from crs_core.inference.replying import Trace
from crs_core.inference.schema import Author, ChatQuery
from crs_core.knoformer.model import Knoformer


def generation_scores(
    pipeline: Pipeline, turns: Sequence[ScoredTurn], generator: Author, progress: Progress
) -> dict[str, Any]:
    """The model picks each turn's type, item and knowledge itself, as when it serves."""
    # Neighbours share a batch, so this keeps padding short.
    turns = sorted(turns, key=lambda turn: sum(len(message.content) for message in turn.earlier))
    queries = [
        turn.query(
            ChatQuery,
            with_items=pipeline.bundle.recommends,
            k=1,
            knowledge=list(turn.knowledge),
            generator=generator,
        )
        for turn in turns
    ]
    traces = [t for _, t in progress(pipeline.trace_all(queries), len(queries), "Replying")]
    replies, said = [trace.reply.text for trace in traces], [turn.turn.text for turn in turns]
    plain = sum(trace.reply.generator == "plain" for trace in traces)
    scores = {
        "generator": generator,
        "replies": len(traces),
        **reply_scores(replies, said),
        "f1_drafts": f1([trace.draft.text for trace in traces], said),
        "plain": round(100 * plain / len(traces), 2),
        "pieces": round(sum(len(trace.draft.chosen) for trace in traces) / len(traces), 2),
        "intervals": {"f1": f1_interval(replies, said, [turn.conversation for turn in turns])},
    }
    writer = None if generator == "plain" else pipeline.replier.writers[generator]
    if isinstance(writer, Knoformer):
        scores["perplexity"] = _perplexity(writer, traces, said, progress)
    choices = [
        Choice(turn, trace.situation, trace.draft.chosen)
        for turn, trace in zip(turns, traces, strict=True)
    ]
    picks = pipeline.bundle.recipe.knoformer.picks
    return {"generation": scores, "selection": selection_scores(choices, picks)}


def _perplexity(
    model: Knoformer, traces: Sequence[Trace], said: Sequence[str], progress: Progress
) -> float:
    """Per token of the true replies, given the pieces that the model chose without seeing them."""
    situations, drafts = [t.situation for t in traces], [t.draft for t in traces]
    starts, losses = range(0, len(traces), REPLY_BATCH), []
    for start in progress(starts, len(starts), "Measuring perplexity"):
        end = start + REPLY_BATCH
        losses.append(model.loss(situations[start:end], drafts[start:end], said[start:end]))
    return round(math.exp(sum(loss for loss, _ in losses) / sum(count for _, count in losses)), 2)
