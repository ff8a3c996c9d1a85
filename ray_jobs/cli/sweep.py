"""`crs sweep`"""

from typing import Annotated

import typer

from ray_jobs.cli.arguments import (
    DataOption,
    OverwriteOption,
    RegisterOption,
    RestartOption,
    SetOption,
)


def sweep(
    space: Annotated[
        str, typer.Argument(help="A YAML file, or one of selection, relevance, all and smoke.")
    ],
    data: DataOption,
    out: Annotated[str, typer.Option(help="Where the results go: a folder or URI.")],
    recipe: Annotated[
        str | None,
        typer.Option(
            help="What the trials vary.",
            show_default="the space's, else default, or knoformer without a catalogue",
        ),
    ] = None,
    trials: Annotated[int | None, typer.Option(min=1, show_default="the space's")] = None,
    workers: Annotated[
        int | None,
        typer.Option(min=1, help="For each trial.", show_default="its share of the GPUs, else one"),
    ] = None,
    concurrent: Annotated[int, typer.Option(min=1, help="Trials at a time.")] = 1,
    confirm: Annotated[
        bool, typer.Option("--confirm", help="Rerun the best and the base recipe on three seeds.")
    ] = False,
    settings: SetOption = None,
    overwrite: OverwriteOption = False,
    restart: RestartOption = False,
    register: RegisterOption = None,
) -> None:
    """Search a recipe's options on validation, and write the best recipe and its bundle.

    After a crash, the same command goes on where it was.
    """
    from crs_core.places import Place
    from crs_core.recipes import load_recipe
    from ray_jobs.order import Order, open_dataset
    from ray_jobs.runtime import isolate
    from ray_jobs.sweep import SWEEP
    from tune_spaces import load_space

    searched, dataset = load_space(space), open_dataset(data)
    usual = "default" if dataset.counts["catalog"] else "knoformer"
    base = load_recipe(recipe or searched.recipe or usual, settings or ())
    order = Order(Place.of(data), Place.of(out), workers, overwrite, restart, register)
    SWEEP.check_free(out, overwrite)
    isolate()
    from ray_jobs.sweep.driver import Effort
    from ray_jobs.sweep.driver import sweep as run

    print(
        run(searched, base, dataset, order, Effort(trials or searched.trials, concurrent, confirm))
    )
    print(f"Wrote {order.out}, with the best recipe in best.yaml and its bundle in best")
