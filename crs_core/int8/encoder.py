"""A bundle's text encoder: its export where that is wanted and exists, or else torch's."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import torch
from torch import Tensor

from crs_core.encoding.encoder import Call, Encoder
from crs_core.encoding.tokens import saved_tokenizer
from crs_core.int8.session import EncoderSession, is_exported
from crs_core.recipes.options import EncoderOptions

# A call's tokens. With fewer its own cost shows, and with more its activations leave the cache.
FEWEST_TOKENS, MOST_TOKENS = 64, 320


class Int8Encoder(Encoder):
    """Each call runs whole on one of as many threads as torch has when this is made.

    Threads that shared a call would wait for each other whenever other work took a core.
    """

    PADDING_SHARE = 1 / 2  # Only attention pays for it.

    def __init__(self, folder: Path, options: EncoderOptions) -> None:
        reader = EncoderSession(folder, threads=1)
        super().__init__(saved_tokenizer(folder), options, reader.width)
        self._reader, self._threads = reader, torch.get_num_threads()
        self._pool = ThreadPoolExecutor(self._threads)

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def _call_tokens(self, total: int) -> int:
        return min(max(total // self._threads, FEWEST_TOKENS), MOST_TOKENS)

    def _states(self, calls: Sequence[Call]) -> Iterator[Tensor]:
        return self._reader.each(calls, self._pool.map if len(calls) > 1 else map)


def saved_encoder(folder: Path, options: EncoderOptions, int8: bool) -> Encoder:
    """Torch's has no weights yet: they are saved with the module that owns it."""
    if int8 and is_exported(folder):
        return Int8Encoder(folder, options)
    from crs_core.encoding.text import TextEncoder  # Importing transformers takes seconds.

    return TextEncoder.unweighted(folder, options)
