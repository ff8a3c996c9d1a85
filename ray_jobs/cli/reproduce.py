"""`crs reproduce`"""

from typing import Annotated

import typer

from ray_jobs.cli.arguments import SetOption, WorkersOption


def reproduce(
    paper: Annotated[str, typer.Argument(help="click or knoformer.")],
    data: Annotated[
        list[str],
        typer.Option(
            metavar="[NAME=]DATASET",
            help="From `crs prepare`: redial for click, and wizard, holl-e or both for knoformer.",
        ),
    ],
    out: Annotated[str, typer.Option(help="Where the results go: a folder or URI.")],
    workers: WorkersOption = None,
    settings: SetOption = None,
    smoke: Annotated[
        bool, typer.Option("--smoke", help="Tiny models, a few steps and few cases.")
    ] = False,
) -> None:
    """Train a paper's recipe and ablations, and print its tables with our figures beside its own.

    After a crash, the same command does only what is left.
    """
    from crs_core.places import Place
    from ray_jobs.order import check_lasting
    from ray_jobs.reproduce.papers import load_paper
    from ray_jobs.runtime import isolate

    published, place = load_paper(paper), Place.of(out)
    check_lasting(place)
    isolate()
    from ray_jobs.reproduce.driver import reproduce as run
    from ray_jobs.reproduce.study import Study

    run(Study.of(published, data, settings or (), smoke), place, workers)
