"""`crs train`"""

from typing import Annotated

import typer

from ray_jobs.cli.arguments import DataOption


def train(
    recipe: Annotated[
        str, typer.Argument(help="A YAML file, or a shipped name such as default or knoformer.")
    ],
    data: DataOption,
    out: Annotated[str, typer.Option(help="Where the bundle goes: a folder or URI.")],
    workers: Annotated[
        int | None, typer.Option(min=1, help="[default: one for each GPU, or else one]")
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change an option.")
    ] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an old bundle.")] = False,
) -> None:
    """Train a recipe on a dataset, and write a bundle.

    After a crash, the same command goes on from the last finished stage.
    """
    from crs_core.bundle.folder import BUNDLE
    from crs_core.data.dataset import Dataset
    from crs_core.recipes import load_recipe
    from ray_jobs.runtime import isolate

    options = load_recipe(recipe, settings or ())
    dataset = Dataset.open(data)
    BUNDLE.check_free(out, overwrite)
    isolate()
    from ray_jobs.training.driver import train_bundle

    scores = train_bundle(options, dataset, data, out, workers, overwrite)
    print("Kept, with their validation scores:")
    for stage, best in scores.items():
        print(f"  {stage}:", "  ".join(f"{name} {round(x, 2):g}" for name, x in best.items()))
    print(f"Wrote {out}")
