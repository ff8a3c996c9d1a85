"""A sweep's trials, stored as they change. Only the driver writes it, and resuming reads it."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from crs_core.places import Place
from ray_jobs.workspace import LEDGER

State = Literal["running", "finished", "stopped", "failed"]
Role = Literal["search", "best", "base"]
"""The last two are reruns on another seed."""


@dataclass
class Trial:
    number: int
    settings: dict[str, Any]
    role: Role = "search"
    state: State = "running"
    score: float | None = None
    """A stopped trial's is its last, if every judge had a part in that."""
    curve: list[tuple[float, float]] = field(default_factory=list)
    """Its scores by how far it had come, in percent."""
    error: str | None = None
    run: str | None = None
    """In MLflow."""


class Ledger:
    def __init__(self, workspace: Place) -> None:
        self._workspace = workspace
        self.trials = [Trial(**row) for row in (workspace / LEDGER).read_json() or []]

    def __getitem__(self, number: int) -> Trial:
        return self.trials[number - 1]

    def add(self, settings: dict[str, Any], role: Role = "search") -> Trial:
        self.trials.append(Trial(len(self.trials) + 1, settings, role))
        self.save()
        return self.trials[-1]

    def save(self) -> None:
        (self._workspace / LEDGER).write_json(list(map(asdict, self.trials)))

    @staticmethod
    def folder(workspace: Place, number: int) -> Place:
        """Where the trial keeps its checkpoints."""
        return workspace / f"trial-{number}"

    @property
    def searched(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.role == "search"]

    @property
    def best(self) -> Trial | None:
        finished = (trial for trial in self.searched if trial.state == "finished")
        return max(finished, key=lambda trial: trial.score or 0, default=None)
