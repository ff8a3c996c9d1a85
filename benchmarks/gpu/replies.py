"""Greedy replies of a fixed length from a pool, through the Python API."""

import random
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch

import crs_core
from benchmarks.gpu.measuring import Meter, Timed, cost, timed
from benchmarks.gpu.training import ENCODER, GENERATOR, PICKS, OneGpu
from benchmarks.speed.results import Cost, Ratio
from crs_core.data.dataset import Dataset
from crs_core.inference.pipeline import Pipeline, make_query
from crs_core.inference.schema import ChatQuery
from crs_core.recipes import load_recipe
from tests.toy import train_here

TARGETS = {1: 2, 16: 4}
"""By the number of clients."""


def replies(meter: Meter, stock: Any, dataset: Dataset) -> Iterator[Ratio | Cost]:
    lengths = (f"{name}={stock.REPLY_TOKENS}" for name in ("reply_tokens", "min_reply_tokens"))
    settings = (f"picks={PICKS}", "beams=1", "max_steps=1", "validation_size=1", *lengths)
    recipe = load_recipe("knoformer-paper-seen", [f"knoformer.{each}" for each in settings])
    queries = _queries(dataset)
    models = {
        name: stock.Knoformer(ENCODER, GENERATOR, PICKS).to(OneGpu.device, dtype).eval()
        for name, dtype in (("fp32", torch.float32), ("bf16", torch.bfloat16))
    }
    with tempfile.TemporaryDirectory() as folder:
        pipeline = crs_core.load(train_here(recipe, dataset, Path(folder), peers=OneGpu()))
        # Pools repeat from turn to turn, and no request may meet a cache.
        pipeline.replier.writers["knoformer"].selector.encoder.capacity = 0
        # The counter can't see into another thread.
        stock_cost = cost(_stock(models["bf16"], queries, 1))
        for clients, target in TARGETS.items():
            # A step is one reply for each client, so many clients need fewer steps.
            brief = replace(meter, steps=max(meter.steps // clients, 1), warm_up=meter.steps)
            modes = {name: _stock(model, queries, clients) for name, model in models.items()}
            ratio = Ratio(f"Replies, clients: {clients}", "replies/s", target, [], {})
            yield from brief.compare(ratio, _own(pipeline, queries, clients), modes, stock_cost)


def _queries(dataset: Dataset) -> list[ChatQuery]:
    queries = [
        make_query(
            ChatQuery,
            [{"role": m.role, "content": m.content} for m in chat.messages[:n]],
            knowledge=list(message.knowledge),
        )
        for chat in dataset.chats("train")
        for n, message in enumerate(chat.messages)
        if n and message.knowledge
    ]
    return random.Random(0).sample(queries, len(queries))


def _own(pipeline: Pipeline, queries: list[ChatQuery], clients: int) -> Timed:
    """One batch holds all the clients' requests."""
    waiting = cycle(queries)
    return timed(lambda: len(list(pipeline.chat_all(list(islice(waiting, clients))))))


def _stock(model: Any, queries: list[ChatQuery], clients: int) -> Timed:
    """Each client has a thread, as under the baseline's server."""
    waiting, each = cycle(queries), ThreadPoolExecutor(clients).map if clients > 1 else map

    def reply(query: ChatQuery) -> str:
        return str(model.reply(" ".join(m.content for m in query.messages), query.knowledge))

    return timed(lambda: len(list(each(reply, list(islice(waiting, clients))))))
