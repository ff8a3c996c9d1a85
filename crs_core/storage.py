"""Folders that `crs` writes: they carry a format version, and appear whole or not at all."""

import atexit
import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pyarrow import ArrowException, fs

from crs_core.errors import UserError

MANIFEST = "manifest.json"

Location = str | Path


@dataclass(frozen=True)
class FolderFormat:
    """A kind of folder, and the version of it that this release writes."""

    kind: str
    version: int
    command: str

    def write_manifest(self, folder: Path, content: dict[str, Any]) -> None:
        manifest = {"crs": self.kind, "format_version": self.version, **content}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")

    def open(self, location: Location) -> tuple[Path, dict[str, Any]]:
        """The folder on this machine, fetched if it is remote, and its manifest."""
        system, path = _resolve(location)
        if system.get_file_info(path).type == fs.FileType.NotFound:
            raise UserError(f"{location} does not exist. Make a {self.kind} with `{self.command}`.")
        manifest = _manifest(system, path)
        if manifest.get("crs") != self.kind:
            found = f"is a {manifest['crs']}, not" if "crs" in manifest else "is not"
            raise UserError(f"{location} {found} a {self.kind}. Give what `{self.command}` wrote.")
        if manifest["format_version"] > self.version:
            raise UserError(
                f"{location} has {self.kind} format {manifest['format_version']}, and this release "
                f"reads up to {self.version}. Upgrade crs."
            )
        if isinstance(system, fs.LocalFileSystem):
            return Path(path), manifest
        copy = Path(tempfile.mkdtemp(prefix="crs-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        for file in system.get_file_info(fs.FileSelector(path, recursive=True)):
            if file.is_file:
                target = copy / file.path.removeprefix(f"{path}/")
                target.parent.mkdir(parents=True, exist_ok=True)
                fs.copy_files(file.path, str(target), source_filesystem=system)
        return copy, manifest

    def check_free(self, location: Location, overwrite: bool) -> None:
        """Refuses a place that `publish` would refuse, so that no work is done in vain."""
        system, path = _resolve(location)
        if local := local_path(location):
            above = next(parent for parent in (*local.parents, local) if parent.exists())
            if not above.is_dir():
                raise UserError(
                    f"{location} would lie under the file {above}. Choose another --out."
                )
        found = system.get_file_info(path).type
        if found == fs.FileType.NotFound or (
            found == fs.FileType.Directory and not system.get_file_info(fs.FileSelector(path))
        ):
            return
        if _manifest(system, path).get("crs") != self.kind:
            raise UserError(
                f"{location} exists and is not a crs {self.kind}. Choose another --out."
            )
        if not overwrite:
            raise UserError(f"{location} exists. Choose another --out, or pass --overwrite.")

    @contextmanager
    def publish(self, location: Location, overwrite: bool) -> Iterator[Path]:
        """An empty folder to fill. It takes the place of `location` if the block succeeds."""
        self.check_free(location, overwrite)
        target = local_path(location)
        if target:
            target.parent.mkdir(parents=True, exist_ok=True)
        beside = target.parent if target else None
        with tempfile.TemporaryDirectory(prefix=".crs-", dir=beside) as scratch:
            new = Path(scratch, "new")
            new.mkdir()
            yield new
            self.check_free(location, overwrite)
            if target:
                _swap(new, target, Path(scratch, "old"))
            else:
                _upload(new, *_resolve(location))


def local_path(location: Location) -> Path | None:
    """The absolute path, or None for a URI that is not on this machine."""
    system, path = _resolve(location)
    return Path(path) if isinstance(system, fs.LocalFileSystem) else None


def digest(*files: Path) -> str:
    """A short fingerprint of the files' bytes."""
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()[:16]


def _resolve(location: Location) -> tuple[fs.FileSystem, str]:
    if "://" not in str(location):
        return fs.LocalFileSystem(), str(Path(location).expanduser().resolve())
    try:
        system, path = fs.FileSystem.from_uri(str(location))
    except (ArrowException, ImportError, OSError, ValueError) as error:
        raise UserError(f"Can't open {location}: {error}") from error
    return system, path.rstrip("/")


def _manifest(system: fs.FileSystem, path: str) -> dict[str, Any]:
    """The folder's manifest, or nothing if `crs` didn't write the folder."""
    if not system.get_file_info(f"{path}/{MANIFEST}").is_file:
        return {}
    with system.open_input_stream(f"{path}/{MANIFEST}") as stream:
        try:
            manifest = json.loads(stream.read())
        except ValueError:
            return {}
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


def _upload(new: Path, system: fs.FileSystem, path: str) -> None:
    """Object stores can't rename a folder. Readers look for the manifest, so it goes in last."""
    staged = f"{path}.crs-upload"
    names = [file.relative_to(new).as_posix() for file in new.rglob("*") if file.is_file()]
    names.sort(key=lambda name: name == MANIFEST)
    for name in names:
        system.create_dir(f"{staged}/{name}".rpartition("/")[0])
        fs.copy_files(str(new / name), f"{staged}/{name}", destination_filesystem=system)
    if _manifest(system, path):
        system.delete_file(f"{path}/{MANIFEST}")
        system.delete_dir_contents(path)
    for name in names:
        system.create_dir(f"{path}/{name}".rpartition("/")[0])
        system.move(f"{staged}/{name}", f"{path}/{name}")
    system.delete_dir(staged)
