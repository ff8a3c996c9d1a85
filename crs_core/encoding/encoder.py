"""What a text encoder does whichever engine runs it: cut, group, pool and remember."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from crs_core.encoding.memory import Memory, text_key
from crs_core.encoding.padding import padded
from crs_core.recipes.options import EncoderOptions

# A CPU is fastest while a call's activations stay in its cache. A GPU wants few, large calls.
CALL_TOKENS = {"cpu": 768, "cuda": 32_768}

Rows = list[list[int]]
Call = tuple[Tensor, Tensor]
"""Ids and their mask."""


class Encoder(nn.Module, ABC):
    """With `capacity` above 0 it remembers vectors by text, so its weights must not change."""

    PADDING_SHARE = 1 / 24
    """Of a call's tokens. With more, another call is cheaper."""

    def __init__(self, tokenizer: Tokenizer, options: EncoderOptions, width: int) -> None:
        super().__init__()
        self.tokenizer, self.options, self.width = tokenizer, options, width
        # A history loses its oldest words, and a single text its last.
        side = "left" if options.context == "history" else "right"
        tokenizer.enable_truncation(options.max_tokens, direction=side)
        self.capacity = 0
        self._memory: Memory | None = None
        self._given: dict[bytes, Tensor] = {}

    @property
    @abstractmethod
    def device(self) -> torch.device: ...

    @abstractmethod
    def _states(self, calls: Sequence[Call]) -> Iterable[Tensor]:
        """Each call's [texts, tokens, width]."""

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and self.options.tune)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """One vector a text: [texts, width]."""
        if not self.capacity:
            rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
            return self.encode(list(rows))[[rows[text] for text in texts]]
        memory = self._memory = self._memory or Memory(self.capacity, self.width)
        keys, given = {text: text_key(text) for text in texts}, self._given
        known = memory.find(keys.values()) | {
            k: given[k].numpy() for k in keys.values() if k in given
        }
        if new := [text for text, key in keys.items() if key not in known]:
            vectors = self.encode(new).detach().cpu().numpy()
            memory.add(fresh := dict(zip(map(keys.__getitem__, new), vectors, strict=True)))
            known |= fresh
        return torch.from_numpy(np.array([known[keys[text]] for text in texts])).to(self.device)

    def remember(self, vectors: Mapping[bytes, Tensor]) -> None:
        """By `text_key`. These are never forgotten."""
        self._given.update(vectors)
        self.capacity = max(self.capacity, 1)

    def encode(self, texts: Sequence[str]) -> Tensor:
        """As `forward`, with no memory. Texts of like length share a call to the model."""
        tokens = self._tokens(texts)
        order = sorted(range(len(texts)), key=lambda n: -len(tokens[n]))
        calls = [padded(rows, self.device) for rows in self._grouped([tokens[n] for n in order])]
        pooled = map(self._pooled, self._states(calls), (mask for _, mask in calls))
        return torch.cat(list(pooled))[torch.tensor(order).argsort()]

    def _tokens(self, texts: Sequence[str]) -> Rows:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))]

    def _call_tokens(self, total: int) -> int:
        """The most for one call, padding included, when there are `total` to read."""
        return CALL_TOKENS[self.device.type]

    def _grouped(self, rows: Rows) -> Iterator[Rows]:
        """Cuts rows that are sorted longest first, where a call is full or its padding adds up."""
        budget = self._call_tokens(sum(map(len, rows)))
        call, padding = Rows(), 0
        for row in rows:
            if call:
                padding += len(call[0]) - len(row)
                if (len(call) + 1) * len(call[0]) > budget or padding > budget * self.PADDING_SHARE:
                    yield call
                    call, padding = [], 0
            call.append(row)
        yield call

    def _pooled(self, states: Tensor, mask: Tensor) -> Tensor:
        if self.options.pooling == "cls":
            return states[:, 0].float()
        total = (states.float() * mask[..., None]).sum(1)
        return nn.functional.normalize(total, dim=-1) * self.width**0.5
