"""A bundle by any of its addresses: a folder, a URI, or `models:/NAME@ALIAS`."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from crs_core.bundle.folder import Bundle
    from crs_core.inference.pipeline import Pipeline
    from ray_jobs.registry import Registered


def load(bundle: str | Path, fp32: bool = False) -> "Pipeline":
    """As `crs_core.load`, and also from MLflow's registry."""
    return located(bundle, fp32)[0]


def located(bundle: str | Path, fp32: bool = False) -> tuple["Pipeline", Callable[[], str]]:
    """With a function that can be sent to another node, and there gives the bundle's location."""
    import crs_core
    from crs_core.places import Place

    if not str(bundle).startswith("models:"):
        return crs_core.load(bundle, fp32), partial(str, Place.of(bundle).location)
    from ray_jobs.runtime import NO_TELEMETRY

    os.environ.update(NO_TELEMETRY)
    from ray_jobs.registry import Registered

    registered = Registered.find(str(bundle))
    return crs_core.load(registered(), fp32), registered


@contextmanager
def fetched(bundle: str) -> Iterator["Bundle"]:
    """A download goes when the block ends, and not only with the process."""
    from crs_core.places import Place

    pipeline, locate = located(bundle)
    registered = bundle.startswith("models:")
    downloaded = cast("Registered", locate).is_remote if registered else not Place.of(bundle).local
    try:
        yield pipeline.bundle
    finally:
        if downloaded:
            shutil.rmtree(pipeline.bundle.folder, ignore_errors=True)
