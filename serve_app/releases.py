"""A deployment's own copy of its bundle, which no later change to the original touches.

It lies in Ray's session folder on one node. Any other node takes its copy from there.
"""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import ray
from filelock import FileLock
from ray.exceptions import RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.storage import MANIFEST
from serve_app.failures import explained

CHUNK_BYTES = 32 * 2**20

Result = TypeVar("Result")


@dataclass(frozen=True)
class Release:
    shown: str
    version: str
    recommends: bool
    name: str
    node: str
    files: tuple[str, ...]

    @classmethod
    def of(cls, bundle: Bundle, shown: str) -> Self:
        """Copies the bundle on this node, and checks the copy."""
        name = f"{bundle.version}-{uuid.uuid4().hex[:8]}"
        files = [MANIFEST, *bundle.manifest["files"]]
        release = cls(shown, bundle.version, bundle.recommends, name, _here(), tuple(files))
        try:
            for file in files:
                shutil.copyfile(bundle.folder / file, release._new_file(file))
            if Bundle.open(release._folder).version != bundle.version:
                raise UserError(f"{shown} changed while it was being read. Try again.")
        except BaseException:
            release._remove_here()
            raise
        return release

    @contextmanager
    def loading(self) -> Iterator[Bundle]:
        with explained(self.shown):
            yield self._open()

    def remove(self) -> None:
        """From every node."""
        for node in ray.nodes():
            if node["Alive"]:
                with suppress(RayError):
                    _on_node(node["NodeID"], Release._remove_here, self)

    def _open(self) -> Bundle:
        if self.node == _here():
            return Bundle.open(self._folder)
        with FileLock(self._folder.with_name("lock")):
            with suppress(UserError):
                return Bundle.open(self._folder)
            for file in self.files:
                with self._new_file(file).open("wb") as copy:
                    while chunk := _on_node(self.node, Release._read, self, file, copy.tell()):
                        copy.write(chunk)
            return Bundle.open(self._folder)

    @property
    def _folder(self) -> Path:
        return session_folder() / "crs" / _here()[:12] / self.name / "bundle"

    def _new_file(self, file: str) -> Path:
        (path := self._folder / file).parent.mkdir(parents=True, exist_ok=True)
        return path

    def _read(self, file: str, start: int) -> bytes:
        with (self._folder / file).open("rb") as stream:
            stream.seek(start)
            return stream.read(CHUNK_BYTES)

    def _remove_here(self) -> None:
        shutil.rmtree(self._folder.parent, ignore_errors=True)


def session_folder() -> Path:
    context = ray.get_runtime_context()
    return Path(context.get_temp_dir(), context.get_session_name())


def _here() -> str:
    return str(ray.get_runtime_context().get_node_id())


def _on_node(node: str, function: Callable[..., Result], *arguments: Any) -> Result:
    if node == _here():
        return function(*arguments)
    there = NodeAffinitySchedulingStrategy(node, soft=False)
    return ray.get(ray.remote(num_cpus=0, scheduling_strategy=there)(function).remote(*arguments))
