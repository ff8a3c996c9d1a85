"""Puts a bundle behind an HTTP endpoint for the length of a block."""

import logging
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial

import httpx

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from ray_jobs.address import Address
from ray_jobs.bundles import located
from ray_jobs.runtime import cluster, joins_a_cluster

APPLICATION = "crs"
KEY_VARIABLE = "CRS_API_KEY"
PROXY_TIMEOUT_SECONDS = 60


@contextmanager
def endpoint(bundle: str, host: str = "127.0.0.1", port: int = 8000) -> Iterator[str]:
    """Yields the base URL once the models answer. Port 0 picks a free port."""
    address = Address.resolve(host, port)
    _refuse_open_access(address, f"--host {host}")
    pipeline, locate = located(bundle)
    opened = pipeline.bundle
    joined = joins_a_cluster()
    # A remote bundle has been fetched to this machine, where other nodes can't read it.
    locate = locate if joined else partial(str, opened.folder)

    with ExitStack() as stack:
        if joined:
            stack.enter_context(cluster())
            url, prefix = stack.enter_context(_place_on_shared_cluster(address))
        else:
            address = stack.enter_context(address.reserved())
            stack.enter_context(cluster())
            _start_proxy(address)
            url, prefix = address.url, ""
        _deploy(locate, opened, prefix)
        _await_health(url + prefix)
        yield url + prefix


def api_key() -> str:
    """Empty when there is none."""
    return os.environ.get(KEY_VARIABLE, "").strip()


def _refuse_open_access(address: Address, subject: str) -> None:
    if not address.ip.is_loopback and not api_key():
        raise UserError(
            f"{subject} lets other machines in. Set {KEY_VARIABLE} to a secret that clients "
            'must send as "Authorization: Bearer <key>".'
        )


@contextmanager
def _place_on_shared_cluster(address: Address) -> Iterator[tuple[str, str]]:
    """Yields the proxy's URL and a route prefix, and afterwards leaves Serve as it was found."""
    from ray import serve
    from ray.serve.context import _get_global_client

    _quieten_serve()
    with ExitStack() as stack:
        # Serve has no public way to ask for its proxy's address without the dashboard.
        if running := _get_global_client(raise_if_no_controller_running=False):
            address = Address.resolve(running.http_config.host, running.http_config.port)
            _refuse_open_access(address, f"This cluster's Serve proxy, on {address.ip},")
        else:
            address = stack.enter_context(address.reserved())
            stack.callback(_stop_serve_if_unused)
            _start_proxy(address)

        others = serve.status().applications
        if APPLICATION in others:
            raise UserError(
                f'This cluster already has a Serve application named "{APPLICATION}". Stop its '
                f'command, or remove it with ray.serve.delete("{APPLICATION}").'
            )
        stack.callback(serve.delete, APPLICATION)
        yield address.url, f"/{APPLICATION}" if others else ""


def _stop_serve_if_unused() -> None:
    from ray import serve

    if not serve.status().applications:
        serve.shutdown()


def _quieten_serve() -> None:
    """Call after importing Serve, which sets this logger's level."""
    logging.getLogger("ray.serve").setLevel(logging.ERROR)


def _start_proxy(address: Address) -> None:
    from ray import serve

    _quieten_serve()
    serve.start(
        http_options={"host": str(address.ip), "port": address.port},
        logging_config={"enable_access_log": False},
    )


def _deploy(locate: Callable[[], str], bundle: Bundle, prefix: str) -> None:
    from ray import serve

    from serve_app.admission import key_digest
    from serve_app.application import application
    from serve_app.deployments import BundleSource

    digest = key_digest(os.fsencode(api_key())) if api_key() else None
    app = application(BundleSource(locate, bundle.version, bundle.recommends), digest)
    try:
        serve.run(app, name=APPLICATION, route_prefix=prefix or "/")
    except RuntimeError as error:
        status = serve.status().applications.get(APPLICATION)
        reports = [part.message for part in status.deployments.values()] if status else []
        # A replica's error arrives as the text of its traceback.
        causes = re.findall(r"UserError: (.+)", "\n".join(reports))
        message = causes[-1] if causes else "\n".join([str(error), *filter(None, reports)])
        raise UserError(message) from error


def _await_health(url: str) -> None:
    """The proxy learns of a route a moment after its application is running."""
    deadline = time.monotonic() + PROXY_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/healthz", trust_env=False).is_success:
                return
        time.sleep(0.1)
    raise UserError(f"{url} does not answer. On a cluster, run this command on the head node.")
