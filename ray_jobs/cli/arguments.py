"""Arguments that several verbs take."""

from typing import Annotated

import typer

from crs_core.errors import UserError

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
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME=HEADER", help="Read a column under another header. Repeatable."),
]
EncodingOption = Annotated[
    str, typer.Option(metavar="NAME", help="The encoding of the CSV and TSV files.")
]


def column_pairs(pairs: list[str] | None) -> dict[str, str]:
    columns: dict[str, str] = {}
    for pair in pairs or ():
        name, _, header = map(str.strip, pair.partition("="))
        if not name or not header:
            raise UserError(f"--column {pair}: write it as NAME=HEADER, such as title=Name.")
        if columns.setdefault(name, header) != header:
            raise UserError(f"--column maps {name} twice. Give the files the same header.")
    return columns
