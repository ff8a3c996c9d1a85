"""What an operator must hear of while `crs serve` runs."""

import re
import threading
from collections.abc import Callable
from contextlib import suppress

import ray
from ray import serve

from crs_core.errors import UserError

# Asking Serve takes tens of milliseconds from the models.
NODE_SECONDS, REPLICA_SECONDS = 2, 10


def trouble(application: str) -> str:
    """Why its replicas are failing, or nothing."""
    status = serve.status().applications.get(application)
    parts = status.deployments.values() if status else ()
    text = "\n".join(p.message for p in parts if p.status in ("UNHEALTHY", "DEPLOY_FAILED"))
    # A replica's error arrives as the text of its traceback.
    causes = re.findall(r"UserError: (Can't load .+)", text) + re.findall(r"UserError: (.+)", text)
    return causes[0] if causes else text.strip()


class Watch:
    """It asks Ray from a thread, as a call to a dead cluster may never return."""

    def __init__(self, application: str, say: Callable[[str], None]) -> None:
        self._node, self._lost = ray.get_runtime_context().get_node_id(), threading.Event()
        self._application, self._say, self._said = application, say, ""
        self._stopped = threading.Event()
        for look in ((self._look_at_node, NODE_SECONDS), (self._look_at_replicas, REPLICA_SECONDS)):
            threading.Thread(target=self._repeat, args=look, daemon=True).start()

    def check(self) -> None:
        """Ends the command, so that whatever started it can start it again."""
        if self._lost.is_set():
            raise UserError("Ray's node has stopped, perhaps for lack of memory.")

    def close(self) -> None:
        self._stopped.set()

    def _repeat(self, look: Callable[[], None], seconds: float) -> None:
        while not self._stopped.wait(seconds):
            # Without a connection, a call to Ray would start a new cluster.
            with suppress(Exception):
                if ray.is_initialized():
                    look()

    def _look_at_node(self) -> None:
        if not any(node["Alive"] for node in ray.nodes() if node["NodeID"] == self._node):
            self._lost.set()

    def _look_at_replicas(self) -> None:
        if (now := trouble(self._application)) != self._said and now:
            self._say(f"A replica is failing: {now}")
        self._said = now
