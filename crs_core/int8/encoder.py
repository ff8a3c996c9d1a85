"""A bundle's text encoder: its export where that is wanted and exists, or else torch's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor

from crs_core.encoding.encoder import Call, Encoder
from crs_core.encoding.tokens import saved_tokenizer
from crs_core.int8.session import Reader, is_exported
from crs_core.recipes.options import EncoderOptions


class Int8Encoder(Encoder):
    PADDING_SHARE = 1 / 2  # Only attention pays for it.

    def __init__(self, folder: Path, options: EncoderOptions) -> None:
        reader = Reader(folder)
        super().__init__(saved_tokenizer(folder), options, reader.width)
        self._reader = reader

    @property
    def device(self) -> torch.device:
        return torch.device("cpu")

    def _states(self, calls: Sequence[Call]) -> Iterator[Tensor]:
        return (self._reader(*call) for call in calls)


def saved_encoder(folder: Path, options: EncoderOptions, int8: bool) -> Encoder:
    """Torch's has no weights yet: they are saved with the module that owns it."""
    if int8 and is_exported(folder):
        return Int8Encoder(folder, options)
    from crs_core.encoding.text import TextEncoder  # Importing transformers takes seconds.

    return TextEncoder.unweighted(folder, options)
