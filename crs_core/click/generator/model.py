"""GPT-2 that is fed the type and the item, and cross-attends to the conversation (Eq. 3)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers.models.gpt2.modeling_gpt2 import GPT2Attention

from crs_core.click.generator.prompts import Pair, Prompt, Slotted
from crs_core.click.losses import candidate_loss
from crs_core.encoding.padding import padded
from crs_core.encoding.text import TextEncoder
from crs_core.errors import UserError
from crs_core.pretrained import load_architecture, load_pretrained, save_architecture
from crs_core.recipes.options import ClickOptions, EncoderOptions, Recipe
from crs_core.training.weights import load_weights, save_weights


@dataclass(frozen=True)
class Candidates:
    """The tokens that a batch may write. Each row's set depends on that row alone."""

    tokens: Tensor
    """[candidates], sorted, so the slot is last."""
    allowed: Tensor
    """[rows, candidates]"""
    vectors: Tensor
    """[candidates, width]"""


class Generator(nn.Module):
    """It writes one extra token, the slot, where the item's exact name then goes."""

    shortlist: Tensor

    def __init__(
        self, decoder: Any, tokenizer: Tokenizer, encoder: TextEncoder, options: ClickOptions
    ) -> None:
        super().__init__()
        config = decoder.config
        if options.prompt_tokens + options.reply_tokens + 16 > config.n_positions:
            raise UserError(
                f'"{options.name}" holds {config.n_positions} tokens. '
                "Lower click.prompt_tokens or click.reply_tokens."
            )
        self.decoder, self.tokenizer, self.options = decoder, tokenizer, options
        self.encoder = encoder
        self.end: int = config.eos_token_id
        self.slot: int = config.vocab_size
        decoder.wte.requires_grad_(options.tune_embeddings)
        # As read and as written. It starts as " it", a word that stands in the same places.
        self.slot_vectors = nn.Parameter(decoder.wte.weight[[self._ids(" it")[-1]] * 2].detach())
        self.register_buffer("shortlist", torch.ones(self.slot + 1, dtype=torch.bool))
        self.bridge = nn.Linear(encoder.width, config.n_embd) if options.cross_attention else None
        if options.cross_attention:
            _add_cross_attention(decoder)

    @classmethod
    def pretrained(cls, recipe: Recipe) -> Self:
        decoder = load_pretrained(recipe.click.name, "click", recipe.click.dropout)
        return cls(*decoder, TextEncoder.pretrained(_encoder_options(recipe)), recipe.click)

    @classmethod
    def load(cls, bundle: Path, recipe: Recipe) -> Self:
        folder = bundle / "click"
        encoder = TextEncoder.unweighted(folder / "encoder", _encoder_options(recipe))
        generator = cls(*load_architecture(folder / "decoder"), encoder, recipe.click)
        load_weights(generator, folder / "weights.safetensors")
        return generator.eval()

    def save(self, bundle: Path) -> None:
        folder = bundle / "click"
        self.encoder.save_architecture(folder / "encoder")
        save_architecture(self.decoder, self.tokenizer, folder / "decoder")
        save_weights(self, folder / "weights.safetensors")

    def choose_shortlist(self, counts: Counter[int]) -> None:
        """Beyond the commonest tokens, a reply may use only those of its own prompt."""
        if self.options.vocabulary:
            common = sorted(counts, key=lambda t: (-counts[t], t))[: self.options.vocabulary]
            self.shortlist.fill_(False)[[*common, self.end, self.slot]] = True

    def prompt_ids(self, prompt: Prompt) -> list[int]:
        # A space before each line gives its first word the token that it has in mid-sentence.
        ids = self._ids(prompt.text.replace("\n", "\n "))[: self.options.prompt_tokens]
        return [*ids, *self._ids("\nReply:")]

    def reply_ids(self, reply: Slotted) -> list[int]:
        ids = self._ids(f" {reply.before}".rstrip())
        if reply.after is not None:
            ids += [self.slot, *self._ids(reply.after)]
        return [*ids, self.end][: self.options.reply_tokens]

    def reply_from(self, ids: list[int]) -> Slotted:
        if self.slot not in ids:
            return Slotted(self.tokenizer.decode(ids))
        place = ids.index(self.slot)
        return Slotted(self.tokenizer.decode(ids[:place]), self.tokenizer.decode(ids[place + 1 :]))

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The loss of each reply token (Eq. 4 and 12)."""
        prompts = [self.prompt_ids(pair.prompt) for pair in pairs]
        replies = [self.reply_ids(pair.reply) for pair in pairs]
        rows = [prompt + reply for prompt, reply in zip(prompts, replies, strict=True)]
        ids, real = padded(rows, self.shortlist.device)
        written = real & (
            torch.arange(ids.shape[1], device=ids.device)
            >= ids.new_tensor([*map(len, prompts)])[:, None]
        )
        memory = self.memory([pair.prompt for pair in pairs])
        output = self.decoder(inputs_embeds=self.embed(ids[:, :-1]), use_cache=False, **memory)
        candidates = self.candidates(ids, real)
        states = output.last_hidden_state[written[:, 1:]]
        logits = self.logits(states, candidates, written.nonzero()[:, 0])
        targets = torch.searchsorted(candidates.tokens, ids[written])
        return candidate_loss(logits, torch.arange(len(targets), device=ids.device), targets)

    def embed(self, ids: Tensor) -> Tensor:
        words = self.decoder.wte(ids.clamp(max=self.slot - 1))
        return torch.where((ids == self.slot)[..., None], self.slot_vectors[0], words)

    def memory(self, prompts: Sequence[Prompt]) -> dict[str, Tensor]:
        """The decoder's arguments for cross-attention."""
        if self.bridge is None:
            return {}
        states, mask = self.encoder.states([prompt.context for prompt in prompts])
        return {"encoder_hidden_states": self.bridge(states), "encoder_attention_mask": mask}

    def candidates(self, ids: Tensor, real: Tensor) -> Candidates:
        allowed = self.shortlist.repeat(len(ids), 1).scatter_(1, ids.where(real, self.end), True)
        tokens = allowed.any(0).nonzero()[:, 0]
        vectors = torch.cat([self.decoder.wte(tokens[:-1]), self.slot_vectors[1:]])
        return Candidates(tokens, allowed[:, tokens], vectors)

    def logits(self, states: Tensor, candidates: Candidates, rows: Tensor) -> Tensor:
        """[states, candidates]. In fp32: GPT-2's logits are near -100, where bf16 steps by 0.5."""
        with torch.autocast(states.device.type, enabled=False):
            logits = states.float() @ candidates.vectors.T
        return logits.masked_fill(~candidates.allowed[rows], -torch.inf)

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self.tokenizer.encode(text, add_special_tokens=False).ids
        return ids


def _encoder_options(recipe: Recipe) -> EncoderOptions:
    """The generator's own copy of the encoder is frozen, and reads the newest words."""
    tokens = recipe.click.context_tokens
    return recipe.encoder.model_copy(
        update={"tune": False, "context": "history", "max_tokens": tokens, "pooling": "mean"}
    )


def _add_cross_attention(decoder: Any) -> None:
    """To every block but the first. It starts out adding nothing, so GPT-2's fluency survives."""
    config = decoder.config
    first, *others = decoder.h
    first.register_forward_pre_hook(_without_memory)
    for layer, block in enumerate(others, 1):
        block.crossattention = GPT2Attention(config, is_cross_attention=True, layer_idx=layer)
        block.ln_cross_attn = nn.LayerNorm(config.n_embd, eps=config.layer_norm_epsilon)
        nn.init.zeros_(block.crossattention.c_proj.weight)


def _without_memory(block: nn.Module, args: tuple[Any, ...]) -> tuple[Any, ...]:
    """GPT2Model passes `encoder_hidden_states` to a block as its fourth argument."""
    return (*args[:3], None, *args[4:])
