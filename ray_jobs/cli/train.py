"""`crs train`"""

from typing import Annotated

import typer

from ray_jobs.cli.arguments import (
    DataOption,
    OverwriteOption,
    RegisterOption,
    RestartOption,
    SetOption,
    WorkersOption,
)


def train(
    data: DataOption,
    out: Annotated[str, typer.Option(help="Where the bundle goes: a folder or URI.")],
    recipe: Annotated[
        str | None,
        typer.Argument(
            help="A YAML file, or a shipped name such as default or knoformer.",
            show_default="that of --from, or else default",
        ),
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option("--from", metavar="BUNDLE", help="Go on from this bundle's weights."),
    ] = None,
    workers: WorkersOption = None,
    settings: SetOption = None,
    overwrite: OverwriteOption = False,
    restart: RestartOption = False,
    register: RegisterOption = None,
) -> None:
    """Train a recipe on a dataset, and write a bundle.

    After a crash, the same command goes on from the last checkpoint.
    """
    from crs_core.bundle.continuing import continued
    from crs_core.bundle.folder import BUNDLE
    from crs_core.places import Place
    from crs_core.practice.needs import is_synthetic
    from crs_core.recipes import load_recipe
    from crs_core.storage import shown_as
    from ray_jobs.bundles import load
    from ray_jobs.order import Order, open_dataset
    from ray_jobs.runtime import isolate

    parent = load(origin).bundle if origin else None
    if parent:
        options = continued(parent, recipe, settings or ())
    else:
        options = load_recipe(recipe or "default", settings or ())
    dataset = open_dataset(data)
    order = Order(Place.of(data), Place.of(out), workers, overwrite, restart, register)
    BUNDLE.check_free(out, overwrite)
    isolate()
    from crs_core.evaluation.closing import closing_words
    from ray_jobs.training.driver import train_bundle

    scores = train_bundle(options, dataset, order, parent)
    kind = "synthetic" if is_synthetic(options, dataset) else "validation"
    print(f"Kept, with their {kind} scores:")
    for stage, best in scores.items():
        shown = (f"{name} {round(x, 2):g}" for name, x in best.items() if "_per_s" not in name)
        print(f"  {stage}:", "  ".join(shown))
    print(f"Wrote {shown_as(out)}", flush=True)
    for line in closing_words(load(out), dataset):
        print(line)
