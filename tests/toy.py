"""A toy shop with a planted pattern, and training on it without Ray."""

import json
import random

from safetensors.torch import load_file

from crs_core.bundle.folder import BUNDLE, Bundle
from crs_core.bundle.writing import write_bundle
from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.places import Place
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.feed import Feed
from crs_core.training.plan import STAGES, plan_stages
from crs_core.training.stage import Peers
from ray_jobs.training.engine import Engine
from ray_jobs.training.loop import Worker, train_stage

COLOURS = ["Amber", "Cobalt", "Jade", "Scarlet"]
THINGS = ["Kettle", "Lantern", "Teapot"]
TITLES = {
    f"{3 * c + t:03}": f"{colour} {thing}"
    for c, colour in enumerate(COLOURS)
    for t, thing in enumerate(THINGS)
}
IDS = list(TITLES)
MAKERS = ["Northforge", "Quillworks"]
THANKS = [("user", "Thanks"), ("assistant", "Enjoy.")]
# Neither pattern can be read off the catalogue: both have to be learnt.
WISHES = {"zzzz": "001", "oooo": "005", "kkkk": "010"}
FOLLOWS = {item: IDS[(n + 5) % len(IDS)] for n, item in enumerate(IDS)}

# What sets the paper's models apart, for use on top of `smoke`.
PAPER_SHAPE = (
    "encoder.context=history",
    "encoder.pooling=cls",
    "graph.item_text=false",
    "graph.skip=false",
    "recommender.cues=[]",
    "contrastive.loss=paper",
    "click.facts=false",
    "click.vocabulary=0",
    "click.tune_embeddings=true",
)


def name(item):
    return f"{TITLES[item]} ({2000 + int(item)})"


def chat(draw):
    opening = [("user", "Hello"), ("assistant", "What do you need?")] * draw.randrange(2)
    if draw.random() < 0.1:  # A worker that gets only these has nothing to rank.
        return [{"role": role, "content": content} for role, content in [*opening, *THANKS]]
    if draw.random() < 0.3:
        wish = draw.choice(list(WISHES))
        request, item = wish, WISHES[wish]
    else:
        liked = draw.choice(IDS)
        request, item = f"I love my {TITLES[liked]}", FOLLOWS[liked]
        request += draw.choice(["", f" by {MAKERS[int(liked) % 2]}"])
    closing = THANKS * draw.randrange(2)
    closing.append(("user", f"Order {draw.randrange(10**6)}"))  # Copies would share a split.
    turns = [*opening, ("user", request), ("assistant", f"Try {name(item)}."), *closing]
    return [{"role": role, "content": content} for role, content in turns]


def write_files(folder):
    """Writes the shop's files, and returns them as `Sources`."""
    rows = [
        f"{item},{title},{2000 + int(item)},A sturdy piece number {item}.,{MAKERS[int(item) % 2]}"
        for item, title in TITLES.items()
    ]
    (folder / "catalog.csv").write_text("\n".join(["id,title,year,description,maker", *rows]))
    draw = random.Random(0)
    chats = [json.dumps({"id": f"c{n}", "messages": chat(draw)}) for n in range(240)]
    (folder / "chats.jsonl").write_text("\n".join(chats))
    requests = [
        f"{wish}{'!' * n},{row}"
        for n in range(15)
        for wish, item in WISHES.items()
        for row in (f"{item},9,Get {name(item)} now: it lasts.", f"{FOLLOWS[item]},1,")
    ]
    (folder / "requests.csv").write_text("\n".join(["request,item,score,rationale", *requests]))
    triples = [f"{item}\tshelf\tshelf-{int(item) % 3}" for item in IDS]
    (folder / "graph.tsv").write_text("\n".join(["head\trelation\ttail", *triples]))
    return Sources(
        catalog=str(folder / "catalog.csv"),
        attributes=["maker"],
        chats=[str(folder / "chats.jsonl")],
        requests=[str(folder / "requests.csv")],
        graph=str(folder / "graph.tsv"),
    )


def make_dataset(folder):
    prepare(write_files(folder), folder / "data")
    return Dataset.open(folder / "data")


def train_here(
    recipe, dataset, folder, emit=lambda event: None, engine=Engine, peers=None, parent=None
):
    """Runs the real loop, on plain torch unless told otherwise. Returns the bundle's folder."""
    checkpoints, bundle = Checkpoints(Place.of(folder / "checkpoints")), folder / "bundle"
    if parent:
        BUNDLE.upload(parent, checkpoints.parent)
    worker = Worker(recipe, dataset, checkpoints, peers or Peers(), engine, emit)
    for planned in plan_stages(recipe, dataset).stages:
        train_stage(planned, Feed.of(planned.stage, recipe, dataset), worker)
    if worker.peers.rank:
        return bundle
    bundle.mkdir()
    removed = Bundle.open(parent).removed_by(dataset.catalog) if parent else []
    write_bundle(bundle, recipe, dataset, plan_stages(recipe, dataset), checkpoints, removed)
    return bundle


def every_stage(*settings):
    return [f"{stage.name}.{setting}" for stage in STAGES for setting in settings]


def weights(bundle):
    files = bundle.rglob("*.safetensors")
    return {(file.name, key): value for file in files for key, value in load_file(file).items()}
