"""`crs reproduce` from start to end."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial

from crs_core.bundle.folder import BUNDLE
from crs_core.data.records import Split
from crs_core.errors import UserError
from crs_core.evaluation.scores import examine_bundle
from crs_core.inference.pipeline import Pipeline
from crs_core.places import Place
from crs_core.recipes import flatten
from crs_core.training.plan import plan_stages
from ray_jobs.bundles import fetched
from ray_jobs.cluster.capacity import Scale, plan_scale, refitted
from ray_jobs.cluster.reach import Sight, check_nodes
from ray_jobs.evaluating import on_workers
from ray_jobs.reproduce.report import results, tables
from ray_jobs.reproduce.shelf import Shelf, shelf_for
from ray_jobs.reproduce.study import Model, Study
from ray_jobs.runtime import cluster, unwinding
from ray_jobs.training.display import Display
from ray_jobs.training.driver import check_models, deliver, shown_and_recorded
from ray_jobs.training.events import note
from ray_jobs.training.job import Job
from ray_jobs.training.supervisor import supervise
from ray_jobs.training.workers import WORKER_ENVIRONMENT


@unwinding()
def reproduce(study: Study, out: Place, workers: int | None) -> None:
    """Prints the tables. Call `runtime.isolate` before importing this."""
    with shelf_for(study, out) as shelf:
        work = _Work(study, shelf, workers)
        work.do_what_is_left()
        found = results(study, shelf)
        (out / "results.json").write_json(found)
        with (out / "tables.md").writing() as file:
            file.write_text(tables(found), encoding="utf-8")
            shelf.run.attach(file)
        print(tables(found), flush=True)
        work.display.say(f"Logged to MLflow as run {shelf.run.id}. Wrote {out / 'results.json'}")
        if work.failures:
            model, cause = next(iter(work.failures.items()))
            raise UserError(
                f"{len(work.failures)} of {len(study.splits)} models failed, and the same command "
                f"tries them again. The first was {model.name}: {cause}"
            )


@dataclass
class _Work:
    study: Study
    shelf: Shelf
    workers: int | None
    display: Display = field(default_factory=Display)
    failures: dict[Model, UserError] = field(default_factory=dict)

    def do_what_is_left(self) -> None:
        study, shelf = self.study, self.shelf
        untrained = [model for model in study.splits if not shelf.version(model)]
        unscored = [
            (model, split)
            for model, splits in study.splits.items()
            for split in splits
            if not shelf.scores(model, split)
        ]
        self.display.say(f"{len(untrained)} of {len(study.splits)} models are left to train.")
        if not unscored:
            return
        for model in untrained:
            dataset = study.datasets[model.data]
            plan = plan_stages(model.recipe, dataset)
            check_models(model.recipe, dataset, plan, self.display.show)
        sights = [Sight.of("--data", place) for place in study.places.values()]
        sights.append(Sight.of("--out", shelf.place, written=True))
        with cluster(WORKER_ENVIRONMENT, self.workers):
            scale = plan_scale(self.workers)
            check_nodes(sights, scale)
            for number, model in enumerate(untrained, 1):
                with self._attempt(model, f"Model {number} of {len(untrained)}"):
                    self._train(model, sights, scale)
            # Only now, since the workers that score stay alive and keep their GPUs' memory.
            for number, (model, split) in enumerate(unscored, 1):
                if model not in self.failures:
                    with self._attempt(model, f"Scoring {number} of {len(unscored)}, on {split}"):
                        self._score(model, split)

    @contextmanager
    def _attempt(self, model: Model, heading: str) -> Iterator[None]:
        """An ablation that diverges must not cost the tables their other rows."""
        self.display.say(f"{heading}: {model.name}")
        try:
            yield
        except UserError as error:
            self.failures[model] = error
            self.display.say(f"{model.name} failed: {error}")

    def _train(self, model: Model, sights: Sequence[Sight], scale: Scale) -> None:
        dataset, place = self.study.datasets[model.data], self.study.places[model.data]
        job = Job(model.recipe, place, self.shelf.checkpoints, tuple(sights))
        with self.shelf.run_of(model) as run:
            emit = shown_and_recorded(self.display, run)
            stages = plan_stages(model.recipe, dataset).stages
            left = job.checkpoints.unfinished(stages)
            for planned in stages:
                if planned not in left:
                    emit(note("trained already", planned.name))
            supervise(job, dataset, left, refitted(scale), emit)
            with BUNDLE.publish(self.shelf.bundle(model).location, overwrite=False) as folder:
                deliver(folder, job, dataset, run)

    def _score(self, model: Model, split: Split) -> None:
        dataset, location = self.study.datasets[model.data], self.shelf.bundle(model).location
        with (
            self.shelf.run_of(model) as run,
            fetched(location) as bundle,
            on_workers(partial(str, location), bundle, self.workers) as spread,
        ):
            replies = self.study.replies
            scores = examine_bundle(Pipeline(bundle), dataset, split, replies, None, spread).scores
            figures = {k: x for k, x in flatten({split: scores}).items() if isinstance(x, float)}
            run.log({k.replace(".", "/").replace("@", "_"): x for k, x in figures.items()}, 0)
        self.shelf.keep(model, split, scores)
