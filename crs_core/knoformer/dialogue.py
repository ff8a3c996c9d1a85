"""The dialogue module: an encoder-decoder over the history and the chosen pieces (Eq. 2, 3)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from crs_core.encoding.padding import padded
from crs_core.encoding.thrift import Thrift
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.prompts import Prompter
from crs_core.knoformer.steps import EagerSteps, Steps
from crs_core.recipes.options import KnoformerOptions

# For models with relative positions, which state no limit.
DEFAULT_POSITIONS = 1024
START_TOKENS = ("decoder_start", "bos", "pad")


class Dialogue(nn.Module, ABC):
    """Whichever engine runs it. Only torch's needs transformers, which takes seconds to import."""

    def __init__(
        self, config: Any, generation: Any, tokenizer: Tokenizer, options: KnoformerOptions
    ) -> None:
        super().__init__()
        self.tokenizer, self.options = tokenizer, options
        self.width: int = config.hidden_size
        positions = getattr(config, "max_position_embeddings", DEFAULT_POSITIONS)
        self.prompter = Prompter(tokenizer, config.eos_token_id, positions, options)
        starts = (getattr(generation, f"{name}_token_id", None) for name in START_TOKENS)
        self.start = [next(t for t in starts if t is not None), *self.prompter.opening]

    def starts(self, encoded: Encoded) -> Tensor:
        """What the decoder reads first: [rows, tokens]."""
        return torch.tensor([self.start] * len(encoded.mask), device=encoded.mask.device)

    @abstractmethod
    def encode(self, prompts: Sequence[Sequence[int]]) -> Encoded: ...

    @abstractmethod
    def steps(self, encoded: Encoded) -> Steps: ...

    @abstractmethod
    def losses(self, encoded: Encoded, replies: Sequence[Sequence[int]]) -> Tensor:
        """Each reply's loss, summed over its tokens (Eq. 6): [rows]."""


class DialogueModule(Dialogue):
    """On torch."""

    def __init__(self, model: Any, tokenizer: Tokenizer, options: KnoformerOptions) -> None:
        from transformers import GenerationConfig

        super().__init__(model.config, model.generation_config, tokenizer, options)
        self.model = model
        # A model's own settings are those of its last task, such as a summary's least length.
        model.generation_config = GenerationConfig(
            decoder_start_token_id=self.start[0],
            eos_token_id=self.prompter.end,
            pad_token_id=model.generation_config.pad_token_id or 0,
        )
        for table in (model.get_input_embeddings(), model.get_output_embeddings()):
            table.requires_grad_(options.tune_embeddings)

    def encode(self, prompts: Sequence[Sequence[int]]) -> Encoded:
        ids, mask = padded(prompts, self.model.device)
        with Thrift(mask):
            return Encoded(self.model.get_encoder()(input_ids=ids, attention_mask=mask)[0], mask)

    def steps(self, encoded: Encoded) -> Steps:
        return EagerSteps(self.model, encoded)

    def losses(self, encoded: Encoded, replies: Sequence[Sequence[int]]) -> Tensor:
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
