"""The folder where a run keeps each stage's best weights until its bundle is written."""

import json
from dataclasses import dataclass
from pathlib import Path

from crs_core.storage import FolderFormat
from crs_core.training.plan import PlannedStage

CHECKPOINTS = FolderFormat("checkpoint folder", 1, "crs train")


@dataclass(frozen=True)
class Checkpoints:
    folder: Path

    def weights(self, stage: PlannedStage) -> Path:
        return self.folder / f"{stage.name}-{stage.fingerprint}.safetensors"

    def result(self, stage: PlannedStage) -> dict[str, float] | None:
        """A finished stage's scores. None if it has yet to finish."""
        file = self.weights(stage).with_suffix(".json")
        return json.loads(file.read_bytes()) if file.exists() else None

    def finish(self, stage: PlannedStage, scores: dict[str, float]) -> None:
        partial = self.weights(stage).with_suffix(".partial")
        partial.write_text(json.dumps(scores), encoding="utf-8")
        partial.replace(partial.with_suffix(".json"))
