"""`crs doctor`"""

from typing import Annotated

import typer

from crs_core.errors import UserError


def doctor(
    storage: Annotated[
        str | None, typer.Option(help="A folder or URI that every node should read and write.")
    ] = None,
    recipe: Annotated[str, typer.Option(help="Each node loads this recipe's models.")] = "default",
    workers: Annotated[
        int | None, typer.Option(min=1, show_default="one for each GPU, or else for each node")
    ] = None,
) -> None:
    """Check each node's CUDA, storage, MLflow and models, and take a sharded step of each stage.

    Submit it as a job to check a cluster.
    """
    from textwrap import indent

    from crs_core.places import Place
    from crs_core.recipes import load_recipe
    from ray_jobs.runtime import isolate

    options, place = load_recipe(recipe), Place.of(storage) if storage else None
    isolate()
    from ray_jobs.doctor.examination import examine

    failed = 0
    for found in examine(options, place, workers):
        if isinstance(found, str):
            print(found, flush=True)
            continue
        failed += not found.ok
        text = indent(found.text, " " * 22).lstrip()
        print(f"  {'ok' if found.ok else 'FAILED':7}{found.subject:13}{text}", flush=True)
    if failed:
        raise UserError(f"{failed} of the checks failed.")
    print("All is well." if place else "All is well. Give --storage to check shared storage too.")
