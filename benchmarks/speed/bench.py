"""The settings of a run, and the datasets and bundles that its jobs share."""

import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

CRS = (sys.executable, "-m", "ray_jobs")
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REPLY_TOKENS = 24
STAGES = ("contrastive", "recommender", "explainer", "knoformer")
# The baseline's models, lengths and picks. The check is off, as it could end a reply early.
CHAT_SETTINGS = (
    "knoformer={name: facebook/bart-base, picks: 2, stop: false, labels: false}",
    "knoformer={context_tokens: 384, piece_tokens: 64}",
    f"knoformer={{reply_tokens: {REPLY_TOKENS}, min_reply_tokens: {REPLY_TOKENS}}}",
    "encoder.max_tokens=64",
    "chat.check=false",
)


@dataclass(frozen=True)
class Bench:
    stock: Path
    data: Path
    work: Path
    rounds: int
    scale: float

    @cached_property
    def modes(self) -> dict[str, list[str]]:
        """The baseline's flags. Emulated bf16 would take hours to lose."""
        from crs_core.inference.device import best_device
        from crs_core.recipes.options import EngineOptions
        from ray_jobs.training.engine import uses_bf16

        native = uses_bf16(EngineOptions(), best_device())
        return {"fp32": []} | ({"bf16": ["--bf16"]} if native else {})

    def size(self, usual: int, least: int = 1) -> int:
        return max(round(usual * self.scale), least)

    def crs(self, *arguments: object) -> float:
        """Runs the command, and returns its seconds."""
        return self.timed(*CRS, *arguments)

    def timed(self, *command: object) -> float:
        started = time.perf_counter()
        with (self.work / "log").open("a") as log:
            words = list(map(str, command))
            if subprocess.call(words, cwd=self.work, stdout=subprocess.DEVNULL, stderr=log):
                raise SystemExit(f"This failed, and {log.name} says why: {' '.join(words)}")
        return time.perf_counter() - started

    def train(self, recipe: str, data: Path, out: Path, settings: Sequence[str]) -> float:
        shutil.rmtree(f"{out}.checkpoints", ignore_errors=True)  # An interrupted run's.
        options = (f"--set={setting}" for setting in settings)
        return self.crs("train", recipe, "--data", data, "--out", out, "--overwrite", *options)

    @property
    def redial(self) -> Path:
        if not (dataset := self.work / "redial").exists():
            catalog = ("--catalog", self.data / "redial/catalog.csv")
            chats = ("--chats", f"redial:{self.data}/redial/redial_dataset.zip")
            attributes = ("--attributes", "genre,director,writer,star")
            self.crs("prepare", *catalog, *attributes, *chats, "--out", dataset)
        return dataset

    @property
    def wizard(self) -> Path:
        if not (dataset := self.work / "wizard").exists():
            self.crs("prepare", "--chats", self.data / "wizard", "--out", dataset)
        return dataset

    @property
    def recommender(self) -> Path:
        """The shipped recipe, with all its rules."""
        if not (bundle := self.work / "recommender").exists():
            self.train("recommender", self.redial, bundle, [])
        return bundle

    @property
    def default(self) -> Path:
        """Only cost is measured, so each stage takes one step."""
        if not (bundle := self.work / "default").exists():
            self.train("default", self.redial, bundle, [s for n in STAGES for s in brief(n, 1)])
        return bundle

    @property
    def knoformer(self) -> Path:
        """Only cost is measured, so it takes one step."""
        if not (bundle := self.work / "knoformer").exists():
            self.train("knoformer", self.wizard, bundle, [*CHAT_SETTINGS, *brief("knoformer", 1)])
        return bundle


def brief(stage: str, steps: int) -> list[str]:
    return [f"{stage}={{max_steps: {steps}, validations: 1, validation_size: 8}}"]
