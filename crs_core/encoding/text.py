"""The text encoder: a BERT-class model that spends almost nothing on padding."""

import hashlib
import math
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from crs_core.encoding.padding import padded
from crs_core.encoding.thrift import Thrift
from crs_core.errors import UserError
from crs_core.pretrained import load_architecture, load_pretrained, save_architecture
from crs_core.recipes.options import EncoderOptions

# A CPU is fastest while a call's activations stay in its cache. A GPU wants few, large calls.
CALL_TOKENS = {"cpu": 768, "cuda": 32_768}
# A few texts are far longer than the rest, so the first call takes only this share of them.
LONGEST_SHARE = 0.2


class TextEncoder(nn.Module):
    """With `capacity` above 0 it remembers vectors by text, so its weights must not change.

    In `lockstep` it calls its model equally often whatever the texts, as ZeRO 3 needs.
    """

    def __init__(self, model: Any, tokenizer: Tokenizer, options: EncoderOptions) -> None:
        super().__init__()
        if options.max_tokens > (limit := model.config.max_position_embeddings):
            raise UserError(
                f'"{options.name}" reads at most {limit} tokens. '
                "Lower encoder.max_tokens and click.context_tokens to that."
            )
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        layers = getattr(getattr(model, "encoder", None), "layer", None)
        if options.pooling == "cls" and layers is not None:
            layers[-1].attention.register_forward_hook(_first_token)
        self.model = model.requires_grad_(options.tune)
        self.tokenizer, self.options = tokenizer, options
        # A history loses its oldest words, and a single text its last.
        side = "left" if options.context == "history" else "right"
        tokenizer.enable_truncation(options.max_tokens, direction=side)
        self.width: int = model.config.hidden_size
        self.capacity, self.lockstep = 0, False
        self._remembered: OrderedDict[bytes, Tensor] = OrderedDict()

    @classmethod
    def pretrained(cls, options: EncoderOptions) -> Self:
        return cls(*load_pretrained(options.name, "encoder", options.dropout), options)

    @classmethod
    def unweighted(cls, folder: Path, options: EncoderOptions) -> Self:
        return cls(*load_architecture(folder), options)

    def save_architecture(self, folder: Path) -> None:
        save_architecture(self.model, self.tokenizer, folder)

    def train(self, mode: bool = True) -> Self:
        return super().train(mode and self.options.tune)

    def forward(self, texts: Sequence[str]) -> Tensor:
        """One vector a text: [texts, width]."""
        if not self.capacity:
            rows = {text: row for row, text in enumerate(dict.fromkeys(texts))}
            return self.encode(list(rows))[[rows[text] for text in texts]]
        keys = list(map(text_key, texts))
        pairs = zip(texts, keys, strict=True)
        if new := list({text: None for text, key in pairs if key not in self._remembered}):
            vectors = map(torch.clone, self.encode(new).cpu())
            self._remembered.update(zip(map(text_key, new), vectors, strict=True))
        found = torch.stack([self._remembered[key] for key in keys])
        for key in keys:
            self._remembered.move_to_end(key)
        while len(self._remembered) > self.capacity:
            self._remembered.popitem(last=False)
        return found.to(self.model.device)

    def remember(self, vectors: Mapping[bytes, Tensor]) -> None:
        """By `text_key`. It makes room for them all."""
        self._remembered.update(vectors)
        self.capacity = max(self.capacity, len(self._remembered))

    def encode(self, texts: Sequence[str]) -> Tensor:
        """As `forward`, with no memory. Texts of like length share a call to the model."""
        tokens = self._tokens(texts)
        order = sorted(range(len(texts)), key=lambda n: -len(tokens[n]))
        device = self.model.device
        rows = [tokens[n] for n in order]
        groups = _fixed_calls(rows) if self.lockstep else _calls(rows, device)
        calls = [padded(group, device) for group in groups]
        # One look-up, since each would make a gradient the size of the whole vocabulary.
        embedded = self.model.get_input_embeddings()(torch.cat([ids.flatten() for ids, _ in calls]))
        pieces, pooled = embedded.split([ids.numel() for ids, _ in calls]), []
        for piece, (ids, mask) in zip(pieces, calls, strict=True):
            inputs = piece.view(*ids.shape, -1)
            pooled.append(self._pooled(inputs, mask))
        return torch.cat(pooled)[torch.tensor(order).argsort()]

    def states(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Each token's state [texts, tokens, width], and the mask of real tokens."""
        ids, mask = padded(self._tokens(texts), self.model.device)
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state, mask

    def _tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self.tokenizer.encode_batch_fast(list(texts))]

    def _pooled(self, inputs: Tensor, mask: Tensor) -> Tensor:
        with Thrift() if self.training else nullcontext():
            output = self.model(inputs_embeds=inputs, attention_mask=mask)
        states: Tensor = output.last_hidden_state.float()
        if self.options.pooling == "cls":
            return states[:, 0]
        mean = (states * mask[..., None]).sum(1)
        return nn.functional.normalize(mean, dim=-1) * self.width**0.5


def _first_token(module: nn.Module, inputs: Any, output: tuple[Any, ...]) -> tuple[Any, ...]:
    """Only it is pooled, so BERT's last feed-forward layer can skip the others."""
    return (output[0][:, :1], *output[1:])


def text_key(text: str) -> bytes:
    """A digest, so that the memory holds no conversation, and no long text makes it large."""
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def _calls(rows: list[list[int]], device: torch.device) -> Iterator[list[list[int]]]:
    """Cuts rows that are sorted longest first, where a call is full or its padding adds up."""
    budget = CALL_TOKENS[device.type]
    call: list[list[int]] = []
    padding = 0
    for row in rows:
        if call:
            padding += len(call[0]) - len(row)
            if (len(call) + 1) * len(call[0]) > budget or padding > budget // 24:
                yield call
                call, padding = [], 0
        call.append(row)
    yield call


def _fixed_calls(rows: list[list[int]]) -> list[list[list[int]]]:
    """Always two. A lone row is encoded twice, and its copy is not read."""
    cut = math.ceil(LONGEST_SHARE * len(rows))
    return [rows[:cut], rows[cut:] or rows]
