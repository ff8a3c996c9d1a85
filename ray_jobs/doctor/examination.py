"""Runs the checks, on each node and then on a group of workers."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from crs_core.places import Place
from crs_core.recipes.options import Recipe
from crs_core.storage import MANIFEST
from ray_jobs.cluster.capacity import plan_scale, spanning
from ray_jobs.cluster.nodes import ask, live_nodes
from ray_jobs.cluster.reach import Sight
from ray_jobs.doctor.checks import Finding, Subjects, check_node
from ray_jobs.doctor.rehearsal import rehearse
from ray_jobs.runtime import cluster
from ray_jobs.tracking import Tracker
from ray_jobs.training.workers import WORKER_ENVIRONMENT


def examine(recipe: Recipe, storage: Place | None, workers: int | None) -> Iterator[str | Finding]:
    """Headings, each followed by its findings."""
    with _marked(storage) as sight, cluster(WORKER_ENVIRONMENT, workers):
        scale = plan_scale(workers) if workers else spanning()
        # The workers come first, as they make an autoscaler start the nodes that are then asked.
        yield str(scale)
        yield from rehearse(scale)
        nodes, subjects = live_nodes(), Subjects(recipe, sight, Tracker.here())
        answers = dict(ask(nodes, check_node, subjects, {node.id: node.gpus for node in nodes}))
        for node in nodes:
            yield f"Node {node}, with {node.cpus} CPU and {node.gpus} GPU."
            yield from answers.get(node, [Finding("node", False, "It gave no answer.")])


@contextmanager
def _marked(storage: Place | None) -> Iterator[Sight | None]:
    """A folder in the storage, which only a node that shares the storage can see."""
    if storage is None:
        yield None
        return
    folder = storage / f"crs-doctor-{secrets.token_hex(4)}"
    (folder / MANIFEST).write_json(folder.name)
    try:
        yield Sight.of("--storage", folder, written=True)
    finally:
        folder.remove()
