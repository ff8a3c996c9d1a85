"""`crs train` from start to end: check, train, and write the bundle."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from crs_core.bundle.folder import BUNDLE, Bundle
from crs_core.bundle.writing import write_bundle
from crs_core.data.dataset import Dataset
from crs_core.int8.session import exports_in
from crs_core.places import Place
from crs_core.practice.needs import is_synthetic
from crs_core.recipes.options import Recipe
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import Plan, plan_stages
from crs_core.training.stage import Peers
from ray_jobs.cluster.capacity import plan_scale
from ray_jobs.cluster.reach import check_nodes
from ray_jobs.order import Order
from ray_jobs.registry import register_published
from ray_jobs.runtime import cluster, unwinding
from ray_jobs.tracking import Run
from ray_jobs.training.display import Display
from ray_jobs.training.events import Emit, Event, note
from ray_jobs.training.job import Job
from ray_jobs.training.supervisor import supervise
from ray_jobs.training.workers import WORKER_ENVIRONMENT
from ray_jobs.workspace import workspace

Scores = Mapping[str, Mapping[str, float]]


@unwinding()
def train_bundle(
    recipe: Recipe, dataset: Dataset, order: Order, parent: Bundle | None = None
) -> Scores:
    """Returns each stage's validation scores. Call `runtime.isolate` before importing this."""
    display, plan = Display(), plan_stages(recipe, dataset)
    check_models(recipe, dataset, plan, display.show)
    with workspace(order, recipe, dataset) as space:
        emit = shown_and_recorded(display, space.run)
        job = Job(recipe, order.data, Checkpoints(space.place), space.sights)
        # Now, since the parent's folder may be replaced while this trains.
        removed = parent.removed_by(dataset.catalog) if parent else []
        if parent:
            BUNDLE.upload(parent.folder, job.checkpoints.parent)
        with cluster(WORKER_ENVIRONMENT, order.workers):
            scale = plan_scale(order.workers)
            check_nodes(job.sights, scale)
            left = job.checkpoints.unfinished(plan.stages)
            for planned in plan.stages:
                if planned not in left:
                    emit(note("finished in an earlier run", planned.name))
            supervise(job, dataset, left, scale, emit)
        with BUNDLE.publish(order.out.location, order.overwrite) as folder:
            scores = deliver(folder, job, dataset, space.run, removed)
            exported = exports_in(folder) if recipe.chat.int8 else {}
        if slow := ", ".join(model for model in exported if not exported[model]):
            emit(note(f"These have no int8 export, and will run in fp32: {slow}."))
        announce(order.out, order.register, space.run, emit)
    return scores


def shown_and_recorded(display: Display, run: Run) -> Emit:
    def emit(event: Event) -> None:
        display.show(event)
        run.record(event)

    return emit


def check_models(recipe: Recipe, dataset: Dataset, plan: Plan, emit: Emit) -> None:
    """Building the stages finds a bad model now, not an hour from now."""
    for planned in plan.stages:
        if planned.stage.exports:
            planned.stage(recipe, dataset, Peers())
    if is_synthetic(recipe, dataset):
        emit(
            note("With few chats or none, it is scored on practice ones: its scores are synthetic.")
        )
    for name, reason in plan.skipped.items():
        emit(note(f"skipped, because {reason}", name))


def deliver(
    folder: Path, job: Job, dataset: Dataset, run: Run, removed: Sequence[str] = ()
) -> Scores:
    """Fills `folder` with the finished job's bundle."""
    plan = plan_stages(job.recipe, dataset)
    scores = write_bundle(folder, job.recipe, dataset, plan, job.checkpoints, removed)
    run.log_kept(scores)
    return scores


def announce(bundle: Place, model: str | None, run: Run, emit: Emit) -> None:
    """Registers it as `model`, if given."""
    emit(note(f"Logged to MLflow as run {run.id}."))
    if model:
        emit(note(f"Registered as {register_published(bundle, model, run)}."))
