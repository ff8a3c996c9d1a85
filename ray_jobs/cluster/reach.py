"""Whether the other nodes see the storage that the driver sees."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.storage import MANIFEST
from ray_jobs.cluster.capacity import Scale
from ray_jobs.cluster.nodes import ask, live_nodes, this_node


@dataclass(frozen=True)
class Sight:
    """A folder's manifest, as the driver has read it. `option` is what named the folder."""

    option: str
    place: Place
    manifest: Any
    written: bool = False

    @classmethod
    def of(cls, option: str, place: Place, written: bool = False) -> Self:
        return cls(option, place, (place / MANIFEST).read_json(), written)


def check_sight(sights: Sequence[Sight]) -> str | None:
    """What is wrong on this node, to follow its name."""
    for sight in sights:
        cause = "it isn't there, or holds something else"
        try:
            if (sight.place / MANIFEST).read_json() == sight.manifest:
                if sight.written:
                    probe = sight.place / f"probe-{secrets.token_hex(8)}"
                    probe.write_json({})
                    probe.remove()
                continue
        except (OSError, UserError) as error:
            cause = str(error).rstrip(".")
        return (
            f"can't use {sight.place}: {cause}. "
            f"Put {sight.option} in an object store, or in a folder that every node has mounted."
        )
    return None


def check_nodes(sights: Sequence[Sight], scale: Scale) -> None:
    """Asks each of the other nodes that could run a worker."""
    nodes = [node for node in live_nodes() if node.id != this_node() and scale.fits_on(node)]
    for node, problem in ask(nodes, check_sight, sights):
        if problem:
            raise UserError(f"Node {node} {problem}")
