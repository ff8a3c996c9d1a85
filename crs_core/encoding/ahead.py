"""Encoding many texts before training: shared among the workers, and kept for the next run."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from crs_core.encoding.memory import text_key
from crs_core.encoding.text import TextEncoder
from crs_core.places import Place
from crs_core.training.stage import Peers, Progress
from crs_core.training.weights import save_tensors

TEXTS_A_REPORT = 512

Part = tuple[list[bytes], Tensor]
"""Some texts' keys and vectors."""


@torch.no_grad()
def encode_together(
    encoder: TextEncoder, texts: Iterable[str], peers: Peers, cache: Place, progress: Progress
) -> dict[bytes, Tensor]:
    """Each worker brings its own texts, and gets everyone's vectors, by `text_key`."""
    file = cache.extended(f"-{_identity(encoder, peers)}.safetensors")
    parts = peers.broadcast(_cached(file) if peers.rank == 0 else [])
    known = {key for keys, _ in parts for key in keys}
    mine = sorted((text for text in dict.fromkeys(texts) if text_key(text) not in known), key=len)
    own, done, total = list[Part](), 0, sum(map(len, mine))
    for start in range(0, len(mine), TEXTS_A_REPORT):
        chunk = mine[start : start + TEXTS_A_REPORT]
        own.append((list(map(text_key, chunk)), encoder.eval().encode(chunk).cpu()))
        progress(done := done + sum(map(len, chunk)), total)  # Characters track the time.
    parts += (fresh := [part for share in peers.gather(own) for part in share])
    if fresh and peers.rank == 0:
        with suppress(OSError), file.writing() as path:
            save_tensors(dict(_tensors(parts)), path)
    return {key: row for keys, rows in parts for key, row in zip(keys, rows, strict=True)}


def _tensors(parts: Iterable[Part]) -> Iterator[tuple[str, Tensor]]:
    """The parts stay apart, as joining a million turns' vectors would double their memory."""
    for n, (keys, rows) in enumerate(parts):
        yield f"keys.{n}", torch.from_numpy(np.frombuffer(b"".join(keys), np.uint8).copy())
        yield f"vectors.{n}", rows


def _cached(file: Place) -> list[Part]:
    with suppress(OSError, SafetensorError, KeyError), file.reading() as path:
        stored = load_file(path)
        pairs = ((stored[f"keys.{n}"], stored[f"vectors.{n}"]) for n in range(len(stored) // 2))
        return [(list(map(bytes, keys.view(len(rows), -1).numpy())), rows) for keys, rows in pairs]
    return []


def _identity(encoder: TextEncoder, peers: Peers) -> str:
    whole = hashlib.sha256(encoder.options.model_dump_json().encode())
    whole.update(bytes([torch.is_autocast_enabled(peers.device.type)]))
    for parameter in encoder.parameters():
        whole.update(parameter.flatten()[:64].cpu().numpy().tobytes())
    return whole.hexdigest()[:16]
