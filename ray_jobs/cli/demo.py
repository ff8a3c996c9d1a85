"""`crs demo`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ray_jobs.cli.train import train


def demo(
    out: Annotated[Path, typer.Option(help="The folder for its dataset and bundle.")] = Path(
        "demo"
    ),
    recipe: Annotated[str, typer.Option(help="The recipe to train.")] = "demo",
) -> None:
    """Train on the shipped sample, serve the bundle, and show a conversation with it."""
    import httpx

    from crs_core.data.report import printable
    from crs_core.inference.schema import ChatAnswer
    from crs_core.sample import prepare_sample, sample_conversation
    from ray_jobs.serving import endpoint

    data, bundle = str(out / "data"), str(out / "bundle")
    print("Preparing the model-written sample.", file=sys.stderr)
    prepare_sample(data)
    train(data, bundle, recipe, overwrite=True)

    print("Starting the endpoint.", file=sys.stderr)
    with endpoint(bundle, port=0) as url, httpx.Client(timeout=120, trust_env=False) as client:
        print(f"\nA conversation with {url}/v1/chat:\n")
        messages: list[dict[str, object]] = []
        for line in sample_conversation():
            messages.append({"role": "user", "content": line})
            response = client.post(f"{url}/v1/chat", json={"messages": messages})
            answer = ChatAnswer.model_validate(response.raise_for_status().json())
            print(f"you: {line}\ncrs: {printable(answer.reply)}\n", flush=True)
            messages.append(answer.as_message())
    print(f"Talk to it:  {sys.argv[0]} chat {bundle}\nServe it:    {sys.argv[0]} serve {bundle}")
