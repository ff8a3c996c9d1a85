"""Bundles in MLflow's model registry."""

import atexit
import os
import re
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from mlflow.artifacts import download_artifacts
from mlflow.exceptions import MlflowException

from crs_core.bundle.folder import BUNDLE
from crs_core.errors import UserError
from crs_core.places import Place
from ray_jobs.submitted import is_discarded
from ray_jobs.tracking import DATABASE, Run, Tracker, explained

_NAME = r"(?P<name>[^/:@%]+)"
_TARGET = re.compile(rf"{_NAME}(@(?P<alias>(?!(?i:latest|v\d+)$)[\w-]+))?", re.ASCII)
_ADDRESS = re.compile(rf"models:/{_NAME}(@(?P<alias>[\w-]+)|/(?P<version>\d+|latest))/?")


def check_registry(target: str, tracker: Tracker) -> None:
    """Refuses what `register` would, before the training."""
    if not _TARGET.fullmatch(target):
        raise UserError(
            f'--register "{target}" is not NAME or NAME@ALIAS. A name has no / : or %, and an '
            'alias has letters, digits, - and _, and is neither "latest" nor like "v1".'
        )
    if tracker.folder and is_discarded(Place.of(tracker.folder)):
        raise UserError(
            "--register needs an MLflow that outlasts the job. Set MLFLOW_TRACKING_URI."
        )
    with explained("use MLflow's registry"):
        tracker.client.search_registered_models(max_results=1)


def register_published(bundle: Place, target: str, run: Run) -> str:
    """The bundle is in its place by now, so a failure loses nothing."""
    try:
        return register(BUNDLE.open(bundle.location)[0], target, run)
    except UserError as error:
        raise UserError(
            f"{error} The bundle is at {bundle}. The same command with --overwrite registers it, "
            "and trains nothing again."
        ) from None


def register(bundle: Path, target: str, run: Run) -> str:
    """Makes the bundle a new version of NAME, and moves the alias, if any. Returns its address."""
    client, (name, _, alias) = run.tracker.client, target.partition("@")
    with explained(f"register {name}"):
        client.log_artifacts(run.id, str(bundle), "bundle")
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        source = f"{client.get_run(run.id).info.artifact_uri}/bundle"
        version = client.create_model_version(name, source, run.id).version
        if alias:
            client.set_registered_model_alias(name, alias, version)
    return f"models:/{name}/{version}" + (f" and models:/{target}" if alias else "")


@dataclass(frozen=True)
class Registered:
    """One version of a model. An alias that moves later doesn't move this."""

    tracker: Tracker
    address: str
    source: str

    @classmethod
    def find(cls, address: str) -> Self:
        if not (parts := _ADDRESS.fullmatch(address)):
            raise UserError(f"{address} is neither models:/NAME@ALIAS nor models:/NAME/VERSION.")
        tracker, name = Tracker.here(), parts["name"]
        if tracker.folder and not (tracker.folder / DATABASE).exists():
            raise UserError(f"{address} needs MLFLOW_TRACKING_URI, or {DATABASE} in this folder.")
        with explained(f"find {address}"):
            if parts["alias"]:
                found = tracker.client.get_model_version_by_alias(name, parts["alias"])
            elif parts["version"] == "latest":
                found = tracker.client.get_model_version(name, _newest(tracker, name))
            else:
                found = tracker.client.get_model_version(name, parts["version"])
        return cls(tracker, f"models:/{name}/{found.version}", found.source)

    @property
    def is_remote(self) -> bool:
        return not self.source.startswith(("/", "file:"))

    def __call__(self) -> str:
        """A folder on this machine that holds the bundle."""
        if not self.is_remote:
            return Place.of(self.source).location
        os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
        folder = tempfile.mkdtemp(prefix="crs-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        with explained(f"fetch {self.address}"):
            uri = self.tracker.uri
            return str(download_artifacts(self.source, dst_path=folder, tracking_uri=uri))


def _newest(tracker: Tracker, name: str) -> str:
    versions = tracker.client.get_registered_model(name).latest_versions or []
    return str(max((int(each.version) for each in versions), default=1))
