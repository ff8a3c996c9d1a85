"""`crs recommend`"""

from typing import Annotated

import typer

from crs_core.errors import UserError
from ray_jobs.cli.arguments import BundleArgument, JsonOption


def recommend(
    bundle: BundleArgument,
    text: Annotated[str | None, typer.Argument(help="What a user says.")] = None,
    chats: Annotated[
        str | None, typer.Option("--input", help="A chats file, to rank after each conversation.")
    ] = None,
    k: Annotated[int, typer.Option(help="How many items.")] = 10,
    as_json: JsonOption = False,
) -> None:
    """Rank the catalogue for a message, or for each conversation in a file.

    With --input and --json it prints a line a conversation, in the file's order.
    """
    from crs_core.data.report import printable
    from crs_core.inference.pipeline import make_query
    from crs_core.inference.schema import Query
    from ray_jobs.bundles import load

    if (text is None) == (chats is None):
        raise UserError('Give either a "text" or --input CHATS.')
    pipeline = load(bundle)
    queries = [] if text is None else [make_query(Query, text, k=k)]
    conversations = []
    if chats:
        from crs_core.data.formats import read_conversations

        conversations = read_conversations(chats)
    for chat in conversations:
        messages = [{"role": m.role, "content": m.content, "items": m.items} for m in chat.messages]
        try:
            queries.append(make_query(Query, messages, k=k))
            queries[-1].check(pipeline.bundle)
        except UserError as error:
            raise UserError(f'{chats}, conversation "{printable(chat.id)}": {error}') from None

    for number, result in enumerate(pipeline.recommend_all(queries)):
        if as_json:
            print(result.model_dump_json())
            continue
        if conversations:
            print(f"Conversation {printable(conversations[number].id)}")
        for rank, item in enumerate(result.items, 1):
            name = pipeline.bundle.catalog[item.id].name
            print(printable(f"{rank:3}  {item.score:6.1%}  {name}  [{item.id}]"))
