"""The replica that takes the HTTP requests. It holds the catalogue, and no model."""

import asyncio
import os
import time
from contextlib import suppress

import ray
from ray.serve.handle import DeploymentHandle
from starlette.types import ASGIApp

from crs_core.garbage import collector_paused
from serve_app import rolling
from serve_app.access import keep_replica_on_loopback, refuse_open_proxy
from serve_app.handles import RemoteModel, RemoteModels
from serve_app.metrics import Metrics
from serve_app.releases import Release
from serve_app.rolling import GENERATOR, RECOMMENDER
from serve_app.routes import api
from serve_app.visits import watched

# Asking Serve takes tens of milliseconds from the models, so it is seldom asked while all is well.
CALM_SECONDS = 10


class Ingress:
    async def __init__(  # type: ignore[misc]
        self,
        release: Release,
        handles: dict[str, DeploymentHandle],
        batches: dict[str, int],
        key_digest: bytes | None,
        timeout: float,
    ) -> None:
        keep_replica_on_loopback()
        if not key_digest:
            await asyncio.to_thread(refuse_open_proxy)
        self._release, self._batches = release, batches
        self._app = await asyncio.to_thread(self._built, handles, key_digest, timeout)
        if old := await rolling.predecessor(release):
            if old.version != release.version:
                await rolling.models_replaced(list(handles))
            self._removing = asyncio.create_task(self._remove(old))
        await self._count_replicas()
        self._counting = asyncio.create_task(self._keep_counting())

    def __serve_build_asgi_app__(self) -> ASGIApp:
        return self._app

    async def release(self) -> Release:
        return self._release

    @collector_paused()
    def _built(
        self, handles: dict[str, DeploymentHandle], key_digest: bytes | None, timeout: float
    ) -> ASGIApp:
        with self._release.loading() as bundle:
            metrics = Metrics(bundle)
            self._models = remote = {
                name: RemoteModel(
                    name.lower(), handle, self._batches[name], bundle.version, metrics
                )
                for name, handle in handles.items()
            }
            models = RemoteModels(bundle, remote.get(RECOMMENDER), remote[GENERATOR], metrics)
            return watched(api(bundle, models, key_digest), metrics, timeout)

    async def _remove(self, old: Release) -> None:
        await rolling.ingress_replaced()
        await asyncio.to_thread(old.remove)

    async def _keep_counting(self) -> None:
        while True:
            await asyncio.sleep(rolling.POLL_SECONDS)
            now, lost = time.monotonic(), max(model.lost_at for model in self._models.values())
            if now >= self._due or now - lost < CALM_SECONDS:
                with suppress(Exception):  # Requests go on while Serve's controller restarts.
                    await self._count_replicas()

    async def _count_replicas(self) -> None:
        """The queues' bounds and the replicas' threads follow from how many there are now."""
        now = await rolling.deployments()
        counts = {name: rolling.running(now[name]) for name in self._models}
        cores = (await asyncio.to_thread(ray.cluster_resources)).get("CPU") or os.cpu_count() or 1
        for name, model in self._models.items():
            model.queue.replicas = counts[name]
            model.cores = cores / max(sum(counts.values()), len(counts))
        calm = all(now[name].status == "HEALTHY" for name in self._models)
        self._due = time.monotonic() + CALM_SECONDS * calm
