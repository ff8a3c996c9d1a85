"""`crs sweep` from start to end."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path

import yaml

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.recipes import dotted, nest
from crs_core.recipes.options import Recipe
from crs_core.training.checkpoints import Checkpoints
from crs_core.training.plan import plan_stages
from ray_jobs.cluster.capacity import plan_scale, refitted
from ray_jobs.cluster.reach import check_nodes
from ray_jobs.order import Order
from ray_jobs.runtime import cluster, unwinding
from ray_jobs.sweep import SWEEP
from ray_jobs.sweep.confirming import Comparison, compared, reruns
from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Ledger, Trial
from ray_jobs.sweep.plot import plot_scores
from ray_jobs.sweep.report import table
from ray_jobs.sweep.running import Trials
from ray_jobs.sweep.trial import Study
from ray_jobs.tracking import Run
from ray_jobs.training.display import Display
from ray_jobs.training.driver import announce, check_models, deliver, shown_and_recorded
from ray_jobs.training.job import Job
from ray_jobs.training.supervisor import supervise
from ray_jobs.training.workers import WORKER_ENVIRONMENT
from ray_jobs.workspace import workspace
from tune_spaces import Space


@dataclass(frozen=True)
class Effort:
    trials: int
    concurrent: int
    confirm: bool


@unwinding()
def sweep(space: Space, recipe: Recipe, dataset: Dataset, order: Order, effort: Effort) -> str:
    """Returns the table, and the verdict on the best. Call `runtime.isolate` before importing."""
    design, plan = Design.of(space, recipe, dataset), plan_stages(recipe, dataset)
    display = Display()
    check_models(recipe, dataset, plan, display.show)
    with workspace(order, recipe, dataset, design.described()) as work:
        emit = shown_and_recorded(display, work.run)
        job = Job(
            recipe, order.data, Checkpoints(work.place, work.place, design.shared), work.sights
        )
        with cluster(WORKER_ENVIRONMENT, (order.workers or 1) * effort.concurrent):
            scale = plan_scale(order.workers, effort.concurrent)
            check_nodes(job.sights, scale)
            alone = plan_scale(order.workers)
            common = [p for p in plan.leading_to(design.judges) if p.fingerprint in design.shared]
            supervise(job, dataset, job.checkpoints.unfinished(common), alone, emit)
            # `replace` leaves out the dataset's cached tables, which each trial would be sent.
            study = Study(design, job, replace(dataset), work.place, scale, work.run.tracker)
            trials = Trials(study, work.run, effort.concurrent)
            trials.search(int(min(effort.trials, design.size)))
            best = _best(trials.ledger)
            verdict, comparison = _confirm(design, trials, best) if effort.confirm else ("", None)
            job = study.job_of(best)
            rest = plan_stages(job.recipe, dataset).stages
            supervise(job, dataset, job.checkpoints.unfinished(rest), refitted(alone), emit)
        with SWEEP.publish(order.out.location, order.overwrite) as folder:
            _report(folder, design, trials.ledger, job.recipe, comparison, work.run)
            (folder / "best").mkdir()
            deliver(folder / "best", job, dataset, work.run)
        announce(order.out / "best", order.register, work.run, emit)
    return table(trials.ledger.searched) + (f"\n{verdict}\n" if verdict else "")


def _best(ledger: Ledger) -> Trial:
    if best := ledger.best:
        return best
    failed = next(trial for trial in ledger.searched if trial.error)
    raise UserError(f"No trial has finished. Trial {failed.number} failed: {failed.error}")


def _confirm(design: Design, trials: Trials, best: Trial) -> tuple[str, Comparison | None]:
    if best.settings == design.base():
        return "The best trial is the base recipe, so there is nothing to compare.", None
    pairs = reruns(design, trials.ledger, best)
    trials.run([trial for pair in pairs for trial in pair])
    comparison = compared(pairs)
    return str(comparison or "A rerun failed, so the best settings are unconfirmed."), comparison


def _report(
    folder: Path,
    design: Design,
    ledger: Ledger,
    recipe: Recipe,
    comparison: Comparison | None,
    run: Run,
) -> None:
    place, best = Place.of(folder), _best(ledger)
    rows = [asdict(trial) for trial in ledger.searched]
    (place / "trials.json").write_json([{k: v for k, v in r.items() if k != "role"} for r in rows])
    (folder / "trials.md").write_text(table(ledger.searched), encoding="utf-8")
    plot_scores(design, ledger.searched, best, folder / "scores.png")
    usual, own = dotted(Recipe()), dotted(recipe)
    options = {k: v for k, v in own.items() if k in design.options or v != usual[k]}
    (folder / "best.yaml").write_text(yaml.safe_dump(nest(options), sort_keys=False), "utf-8")
    if comparison:
        verdict = {name: getattr(comparison, name) for name in ("gain", "margin", "winner")}
        (place / "confirmation.json").write_json(asdict(comparison) | verdict)
    for file in folder.iterdir():
        run.attach(file)
    run.log({"score": best.score or 0}, 0)
    SWEEP.write_manifest(folder, {"best": best.number, "judges": design.judges, "run": run.id})
