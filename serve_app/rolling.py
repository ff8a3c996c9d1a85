"""How a new bundle takes over, given that Serve replaces each deployment's replicas on its own.

1. The new recommenders and generators load the new bundle, and the running ingress's as well.
2. The new ingress waits until they have replaced the old ones, and then replaces the old ingress.
3. Once that has drained, the old bundle is unloaded and its copies are removed.

An ingress asks for its own version in every call, so no answer has two.
"""

import asyncio
from contextlib import suppress
from typing import Any

from ray import serve

from crs_core.errors import UserError
from serve_app.releases import Release

INGRESS, RECOMMENDER, GENERATOR = "Ingress", "Recommender", "Generator"
POLL_SECONDS = 1


async def deployments() -> dict[str, Any]:
    """This replica's application's, by name."""
    name = serve.get_replica_context().app_name
    return dict((await asyncio.to_thread(serve.status)).applications[name].deployments)


def running(deployment: Any) -> int:
    return int(deployment.replica_states.get("RUNNING", 0))


async def predecessor(release: Release) -> Release | None:
    """What the running ingress serves, if that is another release."""
    if not running((await deployments())[INGRESS]):
        return None
    served: Release = await serve.get_deployment_handle(INGRESS).release.remote()
    return None if served == release else served


async def models_replaced(names: list[str]) -> None:
    """With no older ingress left to serve, there is nothing to gain by waiting."""
    while running((now := await deployments())[INGRESS]):
        states = {now[name].status for name in names}
        if "DEPLOY_FAILED" in states:
            raise UserError("A model did not start, so the previous bundle stays.")
        if states == {"HEALTHY"}:
            return
        await asyncio.sleep(POLL_SECONDS)


async def ingress_replaced() -> None:
    while True:
        with suppress(Exception):  # Serve's controller may be restarting.
            if (await deployments())[INGRESS].status == "HEALTHY":
                return
        await asyncio.sleep(POLL_SECONDS)
