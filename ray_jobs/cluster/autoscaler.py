"""The nodes that an autoscaler may start. Ray has no way to ask, so its configuration is read."""

import os
from pathlib import Path

from pydantic import BaseModel, NonNegativeInt, ValidationError

from crs_core.errors import UserError
from crs_core.recipes import parse_yaml
from ray_jobs.cluster.nodes import Node
from ray_jobs.runtime import has_an_address

VARIABLE = "CRS_CLUSTER_CONFIG"
# `ray up` leaves it on the head, with each type's resources filled in.
USUAL = "~/ray_bootstrap_config.yaml"


class _NodeType(BaseModel):
    resources: dict[str, float] = {}
    max_workers: NonNegativeInt = 0


class _Config(BaseModel):
    available_node_types: dict[str, _NodeType] = {}
    head_node_type: str | None = None
    max_workers: NonNegativeInt | None = None


def possible_nodes() -> list[Node]:
    """The largest cluster that it allows, with the head. Empty if there is no autoscaler."""
    file = Path(os.environ.get(VARIABLE, USUAL)).expanduser()
    if not (has_an_address() and (file.exists() or VARIABLE in os.environ)):
        return []
    try:
        config = _Config.model_validate(parse_yaml(file.read_bytes(), str(file)) or {})
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{file}, {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    heads, workers = list[Node](), list[Node]()
    for name, kind in config.available_node_types.items():
        node = Node("", name, *(int(kind.resources.get(key, 0)) for key in ("CPU", "GPU")))
        heads += [node] * (name == config.head_node_type)
        workers += [node] * kind.max_workers
    workers.sort(key=lambda node: (node.gpus, node.cpus), reverse=True)
    workers = workers[: config.max_workers]
    return heads + workers if workers else []
