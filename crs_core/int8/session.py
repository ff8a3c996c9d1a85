"""A graph at work."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

ENCODER, MEMORY, STEP = "encoder.onnx", "memory.onnx", "step.onnx"
# Long enough to bridge two operators, and short enough to leave a shared core to its other user.
SPIN_MICROSECONDS = "50"
# Attention sums a row's last few scores in another order than the rest, and int8 would make much of
# the difference. In whole vectors of this many, padding changes no bit.
LANES = 16


def is_exported(folder: Path) -> bool:
    return (folder / ENCODER).is_file()


def exports_in(bundle: Path) -> dict[str, bool]:
    """Whether each model's folder holds an export."""
    models = sorted(file.parent for file in bundle.rglob("tokenizer.json"))
    return {model.relative_to(bundle).as_posix(): is_exported(model) for model in models}


class Session:
    """By default it uses as many threads as torch has when it is made."""

    def __init__(self, file: Path, threads: int | None = None) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # On Linux too, it reports to Microsoft.
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads or torch.get_num_threads()
        options.add_session_config_entry("session.intra_op.spin_duration_us", SPIN_MICROSECONDS)
        options.enable_mem_pattern = False  # It would keep a plan for every shape that it meets.
        self._session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self.shapes = {each.name: each.shape for each in self._session.get_inputs()}
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, inputs: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
        return dict(zip(self._outputs, self._session.run(None, inputs), strict=True))


class EncoderSession:
    """An encoder: from ids and their mask [rows, tokens] to states [rows, tokens, width]."""

    def __init__(self, folder: Path, threads: int | None = None) -> None:
        self._session = Session(folder / ENCODER, threads)
        self.width: int = self(torch.zeros(1, 1).long(), torch.ones(1, 1).bool()).shape[2]

    def __call__(self, ids: Tensor, mask: Tensor) -> Tensor:
        return next(self.each([(ids, mask)]))

    def each(
        self, calls: Sequence[tuple[Tensor, Tensor]], map_: Callable[..., Iterable[Any]] = map
    ) -> Iterator[Tensor]:
        """`map_` gets only the part that needs no lock on the interpreter."""
        feeds = [{"ids": in_lanes(ids), "mask": in_lanes(mask)} for ids, mask in calls]
        for (ids, _), outputs in zip(calls, map_(self._session, feeds), strict=True):
            yield torch.from_numpy(outputs["states"][:, : ids.shape[1]])


def in_lanes(rows: Tensor) -> np.ndarray:
    """[rows, tokens, ...], with zeros for more tokens."""
    count, length, *rest = (given := rows.numpy()).shape
    filled = np.zeros((count, length + -length % LANES, *rest), given.dtype)
    filled[:, :length] = given
    return filled
