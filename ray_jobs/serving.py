"""Puts a bundle behind an HTTP endpoint for the length of a block."""

import logging
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import httpx

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.storage import shown_as
from ray_jobs.address import Address
from ray_jobs.bundles import fetched
from ray_jobs.private import fast_serve
from ray_jobs.runtime import cluster, joins_a_cluster
from serve_app.access import api_key, proxy_address, refuse_open_access, refuse_open_proxy
from serve_app.failures import explained
from serve_app.sizing import Sizing

if TYPE_CHECKING:
    from serve_app.releases import Release

APPLICATION = "crs"
PROXY_TIMEOUT_SECONDS = 60


@dataclass
class Server:
    proxy: str
    prefix: str
    sizing: Sizing
    releases: list["Release"] = field(default_factory=list)  # The last one is being served.

    @property
    def url(self) -> str:
        return self.proxy + self.prefix

    @property
    def version(self) -> str:
        return self.releases[-1].version

    def roll(self, bundle: str) -> None:
        """Returns once this bundle answers. After a `UserError`, the old one still does."""
        from ray_jobs.watching import trouble

        with checked(bundle) as opened:
            if opened.version == self.version and not trouble(APPLICATION):
                return
            self.keep(opened, bundle)
        try:
            self.deploy()
        except UserError:
            refused = self.releases.pop()
            with suppress(UserError):  # The first cause is the one to show.
                self.deploy()  # After a failed update, Serve would replace no replica that dies.
            refused.remove()
            raise

    def keep(self, opened: Bundle, bundle: str) -> None:
        from serve_app.releases import Release

        self.releases.append(Release.of(opened, shown_as(bundle)))

    def deploy(self) -> None:
        from ray import serve

        from ray_jobs.watching import trouble
        from serve_app.application import application, checked_key

        app = application(self.releases[-1], self.sizing, checked_key())
        try:
            serve.run(app, name=APPLICATION, route_prefix=self.prefix or "/")
        except RuntimeError as error:
            raise UserError(trouble(APPLICATION) or str(error)) from error


@contextmanager
def endpoint(bundle: str, host: str = "127.0.0.1", port: int = 8000) -> Iterator[str]:
    """Yields the base URL once the models answer. Port 0 picks a free port."""
    with served(bundle, host, port, Sizing()) as server:
        yield server.url


@contextmanager
def served(bundle: str, host: str, port: int, sizing: Sizing) -> Iterator[Server]:
    address = Address.resolve(host, port)
    if not api_key():
        refuse_open_access(str(address.ip), f"--host {host}")

    with ExitStack() as stack:
        with checked(bundle) as opened:
            if joins_a_cluster():
                stack.enter_context(cluster())
                server = stack.enter_context(_place_on_shared_cluster(address, sizing))
                server.keep(opened, bundle)
            else:
                address = stack.enter_context(address.reserved())
                fast = stack.enter_context(fast_serve.settings(address, sizing.timeout))
                stack.enter_context(cluster(settings=fast.variables, setup=fast.setup))
                _refuse_missing_gpus(sizing, opened.recommends)
                server = Server(address.url, "", sizing)
                with ThreadPoolExecutor(1) as meanwhile:
                    kept = meanwhile.submit(server.keep, opened, bundle)
                    _start_proxy(fast.proxy)
                kept.result()
        server.deploy()
        _await_health(server.url)
        yield server


@contextmanager
def checked(bundle: str) -> Iterator[Bundle]:
    """Refuses all that can be seen without loading a model."""
    with ExitStack() as stack:
        with explained(shown_as(bundle)):
            opened = stack.enter_context(fetched(bundle))
            _ = opened.version, opened.generators, opened.catalog
        yield opened


def _refuse_missing_gpus(sizing: Sizing, recommends: bool) -> None:
    """Serve would wait for them for ever."""
    import ray

    gpus = ray.cluster_resources().get("GPU", 0)
    recommender, generator = sizing.gpu_shares(gpus, recommends)
    needed = recommends * recommender * sizing.recommenders.least
    needed += generator * sizing.generators.least
    if round(needed, 4) > gpus:
        raise UserError(
            f"The replicas need {needed:g} GPUs, and this machine has {gpus:g} that torch can "
            "use. Lower --recommender-gpu or --generator-gpu."
        )


@contextmanager
def _place_on_shared_cluster(address: Address, sizing: Sizing) -> Iterator[Server]:
    """Afterwards, leaves Serve as it was found."""
    from ray import serve

    _quieten_serve()
    with ExitStack() as stack:
        if running := proxy_address():
            address = Address.resolve(*running)
            if not api_key():
                refuse_open_proxy()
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
        server = Server(address.url, f"/{APPLICATION}" if others else "", sizing)
        try:
            yield server
        finally:
            serve.delete(APPLICATION)
            for release in server.releases[-2:]:  # Each ingress has removed those before its own.
                release.remove()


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


def _await_health(url: str) -> None:
    """The proxy learns of a route a moment after its application is running."""
    deadline = time.monotonic() + PROXY_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            if httpx.get(f"{url}/healthz", trust_env=False).is_success:
                return
        time.sleep(0.1)
    raise UserError(f"{url} does not answer. On a cluster, run this command on the head node.")
