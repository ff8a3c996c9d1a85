"""The folder that a reproduction fills. What lies there is what a rerun needn't do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from crs_core.data.records import Split
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.storage import MANIFEST
from crs_core.training.checkpoints import Checkpoints
from ray_jobs.lease import held
from ray_jobs.reproduce import REPRODUCTION
from ray_jobs.reproduce.study import Model, Study
from ray_jobs.tracking import Run, Tracker


@dataclass(frozen=True)
class Shelf:
    place: Place
    run: Run

    @property
    def checkpoints(self) -> Checkpoints:
        """All the models', so a stage with the same fingerprint in two of them is trained once."""
        return Checkpoints(self.place / "checkpoints")

    def bundle(self, model: Model) -> Place:
        return self.place / "bundles" / model.name

    def version(self, model: Model) -> str | None:
        """Its bundle's, once that is whole."""
        return ((self.bundle(model) / MANIFEST).read_json() or {}).get("version")

    def scores(self, model: Model, split: Split) -> dict[str, Any] | None:
        scores: dict[str, Any] | None = self._scores(model, split).read_json()
        return scores if scores and scores["bundle_version"] == self.version(model) else None

    def keep(self, model: Model, split: Split, scores: dict[str, Any]) -> None:
        self._scores(model, split).write_json(scores)

    def run_of(self, model: Model) -> Run:
        return self.run.tracker.started(model.name, model.options, self.run.id)

    def _scores(self, model: Model, split: Split) -> Place:
        return self.place / "scores" / f"{model.name}.{split}.json"


@contextmanager
def shelf_for(study: Study, out: Place) -> Iterator[Shelf]:
    """A smoke run has a folder of its own, as it sees only a sample of the data."""
    what = study.paper.name + " --smoke" * study.smoke
    REPRODUCTION.check_free(out.location, overwrite=True)
    if (out / MANIFEST).read_json() is None:
        REPRODUCTION.write_manifest(out.location, {"of": what})
    with held(out, f"Another run is writing {out}. Choose another --out."):
        earlier = REPRODUCTION.manifest(out.location)
        if earlier["of"] != what:
            raise UserError(f"{out} is for `crs reproduce {earlier['of']}`. Choose another --out.")
        tracker = Tracker.beside(out)
        if resumed := tracker.resumed(earlier.get("run")):
            resumed.abandon()
        with resumed or tracker.started(out.name, {"reproduce": what}) as run:
            REPRODUCTION.write_manifest(out.location, {"of": what, "run": run.id})
            yield Shelf(out, run)
