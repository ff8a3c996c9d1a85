"""The dialogue module: an encoder-decoder over the history and the chosen pieces (Eq. 2, 3)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import GenerationConfig
from transformers.modeling_outputs import BaseModelOutput

from crs_core.encoding.text import padded
from crs_core.encoding.thrift import Thrift
from crs_core.knoformer.prompts import Prompter
from crs_core.recipes.options import KnoformerOptions

# For models with relative positions, which state no limit.
DEFAULT_POSITIONS = 1024


@dataclass(frozen=True)
class Encoded:
    states: Tensor
    """[rows, tokens, width]"""
    mask: Tensor

    @classmethod
    def of(cls, rows: list[Tensor]) -> "Encoded":
        mask = padded([[0] * len(row) for row in rows], rows[0].device)[1]
        states = torch.cat(rows)  # `pad_sequence` would copy the whole gradient for each row.
        return cls(states.new_zeros(*mask.shape, states.shape[1]).index_put_((mask,), states), mask)

    @classmethod
    def joined(cls, parts: Sequence["Encoded"]) -> "Encoded":
        return parts[0] if len(parts) == 1 else cls.of([r for p in parts for r in p.unpadded()])

    def unpadded(self) -> list[Tensor]:
        return list(self.states[self.mask].split(self.mask.sum(1).tolist()))

    @property
    def first(self) -> Tensor:
        """The policy's state."""
        return self.states[:, 0].float()

    def rows(self, rows: Sequence[int]) -> "Encoded":
        if len(rows) == len(self.mask):
            return self
        longest = int(self.mask[rows].sum(1).max())
        return Encoded(self.states[rows, :longest], self.mask[rows, :longest])

    def arguments(self) -> dict[str, Any]:
        outputs = BaseModelOutput(last_hidden_state=self.states)
        return {"encoder_outputs": outputs, "attention_mask": self.mask}


class DialogueModule(nn.Module):
    def __init__(self, model: Any, tokenizer: Tokenizer, options: KnoformerOptions) -> None:
        super().__init__()
        self.model, self.tokenizer, self.options = model, tokenizer, options
        config, own = model.config, model.generation_config
        positions = getattr(config, "max_position_embeddings", DEFAULT_POSITIONS)
        self.prompter = Prompter(tokenizer, config.eos_token_id, positions, options)
        starts = (own.decoder_start_token_id, own.bos_token_id, own.pad_token_id)
        self.start = [next(t for t in starts if t is not None), *self.prompter.opening]
        # A model's own settings are those of its last task, such as a summary's least length.
        model.generation_config = GenerationConfig(
            decoder_start_token_id=self.start[0],
            eos_token_id=config.eos_token_id,
            pad_token_id=own.pad_token_id or 0,
        )
        for table in (model.get_input_embeddings(), model.get_output_embeddings()):
            table.requires_grad_(options.tune_embeddings)

    @property
    def width(self) -> int:
        return int(self.model.get_input_embeddings().embedding_dim)

    def encode(self, prompts: Sequence[Sequence[int]]) -> Encoded:
        ids, mask = padded(prompts, self.model.device)
        with Thrift(mask):
            return Encoded(self.model.get_encoder()(input_ids=ids, attention_mask=mask)[0], mask)

    def losses(self, encoded: Encoded, replies: Sequence[Sequence[int]]) -> Tensor:
        """Each reply's loss, summed over its tokens (Eq. 6): [rows]."""
        ids, real = padded([[*self.start, *reply] for reply in replies], self.model.device)
        scored = real[:, 1:].clone()
        scored[:, : len(self.start) - 1] = False

        def without_padding(head: nn.Module, inputs: tuple[Tensor]) -> tuple[Tensor]:
            return (inputs[0][scored][None],)  # The vocabulary is the model's widest layer.

        hook = self.model.get_output_embeddings().register_forward_pre_hook(without_padding)
        with hook, Thrift(encoded.mask, real[:, 1:]):
            output = self.model(
                **encoded.arguments(), decoder_input_ids=ids[:, :-1], use_cache=False
            )
        tokens = nn.functional.cross_entropy(
            output.logits[0].float(), ids[:, 1:][scored], reduction="none"
        )
        return tokens.new_zeros(len(replies)).index_add(0, scored.nonzero()[:, 0], tokens)
