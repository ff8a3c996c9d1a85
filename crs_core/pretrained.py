"""Hugging Face models and tokenizers: by name, from a folder, or tiny and random."""

from pathlib import Path
from typing import Any, Literal

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import AutoConfig, AutoModel, AutoTokenizer

from crs_core.errors import UserError

Kind = Literal["encoder", "generator"]

TINY = "tiny"

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_pretrained(name: str, kind: Kind, dropout: float | None) -> tuple[Any, Tokenizer]:
    """The model without a head, and its tokenizer. A `dropout` of None keeps the model's own."""
    if name == TINY:
        config = _with_dropout(_tiny_config(kind), dropout)
        return AutoModel.from_config(config), _byte_tokenizer()
    try:
        config = _with_dropout(AutoConfig.from_pretrained(name, trust_remote_code=False), dropout)
        _check_kind(config, name, kind)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        model = AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f'Can\'t load {kind}.name "{name}". Give a Hugging Face model that this machine can '
            f"reach, or a folder that holds one. ({str(error).strip().splitlines()[0]})"
        ) from None
    return model, _as_plain_text(tokenizer)


def save_architecture(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """All that `load_architecture` needs. The weights are saved with the module that owns them."""
    folder.mkdir(parents=True)
    model.config.to_json_file(folder / "config.json")
    tokenizer.save(str(folder / "tokenizer.json"))


def load_architecture(folder: Path) -> tuple[Any, Tokenizer]:
    config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    return AutoModel.from_config(config, trust_remote_code=False), _as_plain_text(tokenizer)


def _check_kind(config: Any, name: str, kind: Kind) -> None:
    if kind == "generator" and config.model_type != "gpt2":
        raise UserError(f'generator.name "{name}" is a {config.model_type} model. Give a GPT-2.')
    if kind == "encoder" and (config.is_encoder_decoder or config.model_type == "gpt2"):
        raise UserError(f'encoder.name "{name}" has a decoder. Give a BERT-class encoder.')


def _as_plain_text(tokenizer: Tokenizer) -> Tokenizer:
    """A special token that someone types is tokenised as any other text."""
    tokenizer.encode_special_tokens = True
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def _with_dropout(config: Any, dropout: float | None) -> Any:
    if dropout is not None:
        rates = [key for key in config.to_dict() if "dropout" in key or key.endswith("pdrop")]
        config.update(dict.fromkeys(rates, dropout))
    return config


def _tiny_config(kind: Kind) -> Any:
    return AutoConfig.for_model(
        "bert" if kind == "encoder" else "gpt2",
        vocab_size=258,
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=512,
        bos_token_id=256,
        eos_token_id=257,
    )


def _byte_tokenizer() -> Tokenizer:
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: n for n, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<s>", "</s>"])
    tokenizer.post_processor = processors.TemplateProcessing(
        single="<s> $A", special_tokens=[("<s>", 256)]
    )
    return _as_plain_text(tokenizer)
