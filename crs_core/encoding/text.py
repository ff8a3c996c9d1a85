"""The text encoder on torch: a BERT-class model that spends almost nothing on padding."""

import math
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from crs_core.encoding.encoder import Call, Encoder, Rows
from crs_core.encoding.padding import padded
from crs_core.encoding.thrift import Thrift
from crs_core.errors import UserError
from crs_core.int8.exporting import export
from crs_core.pretrained import load_architecture, load_pretrained, save_architecture
from crs_core.recipes.options import EncoderOptions

# A few texts are far longer than the rest, so the first call takes only this share of them.
LONGEST_SHARE = 0.2


class TextEncoder(Encoder):
    """In `lockstep` it calls its model equally often whatever the texts, as ZeRO 3 needs."""

    def __init__(self, model: Any, tokenizer: Tokenizer, options: EncoderOptions) -> None:
        super().__init__(tokenizer, options, model.config.hidden_size)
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
        self.model, self.lockstep = model.requires_grad_(options.tune), False

    @classmethod
    def pretrained(cls, options: EncoderOptions) -> Self:
        return cls(*load_pretrained(options.name, "encoder", options.dropout), options)

    @classmethod
    def unweighted(cls, folder: Path, options: EncoderOptions) -> Self:
        return cls(*load_architecture(folder), options)

    @property
    def device(self) -> torch.device:
        device: torch.device = self.model.device
        return device

    def save_architecture(self, folder: Path, int8: bool = False) -> None:
        """With `int8`, its export too."""
        save_architecture(self.model, self.tokenizer, folder)
        if int8:
            export(self.model, self.tokenizer, folder)

    def states(self, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Each token's state [texts, tokens, width], and the mask of real tokens."""
        ids, mask = padded(self._tokens(texts), self.device)
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state, mask

    def _states(self, calls: Sequence[Call]) -> Iterator[Tensor]:
        # One look-up, since each would make a gradient the size of the whole vocabulary.
        embedded = self.model.get_input_embeddings()(torch.cat([ids.flatten() for ids, _ in calls]))
        pieces = embedded.split([ids.numel() for ids, _ in calls])
        for piece, (ids, mask) in zip(pieces, calls, strict=True):
            with Thrift() if self.training and mask.is_cpu else nullcontext():
                output = self.model(inputs_embeds=piece.view(*ids.shape, -1), attention_mask=mask)
            yield output.last_hidden_state

    def _grouped(self, rows: Rows) -> Iterator[Rows]:
        """In lockstep there are two. A lone row is encoded twice, and its copy is not read."""
        if not self.lockstep:
            return super()._grouped(rows)
        cut = math.ceil(LONGEST_SHARE * len(rows))
        return iter([rows[:cut], rows[cut:] or rows])


def _first_token(module: nn.Module, inputs: Any, output: tuple[Any, ...]) -> tuple[Any, ...]:
    """Only it is pooled, so BERT's last feed-forward layer can skip the others."""
    return (output[0][:, :1], *output[1:])
