"""Running something on a given node."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError, RuntimeEnvSetupError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from crs_core.errors import UserError

T = TypeVar("T")


@dataclass(frozen=True)
class Node:
    id: str
    address: str
    cpus: int
    gpus: int

    def __str__(self) -> str:
        return f"{self.address} ({self.id[:8]})"


def live_nodes() -> list[Node]:
    return [
        Node(
            node["NodeID"],
            node["NodeManagerAddress"],
            *(int(node["Resources"].get(kind, 0)) for kind in ("CPU", "GPU")),
        )
        for node in ray.nodes()
        if node["Alive"]
    ]


def this_node() -> str:
    return str(ray.get_runtime_context().get_node_id())


def on_node(node: str | None = None) -> dict[str, Any]:
    """The options of a task or an actor that takes no CPU, on that node or else on this one."""
    strategy = NodeAffinitySchedulingStrategy(node or this_node(), soft=False)
    return {"num_cpus": 0, "scheduling_strategy": strategy}


def ask(nodes: list[Node], question: Callable[..., T], *details: Any) -> Iterator[tuple[Node, T]]:
    """Each node's answer. One that has died gives none."""
    task = ray.remote(max_retries=0, max_calls=1)(question)
    for node, answer in [(n, task.options(**on_node(n.id)).remote(*details)) for n in nodes]:
        try:
            yield node, ray.get(answer)
        except RuntimeEnvSetupError as error:
            raise UserError(f"Node {node} can't set up the job's environment.\n{error}") from None
        except RayTaskError as error:
            raise UserError(f"Node {node} can't run crs: {error.cause!r}") from None
        except RayError:
            continue
