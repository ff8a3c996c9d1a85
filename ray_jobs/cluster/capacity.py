"""How many workers a cluster can ever hold, and what each one gets."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

import ray

from crs_core.errors import UserError
from ray_jobs.cluster.autoscaler import possible_nodes
from ray_jobs.cluster.nodes import Node, ask, live_nodes, this_node

MOST_CPUS_BESIDE_A_GPU = 4


@dataclass(frozen=True)
class Scale:
    workers: int
    cpus: int
    gpu: bool
    autoscaled: bool = False

    @property
    def resources(self) -> dict[str, int]:
        """One worker's."""
        return {"CPU": self.cpus, **({"GPU": 1} if self.gpu else {})}

    def fits_on(self, node: Node) -> int:
        """How many such workers."""
        return min(node.cpus // self.cpus, node.gpus if self.gpu else node.cpus)

    def __str__(self) -> str:
        each = ", ".join(f"{count} {kind}" for kind, count in self.resources.items())
        return f"Workers: {self.workers}, each with {each}."


def plan_scale(workers: int | None, runs: int = 1) -> Scale:
    """For each of `runs` at once. By default a worker for each GPU, or one with a node's CPUs."""
    live, possible = live_nodes(), possible_nodes()
    nodes = possible or live
    gpu = any(node.gpus for node in nodes)
    # An autoscaler that has yet to start a GPU node is asked for one.
    gpus = sum(node.gpus for node in live) or max(node.gpus for node in nodes)
    workers = workers or max(gpus // runs, 1)
    wanted, most = workers * runs, _room(Scale(workers, 1, gpu), nodes)
    if wanted > most:
        asked = f"--workers {workers}" + (f" with --concurrent {runs}" if runs > 1 else "")
        raise UserError(
            f"{asked} needs {wanted} {'GPU' if gpu else 'CPU'}s, and the cluster can have at most "
            f"{most}. Ask for fewer, or add nodes."
        )
    cpus = MOST_CPUS_BESIDE_A_GPU if gpu else max(node.cpus for node in nodes)
    if not possible:  # What others are using may never come free.
        cpus = max(min(cpus, int(ray.available_resources().get("CPU", 0)) // wanted), 1)
    while _room(Scale(workers, cpus, gpu), nodes) < wanted:
        cpus -= 1
    return Scale(workers, cpus, gpu, bool(possible))


def spanning() -> Scale:
    """A worker for each GPU. Without any, one for each node with CPUs, and two if there is room."""
    scale, nodes = plan_scale(None), [node for node in live_nodes() if node.cpus]
    if scale.gpu or not nodes:
        return scale
    return plan_scale(max(len(nodes), min(2, nodes[0].cpus)))


def refitted(scale: Scale) -> Scale:
    """An autoscaler replaces a lost node. Without one, the run makes do with what is left."""
    if scale.autoscaled:
        return scale
    # Ray lists a dead node for a while, so each one is asked.
    here = [node for node in live_nodes() if node.id == this_node()]
    others = [node for node in live_nodes() if node.id != this_node() and node.cpus]
    nodes = here + [node for node, _ in ask(others, _answer)]
    for cpus in range(scale.cpus, 0, -1):
        if (room := _room(replace(scale, cpus=cpus), nodes)) >= scale.workers:
            break
    if not room:
        raise UserError("No node is left that can train. Add one, and run the same command again.")
    return Scale(min(room, scale.workers), cpus, scale.gpu)


def _answer() -> int:
    return os.getpid()


def _room(scale: Scale, nodes: Sequence[Node]) -> int:
    return sum(map(scale.fits_on, nodes))
