"""`crs evaluate`"""

import json
import sys
from collections.abc import Iterable
from typing import Annotated, Any, Literal

import typer

from ray_jobs.cli.arguments import BundleArgument, DataOption, JsonOption


def evaluate(
    bundle: BundleArgument,
    data: DataOption,
    split: Annotated[Literal["train", "valid", "test"], typer.Option()] = "test",
    replies: Annotated[
        int, typer.Option(min=0, help="How many turns are sampled for the reply metrics.")
    ] = 500,
    as_json: JsonOption = False,
) -> None:
    """Score a bundle's recommendations and replies on a dataset, beside baselines."""
    from rich.console import Console
    from rich.progress import track

    from crs_core import load
    from crs_core.data.dataset import Dataset
    from crs_core.evaluation.scores import evaluate_bundle
    from ray_jobs.cli.score_tables import score_tables

    def progress(steps: Iterable[Any], total: int, what: str) -> Iterable[Any]:
        console = Console(stderr=True)
        return track(steps, what, total, console=console, disable=not sys.stderr.isatty())

    scores = evaluate_bundle(load(bundle), Dataset.open(data), split, replies, progress)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        Console(markup=False, highlight=False).print(*score_tables(scores), sep="\n")
