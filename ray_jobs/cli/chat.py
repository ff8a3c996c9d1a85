"""`crs chat`"""

import sys

from crs_core.errors import UserError
from ray_jobs.cli.arguments import BundleArgument

HINT = "Say what you are looking for. /new starts over, and /quit ends."


def chat(bundle: BundleArgument) -> None:
    """Talk to a bundle in the terminal. /new starts over, and /quit or Ctrl-D ends."""
    from crs_core import load
    from crs_core.data.report import printable

    pipeline = load(bundle)
    pipeline.chat("Hello")  # Loads the models before the first prompt.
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
                answer = pipeline.chat([*messages, said], k=1)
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
