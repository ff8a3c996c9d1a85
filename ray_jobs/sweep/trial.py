"""One trial: a Ray Train run of the stages that lead to the judges."""

from dataclasses import dataclass, replace

from ray import tune

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.recipes import changed
from crs_core.training.plan import plan_stages
from ray_jobs.cluster.capacity import Scale, refitted
from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Ledger, Trial
from ray_jobs.sweep.search import END, ERROR, PROGRESS, SCORE
from ray_jobs.tracking import Run, Tracker
from ray_jobs.training.events import Event
from ray_jobs.training.job import Job
from ray_jobs.training.supervisor import supervise


class _Stopped(Exception):
    pass


@dataclass(frozen=True)
class Study:
    """All that a trial needs, beside its number. `job` is the base recipe's."""

    design: Design
    job: Job
    dataset: Dataset
    workspace: Place
    scale: Scale
    tracker: Tracker

    def job_of(self, trial: Trial) -> Job:
        place = Ledger.folder(self.workspace, trial.number)
        checkpoints = replace(self.job.checkpoints, place=place)
        recipe = changed(self.design.recipe, trial.settings)
        return replace(self.job, recipe=recipe, checkpoints=checkpoints)


def run_trial(config: dict[str, int], study: Study) -> None:
    """Its last report has the final score, or the reason why there is none."""
    trial = Ledger(study.workspace)[config["number"]]
    study.job.enter_directory()
    run = Run(study.tracker, trial.run or "")
    try:
        score = _train(trial, study, run)
    except _Stopped:
        return
    except UserError as error:
        tune.report({ERROR: str(error)})
    else:
        tune.report({PROGRESS: END, SCORE: score})
    finally:
        run.flush()


def _train(trial: Trial, study: Study, run: Run) -> float:
    design, job = study.design, study.job_of(trial)
    stages = plan_stages(job.recipe, study.dataset).leading_to(design.judges)

    def kept() -> dict[str, dict[str, float]]:
        finished = ((each.name, job.checkpoints.of(each).finished()) for each in stages)
        return {name: checkpoint.scores for name, checkpoint in finished if checkpoint}

    def emit(event: Event) -> None:
        run.record(event)
        if event.phase == "validation" and event.stage in design.judges:
            earlier = design.judges[: design.judges.index(event.stage)]
            progress = END * (len(earlier) + event.done / event.total) / len(design.judges)
            if progress < END:
                scores = {name: own for name, own in kept().items() if name in earlier}
                score = design.score(scores | {event.stage: event.metrics})
                tune.report({PROGRESS: round(progress, 1), SCORE: score})
                if Ledger(study.workspace)[trial.number].state == "stopped":
                    raise _Stopped

    supervise(job, study.dataset, job.checkpoints.unfinished(stages), refitted(study.scale), emit)
    run.log_kept(scores := kept())
    return design.score(scores)
