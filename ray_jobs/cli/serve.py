"""`crs serve`."""

from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from crs_core.errors import UserError

if TYPE_CHECKING:
    from ray_jobs.serving import Server
    from serve_app.sizing import Sizing

EXAMPLE = '{"messages": [{"role": "user", "content": "What would you recommend?"}], "k": 3}'

Replicas = Annotated[
    str, typer.Option(metavar="N[-M]", help="Replicas: a count, or a range to autoscale in.")
]
Share = Annotated[
    float | None,
    typer.Option(help="Each replica's share of a GPU, or 0 for the CPU. By default, up to 0.25."),
]


def serve(
    bundle: Annotated[str, typer.Argument(help="A folder, a URI or models:/NAME@ALIAS.")],
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs CRS_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 picks a free port.")] = 8000,
    recommenders: Replicas = "1",
    generators: Replicas = "1",
    recommender_gpu: Share = None,
    generator_gpu: Share = None,
    timeout: Annotated[float, typer.Option(help="Seconds until a request gets a 503.")] = 60,
) -> None:
    """Serve a bundle over HTTP until Ctrl-C.

    The routes are listed at /docs. If CRS_API_KEY is set, /v1 and /metrics need the header
    "Authorization: Bearer <key>". On SIGUSR1, it reads BUNDLE again and rolls it in.
    """
    import signal
    import time

    asked: list[int] = []
    signal.signal(signal.SIGUSR1, lambda number, frame: asked.append(number))

    from ray_jobs.serving import APPLICATION, served
    from serve_app.access import KEY_VARIABLE, api_key

    sizing = _sizing(
        recommenders=recommenders,
        generators=generators,
        recommender_gpu=recommender_gpu,
        generator_gpu=generator_gpu,
        timeout=timeout,
    )
    with served(bundle, host, port, sizing) as server:
        url = server.url
        key = f' -H "Authorization: Bearer ${KEY_VARIABLE}"' if api_key() else ""
        typer.echo(
            f"Serving at {url}\n\n"
            f"curl {url}/v1/chat -H 'Content-Type: application/json'{key} -d '{EXAMPLE}'\n"
        )
        from ray_jobs.watching import Watch
        from serve_app.releases import session_folder

        logs = session_folder() / "logs"
        typer.echo(f"Errors are logged under {logs}. Press Ctrl-C to stop.", err=True)
        with closing(Watch(APPLICATION, partial(typer.echo, err=True))) as watch:
            # Short sleeps, as a signal that lands on one of Ray's threads doesn't wake this one.
            while True:
                time.sleep(0.2)
                watch.check()
                if asked:
                    asked.clear()
                    _roll(server, bundle)


def _sizing(**options: object) -> "Sizing":
    from pydantic import ValidationError

    from serve_app.sizing import Sizing

    try:
        return Sizing.model_validate(options)
    except ValidationError as error:
        first = error.errors()[0]
        option, cause = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        raise UserError(f"--{option.replace('_', '-')} {first['input']}: {cause}.") from None


def _roll(server: "Server", bundle: str) -> None:
    before = server.version
    typer.echo("Reading the bundle again.", err=True)
    try:
        server.roll(bundle)
    except Exception as error:  # Whatever went wrong, the old bundle is still serving.
        typer.echo(f"Error: {error}", err=True)
    state = "Still" if server.version == before else "Now"
    typer.echo(f"{state} serving version {server.version}.", err=True)
