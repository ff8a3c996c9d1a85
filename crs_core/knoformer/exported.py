"""The dialogue module, from its int8 export."""

import json
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from crs_core.encoding.padding import padded
from crs_core.encoding.tokens import saved_tokenizer
from crs_core.int8.session import EncoderSession
from crs_core.int8.steps import Decoder
from crs_core.knoformer.dialogue import Dialogue
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.steps import Steps
from crs_core.recipes.options import KnoformerOptions

CPU = torch.device("cpu")


class Int8Dialogue(Dialogue):
    def __init__(self, folder: Path, options: KnoformerOptions) -> None:
        config, generation = (
            SimpleNamespace(**json.loads((folder / name).read_bytes()))
            for name in ("config.json", "generation_config.json")
        )
        config.hidden_size = config.d_model
        super().__init__(config, generation, saved_tokenizer(folder), options)
        self._reader, self._decoder = EncoderSession(folder), Decoder(folder)

    def encode(self, prompts: Sequence[Sequence[int]]) -> Encoded:
        ids, mask = padded(prompts, CPU)
        return Encoded(self._reader(ids, mask), mask)

    def steps(self, encoded: Encoded) -> Steps:
        return self._decoder(encoded.states, encoded.mask)

    def losses(self, encoded: Encoded, replies: Sequence[Sequence[int]]) -> Tensor:
        ids, real = padded(replies, CPU)
        steps, unread = self.steps(encoded), self.starts(encoded)
        totals = torch.zeros(len(replies))
        for column, counted in zip(ids.T, real.T, strict=True):
            totals += counted * cross_entropy(steps(unread), column, reduction="none")
            unread = column[:, None]
        return totals
