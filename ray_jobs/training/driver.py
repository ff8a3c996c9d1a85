"""`crs train` from start to end: check, train, and write the bundle."""

import hashlib
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from crs_core.bundle.folder import BUNDLE
from crs_core.bundle.writing import write_bundle
from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.recipes import flatten
from crs_core.recipes.options import Recipe
from crs_core.storage import local_path
from crs_core.training.checkpoints import CHECKPOINTS, Checkpoints
from crs_core.training.plan import plan_stages
from crs_core.training.stage import Peers
from ray_jobs.runtime import cluster, joins_a_cluster, unwinding
from ray_jobs.tracking import tracked
from ray_jobs.training.display import Display
from ray_jobs.training.events import Event
from ray_jobs.training.workers import WORKER_ENVIRONMENT, Job, run_workers, scaling


@unwinding()
def train_bundle(
    recipe: Recipe, dataset: Dataset, data: str, out: str, workers: int | None, overwrite: bool
) -> Mapping[str, Mapping[str, float]]:
    """Returns each stage's validation scores. Call `runtime.isolate` before importing this."""
    display = Display()
    plan = plan_stages(recipe, dataset)
    for planned in plan.stages:
        if planned.stage.exports:  # Building them finds a bad model now, not an hour from now.
            planned.stage(recipe, dataset, Peers())
    for name, reason in plan.skipped.items():
        display.say(f"{name}: skipped, because {reason}")

    parameters = flatten({**recipe.model_dump(mode="json"), "data": dataset.fingerprints})
    with tracked(Path(out).name, parameters) as run, _checkpoints(out) as checkpoints:

        def emit(event: Event) -> None:
            display.show(event)
            prefix = f"{event.stage}/valid" if event.phase == "validation" else event.stage
            run.log({f"{prefix}/{key}": value for key, value in event.metrics.items()}, event.done)

        cpus = workers if workers and workers > (os.cpu_count() or 1) else None
        # Ray counts a machine's GPUs even if torch was built without CUDA.
        use_gpus = joins_a_cluster() or torch.cuda.is_available()
        with cluster(WORKER_ENVIRONMENT, cpus):
            scale = scaling(workers, use_gpus)
            each = ", ".join(f"{n} {kind}" for kind, n in scale.resources_per_worker.items())
            stages = ", ".join(planned.name for planned in plan.stages)
            display.say(f"Training {stages}. Workers: {scale.num_workers}, each with {each}.")
            job = Job(recipe, str(local_path(data) or data), checkpoints.folder, Path.cwd())
            run_workers(job, scale, emit)
        with BUNDLE.publish(out, overwrite) as folder:
            scores = write_bundle(folder, recipe, dataset, plan, checkpoints)
        run.log(
            {f"{name}/best/{k}": v for name, best in scores.items() for k, v in best.items()}, 0
        )
        display.say(f"Logged to MLflow as run {run.id}.")
    return scores


@contextmanager
def _checkpoints(out: str) -> Iterator[Checkpoints]:
    """A folder beside the bundle. It outlasts a failed run that has put weights in it."""
    remote = Path.cwd() / f"crs-{hashlib.sha256(out.encode()).hexdigest()[:12]}"
    folder = Path(f"{local_path(out) or remote}.checkpoints")
    CHECKPOINTS.check_free(folder, overwrite=True)
    folder.mkdir(parents=True, exist_ok=True)
    CHECKPOINTS.write_manifest(folder, {})
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise UserError(f"Another run is training {out}. Choose another --out.") from None
    with lock:
        try:
            yield Checkpoints(folder)
        except BaseException:
            if not any(folder.glob("*.safetensors")):
                shutil.rmtree(folder)
            raise
        shutil.rmtree(folder)
