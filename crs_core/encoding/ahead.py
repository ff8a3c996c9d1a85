"""Encoding many texts before training: shared among the workers, and kept for the next run."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load
from torch import Tensor

from crs_core.encoding.text import TextEncoder, text_key
from crs_core.places import Place
from crs_core.training.stage import Peers, Progress
from crs_core.training.weights import save_tensors

TEXTS_A_REPORT = 512
NONE: tuple[list[bytes], Tensor] = ([], torch.zeros(0))


@torch.no_grad()
def encode_together(
    encoder: TextEncoder, texts: Iterable[str], peers: Peers, cache: Place, progress: Progress
) -> dict[bytes, Tensor]:
    """Each worker brings its own texts, and gets everyone's vectors, by `text_key`."""
    file = cache.extended(f"-{_identity(encoder, peers)}.safetensors")
    vectors = dict(zip(*peers.broadcast(_cached(file) if peers.rank == 0 else NONE), strict=True))
    mine = sorted((text for text in dict.fromkeys(texts) if text_key(text) not in vectors), key=len)
    parts, done, total = [], 0, sum(map(len, mine))
    for start in range(0, len(mine), TEXTS_A_REPORT):
        chunk = mine[start : start + TEXTS_A_REPORT]
        parts.append((list(map(text_key, chunk)), encoder.eval().encode(chunk).cpu()))
        progress(done := done + sum(map(len, chunk)), total)  # Characters track the time.
    fresh = [part for share in peers.gather(parts) for part in share]
    for keys, rows in fresh:
        vectors.update(zip(keys, rows, strict=True))
    if fresh and peers.rank == 0:
        with suppress(OSError), file.writing() as path:
            digests = torch.from_numpy(np.frombuffer(b"".join(vectors), np.uint8).copy())
            rows = torch.stack(list(vectors.values()))
            save_tensors({"keys": digests.view(len(rows), -1), "vectors": rows}, path)
    return vectors


def _cached(file: Place) -> tuple[list[bytes], Tensor]:
    with suppress(OSError, SafetensorError), file.reading() as path:
        stored = load(path.read_bytes())
        return list(map(bytes, stored["keys"].numpy())), stored["vectors"]
    return NONE


def _identity(encoder: TextEncoder, peers: Peers) -> str:
    whole = hashlib.sha256(encoder.options.model_dump_json().encode())
    whole.update(bytes([torch.is_autocast_enabled(peers.device.type)]))
    for parameter in encoder.parameters():
        whole.update(parameter.flatten()[:64].cpu().numpy().tobytes())
    return whole.hexdigest()[:16]
