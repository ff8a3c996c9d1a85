"""The dialogue encoder's states for a batch of prompts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from crs_core.encoding.padding import padded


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
        """For a Hugging Face model."""
        from transformers.modeling_outputs import BaseModelOutput

        outputs = BaseModelOutput(last_hidden_state=self.states)
        return {"encoder_outputs": outputs, "attention_mask": self.mask}
