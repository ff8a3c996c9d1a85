"""`crs evaluate`"""

import json
import sys
from collections.abc import Iterable
from typing import Annotated, Any

import typer

from crs_core.data.records import Split
from ray_jobs.cli.arguments import BundleArgument, DataOption, JsonOption


def evaluate(
    bundle: BundleArgument,
    data: DataOption,
    split: Annotated[Split, typer.Option(help="The chats to score on.")] = "test",
    replies: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="How many turns are sampled for the scores of replies and of selection.",
            show_default="500 with a recommender, else all",
        ),
    ] = None,
    generator: Annotated[
        str | None,
        typer.Option(help="One of the bundle's generators, or plain.", show_default="its first"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Score a bundle's recommendations, replies and choice of knowledge, beside baselines."""
    from rich.console import Console
    from rich.progress import track

    from crs_core import load
    from crs_core.data.dataset import Dataset
    from crs_core.evaluation.scores import evaluate_bundle
    from ray_jobs.cli.score_tables import score_tables

    def progress(steps: Iterable[Any], total: int, what: str) -> Iterable[Any]:
        console = Console(stderr=True)
        return track(steps, what, total, console=console, disable=not sys.stderr.isatty())

    scores = evaluate_bundle(load(bundle), Dataset.open(data), split, replies, generator, progress)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        Console(markup=False, highlight=False).print(*score_tables(scores), sep="\n")
