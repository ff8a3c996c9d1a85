"""Greedy decoding, under the rule that a recommendation names its item exactly once."""

from collections.abc import Sequence

import torch
from transformers import DynamicCache, EncoderDecoderCache

from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Prompt, Slotted
from crs_core.data.facts import whole_sentences
from crs_core.encoding.text import padded

NO_REPEAT = 3


@torch.inference_mode()
def decode(generator: Generator, prompts: Sequence[Prompt]) -> list[Slotted]:
    device = generator.shortlist.device
    ids, mask = padded([generator.prompt_ids(prompt) for prompt in prompts], device, "left")
    candidates, memory = generator.candidates(ids, mask), generator.memory(prompts)
    tokens = candidates.tokens.tolist()
    column = {token: n for n, token in enumerate(tokens)}
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    written: list[list[int]] = [[] for _ in prompts]
    rows = torch.arange(len(prompts), device=device)
    for _ in range(generator.options.reply_tokens):
        output = generator.decoder(
            inputs_embeds=generator.embed(ids),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :],
            cache=cache,
            use_cache=True,
            **memory,
        )
        logits = generator.logits(output.last_hidden_state[:, -1], candidates, rows)
        for place, row in enumerate(rows.tolist()):
            banned = _banned(generator, prompts[row], written[row])
            logits[place, [column[token] for token in banned]] = -torch.inf
        chosen = candidates.tokens[logits.argmax(1)]
        for row, token in zip(rows.tolist(), chosen.tolist(), strict=True):
            written[row].append(token)
        going = (chosen != generator.end).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(rows):  # Finished rows leave, and cost nothing more.
            cache.batch_select_indices(going)
            rows, mask = rows[going], mask[going]
            memory = {name: value[going] for name, value in memory.items()}
        ids, mask = chosen[going, None], torch.cat([mask, mask.new_ones(len(rows), 1)], 1)
    return [_finished(generator, row) for row in written]


def _banned(generator: Generator, prompt: Prompt, written: list[int]) -> list[int]:
    owes_name = prompt.item is not None and generator.slot not in written
    banned = [generator.end] if owes_name else [generator.slot]
    if not written:
        banned.append(generator.end)
    recent = written[1 - NO_REPEAT :]
    starts = range(len(written) - NO_REPEAT + 1)
    return banned + [
        written[n + NO_REPEAT - 1] for n in starts if written[n : n + NO_REPEAT - 1] == recent
    ]


def _finished(generator: Generator, written: list[int]) -> Slotted:
    """A reply that ran out of tokens loses its unfinished sentence."""
    if written[-1] == generator.end:
        return generator.reply_from(written[:-1])
    reply = generator.reply_from(written)
    if reply.after is None:
        return Slotted(whole_sentences(reply.before))
    return Slotted(reply.before, whole_sentences(reply.after))
