"""Arguments that several verbs take."""

from typing import Annotated

import typer

BundleArgument = Annotated[str, typer.Argument(help="A folder, a URI or models:/NAME@ALIAS.")]
DataOption = Annotated[str, typer.Option(help="A dataset from `crs prepare`.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, show_default="one for each GPU, or else one")
]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change an option.")
]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace an old --out.")]
RestartOption = Annotated[
    bool,
    typer.Option("--restart", help="Give up an unfinished run that had other options or data."),
]
RegisterOption = Annotated[
    str | None, typer.Option(metavar="NAME[@ALIAS]", help="Add the bundle to MLflow's registry.")
]
