"""Checkpoints: files that never change, and a checksummed manifest that is written after them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from torch import Tensor

from crs_core.places import Place
from crs_core.storage import FolderFormat, digest, json_digest
from crs_core.training.plan import PlannedStage
from crs_core.training.stage import Peers
from crs_core.training.weights import save_tensors

CHECKPOINTS = FolderFormat("checkpoint folder", 2, "crs train")

_MANIFEST = re.compile(r"step-(\d+)\.json")


@dataclass(frozen=True)
class Checkpoint:
    """A stage after `step` steps. The schedule, the batches and every draw follow from the step."""

    step: int
    weights: str
    moments: list[str]
    """The optimizer's state, with a file from each worker. A finished stage has none."""
    best: str | None
    """The weights that validation has liked best, with their `scores`."""
    scores: dict[str, float]
    digests: dict[str, str]

    @property
    def finished(self) -> bool:
        return not self.moments

    @property
    def name(self) -> str:
        return f"step-{self.step}.json"


@dataclass(frozen=True)
class StageCheckpoints:
    place: Place

    def latest(self, peers: Peers) -> Checkpoint | None:
        """The newest one whose files are all whole. The workers share the checking."""
        for checkpoint in peers.broadcast(self._listed() if peers.rank == 0 else []):
            files = peers.share(list(checkpoint.digests.items()))
            if all(peers.gather(all(self._is_whole(*file) for file in files))):
                return checkpoint
        return None

    def finished(self) -> Checkpoint | None:
        ended = any(checkpoint.finished for checkpoint in self._listed())
        latest = self.latest(Peers()) if ended else None
        return latest if latest and latest.finished else None

    def write(self, name: str, tensors: Mapping[str, Tensor]) -> dict[str, str]:
        """Returns the file's entry for `Checkpoint.digests`."""
        with (self.place / name).writing() as file:
            save_tensors(tensors, file)
            return {name: digest(file)}

    def commit(self, checkpoint: Checkpoint, previous: Checkpoint | None) -> None:
        """Only once its manifest is stored does anything older go. One spare stays."""
        content = asdict(checkpoint)
        (self.place / checkpoint.name).write_json(content | {"checksum": json_digest(content)})
        kept = [checkpoint, previous] if previous and not checkpoint.finished else [checkpoint]
        self.place.clear(but={name for each in kept for name in (each.name, *each.digests)})

    def _listed(self) -> list[Checkpoint]:
        """The newest first."""
        found = []
        for name in filter(_MANIFEST.fullmatch, self.place.files()):
            content = (self.place / name).read_json()
            if isinstance(content, dict) and content.pop("checksum", None) == json_digest(content):
                found.append(Checkpoint(**content))
        return sorted(found, key=lambda checkpoint: -checkpoint.step)

    def _is_whole(self, name: str, expected: str) -> bool:
        if not (self.place / name).exists():
            return False
        with (self.place / name).reading() as file:
            return digest(file) == expected


@dataclass(frozen=True)
class Checkpoints:
    """A run's. A sweep's trials keep the stages with the `shared` fingerprints in `common`."""

    place: Place
    common: Place | None = None
    shared: frozenset[str] = frozenset()

    def of(self, stage: PlannedStage) -> StageCheckpoints:
        root = self.common if self.common and stage.fingerprint in self.shared else self.place
        return StageCheckpoints(root / f"{stage.name}-{stage.fingerprint}")

    def unfinished(self, stages: Iterable[PlannedStage]) -> list[PlannedStage]:
        return [planned for planned in stages if self.of(planned).finished() is None]

    @property
    def cache(self) -> Place:
        """For what can be computed again."""
        return (self.common or self.place) / "cache"

    @property
    def parent(self) -> Place:
        """A copy of the bundle that the run goes on from, where every worker can read it."""
        return self.place / "parent"

    @contextmanager
    def result(self, stage: PlannedStage) -> Iterator[tuple[Path, dict[str, float]]]:
        """A finished stage's weights and scores."""
        stored = self.of(stage)
        if (checkpoint := stored.finished()) is None:
            raise RuntimeError(f"{stored.place} holds no finished stage.")
        with (stored.place / checkpoint.weights).reading() as file:
            yield file, checkpoint.scores


def holds_a_checkpoint(place: Place) -> bool:
    return any(_MANIFEST.fullmatch(name.rpartition("/")[2]) for name in place.files())
