"""Hugging Face models and tokenizers: by name, from a folder, or tiny and random."""

import json
import re
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors
from transformers import (
    CONFIG_MAPPING,
    MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING,
    AutoConfig,
    AutoModel,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    GenerationConfig,
    PreTrainedTokenizerFast,
)
from transformers.activations import NewGELUActivation

from crs_core.encoding.tokens import as_plain_text, saved_tokenizer
from crs_core.errors import UserError
from crs_core.recipes.options import Recipe
from crs_core.sections import Architecture

TINY = "tiny"
# By these a config could name code, a kernel from the Hub, or another file of weights.
_POINTER = re.compile(
    r"auto_map|custom_pipelines|_implementation|quantization|transformers_weights"
)

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_pretrained(name: str, section: str, dropout: float | None) -> tuple[Any, Tokenizer]:
    """For that section of a recipe. Only an encoder-decoder has a head. None keeps its dropout."""
    kind: Architecture = Recipe.model_fields[section].default.architecture
    auto: Any = AutoModelForSeq2SeqLM if kind == "encoder-decoder" else AutoModel
    if name == TINY:
        config = _with_dropout(_tiny_config(kind), dropout)
        return _fused(auto.from_config(config)), _byte_tokenizer()
    try:
        config = _with_dropout(AutoConfig.from_pretrained(name, trust_remote_code=False), dropout)
        _check_kind(config, f'{section}.name "{name}"', kind)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
        model = auto.from_pretrained(
            name, config=config, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f'Can\'t load {section}.name "{name}". Give a Hugging Face model that this machine can '
            f"reach, or a folder that holds one. ({str(error).strip().splitlines()[0]})"
        ) from None
    return _fused(model), as_plain_text(tokenizer)


def save_pretrained(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """A folder for `load_saved`. Only transformers knows which of a model's weights to tie."""
    model.save_pretrained(folder)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)


def load_saved(folder: Path) -> tuple[Any, Tokenizer]:
    """An encoder-decoder from a bundle, which may be anyone's: it gets no say in what runs."""
    config, weights = _saved_config(folder), load_file(folder / "model.safetensors")
    tokens = json.loads((folder / "generation_config.json").read_bytes())
    generation = GenerationConfig(**{k: v for k, v in tokens.items() if k.endswith("_token_id")})
    model_class = MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING[type(config)]
    model = model_class.from_pretrained(
        None, config=config, state_dict=weights, generation_config=generation, dtype=torch.float32
    )
    return _fused(model), saved_tokenizer(folder)


def save_architecture(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """All that `load_architecture` needs. The weights are saved with the module that owns them."""
    folder.mkdir(parents=True)
    model.config.to_json_file(folder / "config.json")
    tokenizer.save(str(folder / "tokenizer.json"))


def load_architecture(folder: Path) -> tuple[Any, Tokenizer]:
    model = AutoModel.from_config(_saved_config(folder), trust_remote_code=False)
    return _fused(model), saved_tokenizer(folder)


def _saved_config(folder: Path) -> Any:
    file = folder / "config.json"
    settings = json.loads(
        file.read_bytes(),
        object_hook=lambda given: {k: v for k, v in given.items() if not _POINTER.search(k)},
    )
    if (kind := settings.get("model_type")) not in CONFIG_MAPPING:
        raise UserError(
            f'{file}: transformers has no model "{kind}", and a bundle\'s code never runs.'
        )
    return CONFIG_MAPPING[kind].from_dict(settings)


def _fused(model: Any) -> Any:
    """GPT-2's and T5's GELU as one operation. The function is the same."""
    for name, module in list(model.named_modules()):
        if isinstance(module, NewGELUActivation):
            model.set_submodule(name, torch.nn.GELU("tanh"))
    return model


def _check_kind(config: Any, named: str, kind: Architecture) -> None:
    if kind == "gpt2" and config.model_type != "gpt2":
        raise UserError(f"{named} is a {config.model_type} model. Give a GPT-2.")
    if kind == "encoder-decoder" and not config.is_encoder_decoder:
        raise UserError(f"{named} is no encoder-decoder. Give a BART or a T5.")
    if kind == "encoder" and (config.is_encoder_decoder or config.model_type == "gpt2"):
        raise UserError(f"{named} has a decoder. Give a BERT-class encoder.")


def _with_dropout(config: Any, dropout: float | None) -> Any:
    # A layer that one worker skips and another runs would break sharding.
    config.update({key: 0.0 for key in config.to_dict() if key.endswith("layerdrop")})
    if dropout is not None:
        rates = [key for key in config.to_dict() if "dropout" in key or key.endswith("pdrop")]
        config.update(dict.fromkeys(rates, dropout))
    return config


def _tiny_config(kind: Architecture) -> Any:
    ends = {"vocab_size": 258, "bos_token_id": 256, "eos_token_id": 257}
    if kind == "encoder-decoder":
        sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
        both = {f"{part}_{k}": v for part in ("encoder", "decoder") for k, v in sizes.items()}
        starts = {"decoder_start_token_id": 257, "pad_token_id": 0, "forced_eos_token_id": None}
        return AutoConfig.for_model("bart", d_model=32, init_std=0.15, **both, **starts, **ends)
    return AutoConfig.for_model(
        "bert" if kind == "encoder" else "gpt2",
        hidden_size=32,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=512,
        **ends,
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
    return as_plain_text(tokenizer)
