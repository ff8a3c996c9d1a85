"""Chats with knowledge and no catalogue."""

import json
import random

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare

# `smoke`, cut to Knoformer.
ALONE = ["recommender.enabled=false", "generators=knoformer"]
# What sets the paper's model apart, for use on top of that.
PAPER_SHAPE = [
    "encoder.pooling=cls",
    *(
        f"knoformer.{setting}"
        for setting in (
            "stop=false",
            "prior=false",
            "weak_picks=first",
            "guidance=0",
            "policy_weight=1",
            "gains=false",
            "reply_passes=all",
            "tune_embeddings=true",
        )
    ),
]

ANIMALS = ["owls", "bees", "cats", "eels", "yaks", "rams"]
FACTS = [f"{animal} like {thing}" for animal in ANIMALS for thing in ("rain", "figs")]
LONG_HISTORY = [
    {"role": role, "content": f"Turn {n} goes on and on. " * 20}
    for n in range(40)
    for role in ("user", "assistant")
]
ODD_POOLS = {
    "none": [],
    "one": ["owls like rain"],
    "twice": ["owls like rain", "owls like rain", " owls  like rain", "", "bees like figs"],
    "many": [*(f"filler number {n}" for n in range(499)), "owls like rain"],
    "no words": ["...", "?!"],
}


def chat(question, reply, pool, earlier=(), **fields):
    answer = {"role": "assistant", "content": reply, "knowledge": pool, **fields}
    return [*earlier, {"role": "user", "content": question}, answer]


def ordinary_chats(count, gold=lambda pool, fact: pool.index(fact)):
    draw = random.Random(0)
    for n in range(count):
        pool = draw.sample(FACTS, 5)
        fact = draw.choice(pool)
        yield chat(f"{n}: {fact.split()[0]}?", f"Yes, {fact}.", pool, gold=gold(pool, fact))


def odd_chats():
    for name, pool in ODD_POOLS.items():
        yield chat(f"{name}: owls?", "Yes, owls like rain.", pool)
    yield chat("And owls? " * 1000, "Yes, owls like rain.", FACTS, LONG_HISTORY[:4])


def make_pools(folder, train, valid=()):
    (folder / "chats").mkdir(parents=True)
    # A chat that validation has word for word would be dropped from training.
    valid = [[*messages, {"role": "user", "content": "Bye."}] for messages in valid]
    for split, chats in (("train", train), ("valid", valid)):
        lines = [json.dumps({"id": f"{split}{n}", "messages": m}) for n, m in enumerate(chats)]
        if lines:
            (folder / "chats" / f"{split}.jsonl").write_text("\n".join(lines))
    prepare(Sources(chats=[str(folder / "chats")]), folder / "data")
    return Dataset.open(folder / "data")
