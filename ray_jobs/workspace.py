"""The folder beside `--out` from which the same command resumes, and its MLflow run."""

import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from crs_core.data.dataset import Dataset
from crs_core.errors import UserError
from crs_core.places import Place
from crs_core.practice.needs import is_synthetic
from crs_core.recipes import decisive, dotted, flatten
from crs_core.recipes.options import Recipe
from crs_core.storage import MANIFEST
from crs_core.training.checkpoints import CHECKPOINTS, holds_a_checkpoint
from ray_jobs.cluster.reach import Sight
from ray_jobs.lease import HOLDS, held
from ray_jobs.order import Order
from ray_jobs.registry import check_registry
from ray_jobs.tracking import Run, Tracker

MOST_CHANGES_NAMED = 5
LEDGER = "trials.json"
"""A sweep's. It belongs to one search, whereas a checkpoint's fingerprint says what it is for."""


@dataclass(frozen=True)
class Workspace:
    place: Place
    run: Run
    sights: tuple[Sight, ...]


@contextmanager
def workspace(
    order: Order, recipe: Recipe, dataset: Dataset, search: Mapping[str, Any] = {}
) -> Iterator[Workspace]:
    """The folder goes if the block succeeds, or fails with nothing in it to resume from."""
    place = order.out.extended(".checkpoints")
    CHECKPOINTS.check_free(place.location, overwrite=True)
    if (place / MANIFEST).read_json() is None:
        CHECKPOINTS.write_manifest(place.location, {})
    data = flatten({"data": dataset.fingerprints})
    settings = json.loads(json.dumps({**decisive(recipe), **data, **search}))
    refusal = f"Another run is writing {order.out}. Choose another --out."
    with ExitStack() as afterwards, held(place, refusal):

        def discard() -> None:
            place.clear(but={MANIFEST, *HOLDS})  # Until the end, the folder stays known as ours.
            afterwards.callback(place.remove)

        earlier = CHECKPOINTS.manifest(place.location)
        resumes = earlier.get("settings") == settings and not order.restart
        if not (resumes or order.restart) and holds_a_checkpoint(place):
            raise _changed(place, earlier.get("settings", {}), settings)
        try:
            if not resumes:
                (place / LEDGER).remove()
            options = {**dotted(recipe), **data, **search}
            options["synthetic"] = is_synthetic(recipe, dataset)
            with _run(order, earlier.get("run"), resumes, options) as run:
                CHECKPOINTS.write_manifest(place.location, {"settings": settings, "run": run.id})
                sights = (Sight.of("--data", order.data), Sight.of("--out", place, written=True))
                yield Workspace(place, run, sights)
        except BaseException as error:
            with suppress(OSError):
                if not holds_a_checkpoint(place):
                    discard()
                elif isinstance(error, KeyboardInterrupt):
                    print("Stopped. The same command resumes.", file=sys.stderr)
            raise
        discard()


def _run(order: Order, earlier: str | None, resumes: bool, options: Mapping[str, Any]) -> Run:
    tracker = Tracker.beside(order.out)
    if order.register:
        check_registry(order.register, tracker)
    if run := tracker.resumed(earlier):
        run.abandon()
    return run if run and resumes else tracker.started(order.out.name, options)


def _changed(place: Place, before: Mapping[str, Any], now: Mapping[str, Any]) -> UserError:
    changes = [
        f"the dataset's {key.removeprefix('data.')}"
        if key.startswith("data.")
        else f"{key} (from {json.dumps(before.get(key))} to {json.dumps(now.get(key))})"
        for key in {**now, **before}
        if before.get(key) != now.get(key)
    ]
    more = len(changes) - MOST_CHANGES_NAMED
    named = ", ".join(changes[:MOST_CHANGES_NAMED]) + (f" and {more} more" if more > 0 else "")
    return UserError(
        f"{place} holds an unfinished run, and this has changed: {named}. Run the earlier command "
        "to resume it, or pass --restart, which trains again only the stages that are affected."
    )
