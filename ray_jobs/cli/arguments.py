"""Arguments that several verbs take."""

from typing import Annotated

import typer

BundleArgument = Annotated[str, typer.Argument(help="A bundle's folder or URI.")]
DataOption = Annotated[str, typer.Option(help="A dataset from `crs prepare`.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
