"""`crs prepare`."""

from typing import Annotated

from typer import Option

from ray_jobs.cli.arguments import ColumnOption, EncodingOption, column_pairs
from ray_jobs.cli.showing import show


def prepare(
    out: Annotated[str, Option(metavar="DATA", help="The folder or URI to write.")],
    catalog: Annotated[
        str | None,
        Option(metavar="F", help="Items: id, title, and optionally year, description, popularity."),
    ] = None,
    attributes: Annotated[
        list[str] | None,
        Option(metavar="A,B", help="Catalogue columns to keep as relations, facts and filters."),
    ] = None,
    chats: Annotated[
        list[str] | None,
        Option(
            metavar="[FORMAT:]F",
            help="Rows of conversation_id, role, content, or JSON lines of id and messages. "
            "A message may have knowledge and gold. FORMAT is redial, wizard or holl-e, and "
            "`redial:` or `wizard:` alone downloads the set. Repeatable.",
        ),
    ] = None,
    requests: Annotated[
        list[str] | None,
        Option(
            metavar="[FORMAT:]F",
            help="Rows of request, item, score, rationale, or `reddit:F`. Repeatable.",
        ),
    ] = None,
    explanations: Annotated[
        list[str] | None, Option(metavar="F", help="Chats that train generators only. Repeatable.")
    ] = None,
    graph: Annotated[
        str | None, Option(metavar="F", help="Rows of head, relation, tail, with items by id.")
    ] = None,
    column: ColumnOption = None,
    encoding: EncodingOption = "utf-8",
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace a dataset that is already at --out.")
    ] = False,
) -> None:
    """Turn a catalogue, chats and requests into a dataset, and report what was read.

    Files are CSV, TSV, JSON Lines or Parquet, plain or gzipped. A folder with train.*, valid.*
    and test.* keeps those splits, and valid-unseen.* and test-unseen.* too. Chats with
    knowledge need no catalogue. E-mail addresses, phone numbers and long digit strings are masked.
    """
    from crs_core.data import prepare as preparation

    names = (name.strip() for option in attributes or () for name in option.split(","))
    sources = preparation.Sources(
        catalog=catalog,
        attributes=tuple(filter(None, names)),
        columns=column_pairs(column),
        chats=chats or (),
        requests=requests or (),
        explanations=explanations or (),
        graph=graph,
        encoding=encoding,
    )
    show(preparation.prepare(sources, out, overwrite))
