"""`crs serve`."""

from typing import Annotated

import typer

EXAMPLE = '{"messages": [{"role": "user", "content": "What would you recommend?"}], "k": 3}'


def serve(
    bundle: Annotated[str, typer.Argument(help="A folder, a URI or models:/NAME@ALIAS.")],
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs CRS_API_KEY.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 picks a free port.")] = 8000,
) -> None:
    """Serve a bundle over HTTP until Ctrl-C.

    The routes are POST /v1/recommend, POST /v1/chat and GET /healthz. If CRS_API_KEY is set,
    /v1 needs the header "Authorization: Bearer <key>".
    """
    import time

    from ray_jobs.serving import KEY_VARIABLE, api_key, endpoint

    with endpoint(bundle, host, port) as url:
        key = f' -H "Authorization: Bearer ${KEY_VARIABLE}"' if api_key() else ""
        typer.echo(
            f"Serving at {url}\n\n"
            f"curl {url}/v1/chat -H 'Content-Type: application/json'{key} -d '{EXAMPLE}'\n"
        )
        typer.echo("Press Ctrl-C to stop.", err=True)
        # Short sleeps, as a signal that lands on one of Ray's threads doesn't wake this one.
        while True:
            time.sleep(0.2)
