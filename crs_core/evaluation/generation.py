"""A bundle's replies to scored turns, and their scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from crs_core.bundle.folder import Bundle
from crs_core.evaluation.cases import ScoredTurn
from crs_core.evaluation.replies import f1, f1_interval, reply_scores
from crs_core.evaluation.selection import Choice, selection_scores
from crs_core.evaluation.spreading import Spread, chunked
from crs_core.grounding.records import LossReporter
from crs_core.inference.pipeline import REPLY_BATCH, Pipeline
from crs_core.inference.replying import Trace
from crs_core.inference.schema import Author, ChatQuery


@dataclass(frozen=True)
class Replied:
    turn: ScoredTurn
    trace: Trace


def generation_scores(
    bundle: Bundle, turns: Sequence[ScoredTurn], generator: Author, spread: Spread
) -> tuple[dict[str, Any], list[Replied]]:
    """The model picks each turn's type, item and knowledge itself, as when it serves."""
    # Neighbours share a batch, so this keeps padding short.
    turns = sorted(turns, key=lambda turn: sum(len(message.content) for message in turn.earlier))
    queries = [
        turn.query(
            ChatQuery,
            with_items=bundle.recommends,
            k=1,
            knowledge=list(turn.knowledge),
            generator=generator,
        )
        for turn in turns
    ]
    said = [turn.turn.text for turn in turns]
    chunks = list(spread(_reply, chunked(list(zip(queries, said, strict=True))), "Replying"))
    traces = [trace for traces, _ in chunks for trace in traces]
    replies = [trace.reply.text for trace in traces]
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
    if losses := [loss for _, losses in chunks for loss in losses]:
        total, tokens = map(sum, zip(*losses, strict=True))
        scores["perplexity"] = round(math.exp(total / tokens), 2)
    choices = [
        Choice(turn, trace.situation, trace.draft.chosen)
        for turn, trace in zip(turns, traces, strict=True)
    ]
    picks = bundle.recipe.knoformer.picks
    replied = list(map(Replied, turns, traces))
    return {"generation": scores, "selection": selection_scores(choices, picks)}, replied


def _reply(
    pipeline: Pipeline, chunk: Sequence[tuple[ChatQuery, str]]
) -> tuple[list[Trace], list[tuple[float, int]]]:
    """With the loss on the true replies, given the pieces that were chosen without them."""
    queries, said = zip(*chunk, strict=True)
    traces = [trace for _, trace in pipeline.trace_all(queries)]
    losses: list[tuple[float, int]] = []
    if isinstance(model := pipeline.replier.writers.get(queries[0].generator), LossReporter):
        situations, drafts = [t.situation for t in traces], [t.draft for t in traces]
        for start in range(0, len(traces), REPLY_BATCH):
            rows = slice(start, start + REPLY_BATCH)
            losses.append(model.loss(situations[rows], drafts[rows], said[rows]))
    return traces, losses
