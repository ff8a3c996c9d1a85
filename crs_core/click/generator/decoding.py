"""Greedy decoding, under the rule that a recommendation names its item exactly once."""

from collections.abc import Callable, Iterator, Sequence

import torch
from transformers import DynamicCache, EncoderDecoderCache

from crs_core.bans import cells, repeating
from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Prompt, Slotted
from crs_core.data.facts import whole_sentences
from crs_core.encoding.padding import padded
from crs_core.grounding.records import Wanted, every_row, settled

NO_REPEAT = 3


@torch.inference_mode()
def decode(
    generator: Generator, prompts: Sequence[Prompt], wanted: Wanted = every_row
) -> Iterator[tuple[int, Slotted, bool]]:
    """Each row's reply as far as it has settled, and whether it is finished."""
    device = generator.shortlist.device
    ids, mask = padded([generator.prompt_ids(prompt) for prompt in prompts], device, "left")
    candidates, memory = generator.candidates(ids, mask), generator.memory(prompts)
    tokens = candidates.tokens.tolist()
    column = {token: n for n, token in enumerate(tokens)}
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    written: list[list[int]] = [[] for _ in prompts]
    rows = torch.arange(len(prompts), device=device)
    for _ in range(generator.options.reply_tokens):
        going = [
            place
            for place, row in enumerate(rows.tolist())
            if generator.end not in written[row] and wanted(row)
        ]
        if not going:
            break
        if len(going) < len(rows):  # Finished and unwanted rows leave, and cost nothing more.
            cache.batch_select_indices(rows.new_tensor(going))
            rows, ids, mask = rows[going], ids[going], mask[going]
            memory = {name: value[going] for name, value in memory.items()}
        output = generator.decoder(
            inputs_embeds=generator.embed(ids),
            attention_mask=mask,
            position_ids=(mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :],
            cache=cache,
            use_cache=True,
            **memory,
        )
        logits = generator.logits(output.last_hidden_state[:, -1], candidates, rows)
        banned = (_banned(generator, prompts[row], written[row]) for row in rows.tolist())
        logits[cells([[column[token] for token in own] for own in banned])] = -torch.inf
        chosen = candidates.tokens[logits.argmax(1)]
        ids, mask = chosen[:, None], torch.cat([mask, mask.new_ones(len(rows), 1)], 1)
        for row, token in zip(rows.tolist(), chosen.tolist(), strict=True):
            written[row].append(token)
            yield row, *_reply(generator, written[row])


def _banned(generator: Generator, prompt: Prompt, written: list[int]) -> list[int]:
    owes_name = prompt.item is not None and generator.slot not in written
    banned = [generator.end] if owes_name else [generator.slot]
    if not written:
        banned.append(generator.end)
    return banned + repeating(written, NO_REPEAT)


def _reply(generator: Generator, written: list[int]) -> tuple[Slotted, bool]:
    """A reply that ran out of tokens loses its unfinished sentence."""
    if written[-1] == generator.end:
        return generator.reply_from(written[:-1]), True
    cut_short = len(written) == generator.options.reply_tokens
    keep: Callable[[str], str] = whole_sentences if cut_short else settled
    reply = generator.reply_from(written)
    if reply.after is None:
        return Slotted(keep(reply.before)), cut_short
    return Slotted(reply.before, keep(reply.after)), cut_short
