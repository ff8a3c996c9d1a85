"""Weights on disk, as safetensors with a format version."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

FORMAT_VERSION = 1


def named_tensors(module: nn.Module) -> dict[str, Tensor]:
    """Its parameters and buffers. A tied one stands once, under its first name."""
    first: dict[int, tuple[str, Tensor]] = {}
    for name, tensor in module.state_dict(keep_vars=True).items():
        first.setdefault(id(tensor), (name, tensor))
    return dict(first.values())


def save_tensors(tensors: Mapping[str, Tensor], file: Path) -> None:
    try:
        save_file(dict(tensors), file, metadata={"format_version": str(FORMAT_VERSION)})
    except SafetensorError as error:  # How it reports a full disk.
        raise OSError(str(error)) from None


def save_weights(module: nn.Module, file: Path) -> None:
    save_tensors({name: t.detach().cpu() for name, t in named_tensors(module).items()}, file)


@torch.no_grad()
def load_weights(module: nn.Module, file: Path, part: str = "", but: str | None = None) -> None:
    """Fills `module` from the file, or from the submodule called `part` in it.

    `but` names a submodule that runs as its int8 export, and so takes nothing from the file.
    """
    prefix, own = f"{part}." if part else "", named_tensors(module)
    with safe_open(file, "pt") as weights:
        stored = {
            key.removeprefix(prefix): weights.get_slice(key).get_shape()
            for key in weights.keys()  # noqa: SIM118
            if key.startswith(prefix) and not (but and key.startswith(f"{prefix}{but}."))
        }
        if stored != {name: list(tensor.shape) for name, tensor in own.items()}:
            raise RuntimeError(f"{file.name} holds the weights of another model.")
        for name, tensor in own.items():
            tensor.copy_(weights.get_tensor(prefix + name))
