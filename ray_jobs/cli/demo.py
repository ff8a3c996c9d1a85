"""`crs demo`"""

import os
import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from ray_jobs.cli.train import train


def demo(
    out: Annotated[Path, typer.Option(help="The folder for its dataset and bundle.")] = Path(
        "demo"
    ),
    recipe: Annotated[str, typer.Option(help="The recipe to train.")] = "demo",
    stay: Annotated[
        bool | None,
        typer.Option(
            "--stay/--no-stay",
            help="Keep serving the chat page until Ctrl-C. By default, only in a terminal.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Train on the shipped sample, show a conversation, and serve the chat page."""
    from crs_core.sample import prepare_sample
    from ray_jobs.serving import endpoint

    data, bundle = str(out / "data"), str(out / "bundle")
    print("Preparing the model-written sample.", file=sys.stderr)
    prepare_sample(data)
    train(data, bundle, recipe, overwrite=True)

    print("Starting the endpoint.", file=sys.stderr)
    with endpoint(bundle, port=0) as url:
        _converse(url)
        print(f"In a terminal:  {sys.argv[0]} chat {bundle}")
        print(f"In a browser:   {sys.argv[0]} serve {bundle}", flush=True)
        if attended() if stay is None else stay:
            print(f"\nThe chat page is at {url}/", flush=True)
            print("Press Ctrl-C to stop.", file=sys.stderr)
            # Short sleeps, as a signal that lands on one of Ray's threads doesn't wake this one.
            while True:
                time.sleep(0.2)


def attended() -> bool:
    """Whether someone is there to press Ctrl-C. Some CI services give their jobs a terminal."""
    return os.isatty(0) and os.isatty(1) and not os.environ.get("CI")


def _converse(url: str) -> None:
    import httpx

    from crs_core.data.report import printable
    from crs_core.inference.schema import ChatAnswer
    from crs_core.sample import sample_conversation
    from serve_app.access import api_key

    headers = {b"Authorization": os.fsencode(f"Bearer {api_key()}")} if api_key() else {}
    print(f"\nA conversation with {url}/v1/chat:\n")
    messages: list[dict[str, object]] = []
    with httpx.Client(headers=headers, timeout=120, trust_env=False) as client:
        for line in sample_conversation():
            messages.append({"role": "user", "content": line})
            response = client.post(f"{url}/v1/chat", json={"messages": messages})
            answer = ChatAnswer.model_validate(response.raise_for_status().json())
            print(f"you: {line}\ncrs: {printable(answer.reply)}\n", flush=True)
            messages.append(answer.as_message())
