"""`crs evaluate`"""

import json
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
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
    workers: Annotated[
        int | None,
        typer.Option(min=1, show_default="this process, or on a cluster one for each GPU"),
    ] = None,
    report: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="Also write an HTML page with plots and examples. It quotes the chats.",
        ),
    ] = None,
    fp32: Annotated[
        bool, typer.Option("--fp32", help="Score the trained weights, and not the int8 exports.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Score a bundle's recommendations, replies and choice of knowledge, beside baselines."""
    from ray_jobs.runtime import isolate, joins_a_cluster

    isolate()
    from crs_core.evaluation.report.destination import report_place

    place = None if report is None else report_place(report)
    from rich.console import Console
    from rich.progress import track

    from crs_core.evaluation.scores import examine_bundle
    from crs_core.evaluation.spreading import here
    from crs_core.storage import shown_as
    from ray_jobs.bundles import located
    from ray_jobs.cli.score_tables import score_tables
    from ray_jobs.order import open_dataset

    pipeline, locate = located(bundle, fp32)
    dataset, spread = open_dataset(data), here(pipeline)

    def shown(work: Any, chunks: Sequence[Any], what: str) -> Iterable[Any]:
        results, quiet = spread(work, chunks, what), not sys.stderr.isatty()
        return track(results, what, len(chunks), console=Console(stderr=True), disable=quiet)

    with ExitStack() as stack:
        if (workers or 1) > 1 or joins_a_cluster():
            from ray_jobs.evaluating import on_workers

            spread = stack.enter_context(on_workers(locate, pipeline.bundle, workers))
        findings = examine_bundle(pipeline, dataset, split, replies, generator, shown)
    if as_json:
        print(json.dumps(findings.scores, indent=2))
    else:
        Console(markup=False, highlight=False).print(*score_tables(findings.scores), sep="\n")
    if place:
        from crs_core.evaluation.report.page import report_page

        with place.writing() as file:
            page = report_page(findings, shown_as(bundle), shown_as(data))
            file.write_text(page, encoding="utf-8", errors="replace")
        print(f"Wrote the report to {place}", file=sys.stderr)
