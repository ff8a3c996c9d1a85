"""How well items that came by `crs update` are recommended, beside a frozen encoder.

    python benchmarks/added_items.py hide catalog.csv most.csv
    (prepare and train with most.csv, update with catalog.csv, and prepare with catalog.csv)
    python benchmarks/added_items.py score BEFORE AFTER --data DATA

Cases are those of the `new` protocol whose target was added.
"""

import csv
import zlib
from pathlib import Path

import numpy as np
import typer

import crs_core
from crs_core.data.dataset import Dataset
from crs_core.evaluation.cases import NEW, scored_turns
from crs_core.evaluation.cosines import cosines
from crs_core.evaluation.spreading import here
from crs_core.inference.schema import Query

TOP = 10

app = typer.Typer(help=__doc__)


@app.command()
def hide(catalog: Path, out: Path) -> None:
    """Leaves out a tenth of the rows, by a hash of their first cell."""
    with catalog.open(newline="") as whole, out.open("w", newline="") as most:
        header, *rows = csv.reader(whole)
        csv.writer(most).writerows([header, *(r for r in rows if zlib.crc32(r[0].encode()) % 10)])


@app.command()
def score(before: str, after: str, data: str = typer.Option(), split: str = "test") -> None:
    known, pipeline = crs_core.load(before).bundle.catalog, crs_core.load(after)
    dataset, ids = Dataset.open(data), np.array(list(pipeline.bundle.catalog.rows))
    turns = scored_turns(dataset.chats(split), dataset.linker)
    cases = [(turn, item) for turn in turns for item in NEW.targets(turn) if item not in known]
    print(f"{len(cases):,} cases, on {sum(i not in known for i in ids):,} added items")

    encoded = cosines(pipeline, [turn.earlier for turn, _ in cases], here(pipeline))
    nearest = [ids[np.argsort(-row)].tolist() for row in encoded]
    for among, barred in (("the added items", list(known.rows)), ("all items", [])):
        queries = [turn.query(Query, k=TOP, exclude_ids=barred) for turn, _ in cases]
        own = [[item.id for item in answer.items] for answer in pipeline.recommend_all(queries)]
        frozen = []
        for ranking, (turn, _) in zip(nearest, cases, strict=True):
            left_out = {*barred, *turn.named}
            frozen.append([item for item in ranking if item not in left_out][:TOP])
        for name, tops in (("bundle", own), ("frozen encoder", frozen)):
            hits = np.mean([item in top for (_, item), top in zip(cases, tops, strict=True)])
            places = np.mean([item not in known for top in tops for item in top])
            print(
                f"Among {among}, {name}: Recall@{TOP} {hits:.1%}, added in {places:.1%} of places"
            )


if __name__ == "__main__":
    app()
