"""Weights on disk, as safetensors with a format version."""

from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import nn

FORMAT_VERSION = 1


def save_weights(module: nn.Module, file: Path) -> None:
    """Replaces `file` only once the new one is whole."""
    # Copies, because under ZeRO the parameters are views of one flat tensor.
    state = {key: value.to("cpu", copy=True) for key, value in module.state_dict().items()}
    partial = file.with_suffix(".partial")
    save_file(state, partial, metadata={"format_version": str(FORMAT_VERSION)})
    partial.replace(file)


def load_weights(module: nn.Module, file: Path, part: str = "") -> None:
    """Fills `module` from the file, or from the submodule called `part` in it."""
    prefix = f"{part}." if part else ""
    with safe_open(file, "pt") as weights:
        keys = [key for key in weights.keys() if key.startswith(prefix)]  # noqa: SIM118
        module.load_state_dict({key.removeprefix(prefix): weights.get_tensor(key) for key in keys})
