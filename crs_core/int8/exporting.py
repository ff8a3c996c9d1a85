"""A model becomes its int8 graphs, if they prove to agree with it."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from crs_core.encoding.padding import padded
from crs_core.int8.blueprints import stacks
from crs_core.int8.graph import TINY, Sizes
from crs_core.int8.networks import write_encoder, write_memory, write_step
from crs_core.int8.session import ENCODER, MEMORY, STEP, EncoderSession
from crs_core.int8.steps import Decoder

# Which inputs run large is a trait of the model, so any few sentences show it.
CALIBRATION = (
    "Hello! I'm looking for something new, what would you suggest?",
    "user: Do you ship to Canada? knowledge: We ship to Canada and Mexico in 3 to 5 days.",
    "The Harbour (1998) is a quiet story about two brothers who inherit a boat.",
    "No thanks, I've already got that one.",
)
TRIAL = (
    "It's a present for my sister, who loves anything to do with the sea.",
    "Then you might enjoy this one. It came out in 2014.",
    "Great, thank you!",
)
# MiniLM, Flan-T5 and BART stay several times within these.
MOST_COSINE_GAP, MOST_DIVERGENCE = 0.02, 0.05


@torch.inference_mode()
def export(model: Any, tokenizer: Tokenizer, folder: Path) -> None:
    """For a Hugging Face encoder or encoder-decoder. It leaves nothing for one that it can't do."""
    if not (parts := stacks(model.cpu().eval())):
        return
    encoder, *decoders = parts
    sizes = _input_sizes(model, *_tokens(tokenizer, CALIBRATION))
    write_encoder(encoder, sizes, folder / ENCODER)
    for decoder in decoders:
        write_memory(decoder, sizes, folder / MEMORY)
        write_step(decoder, sizes, folder / STEP)
    gap, divergence = errors(model, folder, *_tokens(tokenizer, TRIAL))
    if not (gap <= MOST_COSINE_GAP and divergence <= MOST_DIVERGENCE):
        for name in (ENCODER, MEMORY, STEP):
            (folder / name).unlink(missing_ok=True)


def errors(model: Any, folder: Path, ids: Tensor, mask: Tensor) -> tuple[float, float]:
    """1 less the mean cosine of the encoder's states, and the next token's KL divergence."""
    states, logits = _outputs(model, ids, mask)
    own = EncoderSession(folder)(ids, mask)
    kept = slice(states.shape[1])  # An encoder that pools its first token ends with that alone.
    gap = 1 - float(torch.cosine_similarity(states, own[:, kept], 2)[mask[:, kept]].mean())
    if logits is None:
        return gap, 0
    steps = Decoder(folder)(own, mask)
    written = torch.stack([steps(column[:, None]) for column in _replies(model, ids).T], 1)
    ours, true = (each[mask].log_softmax(1) for each in (written, logits))
    return gap, float((true.exp() * (true - ours)).sum(1).mean())


def _input_sizes(model: Any, ids: Tensor, mask: Tensor) -> Sizes:
    """Each linear layer's, as a root mean square of their shares of their row's largest."""
    seen: defaultdict[nn.Module, list[Tensor]] = defaultdict(list)

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        rows = inputs[0].flatten(0, -2).abs()
        seen[layer].append(rows / (rows.amax(1, keepdim=True) + TINY))

    with ExitStack() as hooks:
        for layer in model.modules():
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(note))
        for row, real in zip(ids, mask, strict=True):
            _outputs(model, row[real][None], real[real][None])
    return {layer: torch.cat(rows).square().mean(0).sqrt() + TINY for layer, rows in seen.items()}


def _outputs(model: Any, ids: Tensor, mask: Tensor) -> tuple[Tensor, Tensor | None]:
    if not model.config.is_encoder_decoder:
        return model(input_ids=ids, attention_mask=mask).last_hidden_state, None
    output = model(input_ids=ids, attention_mask=mask, decoder_input_ids=_replies(model, ids))
    return output.encoder_last_hidden_state, output.logits


def _replies(model: Any, ids: Tensor) -> Tensor:
    """The decoder is given its prompt to repeat."""
    start = model.generation_config.decoder_start_token_id
    return nn.functional.pad(ids[:, :-1], (1, 0), value=start)


def _tokens(tokenizer: Tokenizer, texts: Sequence[str]) -> tuple[Tensor, Tensor]:
    return padded([tokenizer.encode(text).ids for text in texts], torch.device("cpu"))
