"""Folders that `crs` writes: they carry a format version, and appear whole or not at all."""

import atexit
import hashlib
import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyarrow import fs

from crs_core.errors import UserError
from crs_core.places import Location, Place

MANIFEST = "manifest.json"
# `ray job submit --working-dir` leaves out what this file names.
RAY_IGNORE = ".rayignore"


@dataclass(frozen=True)
class FolderFormat:
    """A kind of folder, and the version of it that this release writes."""

    kind: str
    version: int
    command: str

    def write_manifest(self, folder: Location, content: dict[str, Any]) -> None:
        place = Place.of(folder)
        (place / MANIFEST).write_json({"crs": self.kind, "format_version": self.version, **content})
        if place.local:
            (place.local / RAY_IGNORE).write_text("*\n", encoding="utf-8")

    def manifest(self, location: Location) -> dict[str, Any]:
        place, shown = Place.of(location), shown_as(location)
        if not place.exists():
            raise UserError(f"{shown} does not exist. Make a {self.kind} with `{self.command}`.")
        manifest = _manifest(place)
        if manifest.get("crs") != self.kind:
            found = f"is a {manifest['crs']}, not" if "crs" in manifest else "is not"
            raise UserError(f"{shown} {found} a {self.kind}. Give what `{self.command}` wrote.")
        if manifest["format_version"] > self.version:
            raise UserError(
                f"{shown} has {self.kind} format {manifest['format_version']}, and this release "
                f"reads up to {self.version}. Upgrade crs."
            )
        if manifest.get("partial"):
            raise UserError(f"{shown} is not whole yet. Let `{self.command}` end, or run it again.")
        return manifest

    def open(
        self, location: Location, without: Collection[str] = ()
    ) -> tuple[Path, dict[str, Any]]:
        """The folder on this machine and its manifest. A remote one is fetched, `without` some."""
        place, manifest = Place.of(location), self.manifest(location)
        if place.local:
            return place.local, manifest
        copy = Path(tempfile.mkdtemp(prefix="crs-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        for name in place.files():
            if name not in without and ".." not in name.split("/"):
                (place / name).download(copy / name.lstrip("/"))
        return copy, manifest

    def check_free(self, location: Location, overwrite: bool) -> None:
        """Refuses a place that `publish` would refuse, so that no work is done in vain."""
        place, shown = Place.of(location), shown_as(location)
        if local := place.local:
            above = next(parent for parent in (*local.parents, local) if parent.exists())
            if not above.is_dir():
                raise UserError(f"{shown} would lie under the file {above}. Choose another --out.")
        manifest = _manifest(place)
        if manifest.get("crs") == self.kind:
            if not (overwrite or manifest.get("partial")):
                raise UserError(f"{shown} exists. Choose another --out, or pass --overwrite.")
        elif place.kind == fs.FileType.File or place.holds_a_file():
            raise UserError(f"{shown} exists and is not a crs {self.kind}. Choose another --out.")

    @contextmanager
    def publish(self, location: Location, overwrite: bool) -> Iterator[Path]:
        """An empty folder to fill. It takes the place of `location` if the block succeeds."""
        self.check_free(location, overwrite)
        place = Place.of(location)
        beside = place.local.parent if place.local else None
        if beside:
            beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".crs-", dir=beside) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            yield new
            self.check_free(location, overwrite)
            if place.local:
                _swap(new, place.local, Path(scratch, "old"))
                return
            # A store can't rename a folder, so a whole copy stands by while the old one goes.
            spare = place.extended(".crs-upload")
            if _manifest(place):
                self.upload(new, spare)
            self.upload(new, place)
            spare.remove()

    def upload(self, new: Path, place: Place) -> None:
        """Readers go by the manifest, so it says `partial` until all else is there."""
        self.write_manifest(place.location, {"partial": True})
        place.clear(but={MANIFEST})
        for name in sorted(Place.of(new).files(), key=lambda name: name == MANIFEST):
            (place / name).upload(new / name)


def shown_as(location: Location) -> str:
    """As the user gave it, but for a URI's credentials."""
    return str(Place(str(location)))


def digest(*files: Path) -> str:
    """A short fingerprint of the files' bytes."""
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:16]


def json_digest(content: object) -> str:
    """It doesn't depend on the order of keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _manifest(place: Place) -> dict[str, Any]:
    """The folder's manifest, or nothing if `crs` didn't write the folder."""
    manifest = (place / MANIFEST).read_json()
    return manifest if isinstance(manifest, dict) else {}


def _swap(new: Path, target: Path, old: Path) -> None:
    if target.exists():
        target.rename(old)
    try:
        new.rename(target)
    except BaseException:
        if old.exists():
            old.rename(target)
        raise
