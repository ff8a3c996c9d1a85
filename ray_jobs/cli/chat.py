"""`crs chat`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from crs_core.errors import UserError
from ray_jobs.cli.arguments import BundleArgument

HINT = "Say what you are looking for. /new starts over, and /quit ends."


def chat(
    bundle: BundleArgument,
    knowledge: Annotated[
        Path | None,
        typer.Option(
            exists=True, dir_okay=False, help="Text that replies may use, a piece a line."
        ),
    ] = None,
) -> None:
    """Talk to a bundle in the terminal. /new starts over, and /quit or Ctrl-D ends."""
    from crs_core.data.facts import is_blank
    from crs_core.data.files import decode, read_bytes
    from crs_core.data.report import printable
    from ray_jobs.bundles import load

    pipeline = load(bundle)
    text = decode(knowledge, read_bytes(knowledge)) if knowledge else ""
    pieces = [line for line in text.splitlines() if not is_blank(line)]
    pipeline.chat("Hello", knowledge=pieces)  # Loads the models before the first prompt.
    if not (pipeline.bundle.recommends or pieces):
        print("This bundle has no catalogue. Give it facts with --knowledge.", file=sys.stderr)
    print(HINT, file=sys.stderr)
    messages: list[dict[str, object]] = []
    while (line := _ask()) != "/quit":
        if line == "/new":
            messages = []
        elif line.startswith("/"):
            print(HINT, file=sys.stderr)
        elif line:
            said: dict[str, object] = {"role": "user", "content": line}
            try:
                answer = pipeline.chat([*messages, said], k=1, knowledge=pieces)
            except UserError as error:
                print(f"Error: {error}", file=sys.stderr)
                continue
            print(printable(answer.reply), flush=True)
            messages += [said, answer.as_message()]


def _ask() -> str:
    try:
        return input("> " if sys.stdin.isatty() else "").strip()
    except EOFError:
        return "/quit"
