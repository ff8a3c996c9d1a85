"""Folders on this machine or in an object store, behind one small interface."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from pyarrow import ArrowException, fs

from crs_core.errors import UserError

Location = str | Path

READS = 3


@dataclass(frozen=True)
class Place:
    """It holds only text, so it can be sent to another node, which connects by itself."""

    location: str

    @classmethod
    def of(cls, location: Location) -> "Place":
        if "://" not in str(location):
            return cls(str(Path(location).expanduser().resolve()))
        system, path = _connect(str(location))
        return cls(path if isinstance(system, fs.LocalFileSystem) else str(location))

    def __str__(self) -> str:
        """Without the credentials and options that a URI may hold."""
        return self.location if self.local else without_logins(self.location).partition("?")[0]

    def __truediv__(self, name: str) -> "Place":
        return self.extended(f"/{name}")

    def extended(self, text: str) -> "Place":
        """With `text` added to its path."""
        if self.local:
            return Place(self.location + text)
        path, mark, options = self.location.partition("?")
        return Place(path.rstrip("/") + quote(text) + mark + options)

    @property
    def name(self) -> str:
        return str(self).rstrip("/").rpartition("/")[2]

    @property
    def local(self) -> Path | None:
        return None if "://" in self.location else Path(self.location)

    @property
    def kind(self) -> Any:
        system, path = self._resolved
        return system.get_file_info(path).type

    def exists(self) -> bool:
        return bool(self.kind != fs.FileType.NotFound)

    def files(self) -> list[str]:
        """Those at any depth, relative to it."""
        system, path = self._resolved
        found = system.get_file_info(fs.FileSelector(path, allow_not_found=True, recursive=True))
        return [info.path.removeprefix(f"{path}/") for info in found if info.is_file]

    def holds_a_file(self) -> bool:
        """At any depth. It stops at the first, as the folder may be someone's whole disk."""
        entries = self._entries()
        return any(info.type != fs.FileType.Directory for info in entries) or any(
            (self / info.base_name).holds_a_file() for info in entries
        )

    def read_json(self) -> Any:
        """None if it is missing, or not JSON."""
        system, path = self._resolved
        # A store is asked for the size and then for the bytes, and a writer may come between.
        for _ in range(READS):
            if self.kind != fs.FileType.File:
                break
            with suppress(FileNotFoundError, ValueError), system.open_input_stream(path) as stream:
                return json.loads(stream.read())
        return None

    def write_json(self, content: Any) -> None:
        with self.writing() as file:
            file.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    @contextmanager
    def reading(self) -> Iterator[Path]:
        """The file on this machine, for the length of the block."""
        if self.local:
            yield self.local
            return
        with tempfile.TemporaryDirectory(prefix="crs-") as scratch:
            yield self.download(Path(scratch, self.name))

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """A file to fill. If the block succeeds it takes this place, whole and on the disk."""
        beside = self.local.parent if self.local else None
        if beside:
            beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".crs-", dir=beside) as scratch:
            file = Path(scratch, self.name)
            yield file
            if self.local:
                with file.open("rb") as stream:
                    os.fsync(stream.fileno())
                file.replace(self.local)
            else:
                self.upload(file)

    def download(self, file: Path) -> Path:
        system, path = self._resolved
        file.parent.mkdir(parents=True, exist_ok=True)
        fs.copy_files(path, str(file), source_filesystem=system)
        return file

    def upload(self, file: Path) -> None:
        system, path = self._resolved
        if system.type_name != "s3":  # It has no folders, and making one needs the whole bucket.
            system.create_dir(path.rpartition("/")[0])
        fs.copy_files(str(file), path, destination_filesystem=system)

    def remove(self) -> None:
        """A file or a whole folder, if it is there."""
        system, path = self._resolved
        if (kind := self.kind) == fs.FileType.Directory:
            system.delete_dir(path)
        elif kind == fs.FileType.File:
            system.delete_file(path)

    def clear(self, but: frozenset[str] | set[str]) -> None:
        """Removes all of the folder's entries but those with these names."""
        for info in self._entries():
            if info.base_name not in but:
                (self / info.base_name).remove()

    def _entries(self) -> list[Any]:
        system, path = self._resolved
        return list(system.get_file_info(fs.FileSelector(path, allow_not_found=True)))

    @property
    def _resolved(self) -> tuple[fs.FileSystem, str]:
        return (fs.LocalFileSystem(), self.location) if self.local else _connect(self.location)


def without_logins(text: str) -> str:
    """With no URI's user or password. An unescaped password may hold a slash."""
    return re.sub(r"://[^\s/:@]*(:[^\s@]*)?@", "://", text)


@lru_cache(maxsize=64)
def _connect(uri: str) -> tuple[fs.FileSystem, str]:
    try:
        system, path = fs.FileSystem.from_uri(uri)
    except (ArrowException, ImportError, OSError, ValueError) as error:
        shown = str(Place(uri))
        cause = str(error).replace(uri, shown)
        if re.search(r"://[^/]*:[^@]*/.*@", uri):  # Arrow would quote a part of it.
            cause = "write a slash in its password as %2F."
        raise UserError(f"Can't open {shown}: {cause}") from None
    return system, path.rstrip("/")
