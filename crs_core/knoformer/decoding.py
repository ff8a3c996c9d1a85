"""From an encoded prompt to its reply, as that grows."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch

from crs_core.grounding.records import UNSPELT, Wanted, every_row
from crs_core.knoformer.dialogue import Dialogue
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.steering import Rules, Steers


@dataclass(frozen=True)
class Written:
    text: str
    finished: bool
    cut_short: bool = False
    """Whether it ran out of tokens."""


def decode(
    dialogue: Dialogue, encoded: Encoded, steers: Steers, wanted: Wanted
) -> Iterator[tuple[int, Written]]:
    """Each row's reply as it grows. With beams, nothing is known of it until the end."""
    search = greedy
    if dialogue.options.beams > 1:
        from crs_core.knoformer.beams import beam_search as search  # It imports transformers.
    end, unknown = dialogue.prompter.end, dialogue.tokenizer.token_to_id("<unk>")
    over: set[int] = set()
    for row, tokens in search(dialogue, encoded, steers, lambda n: n not in over and wanted(n)):
        ids = tokens[: tokens.index(end)] if end in tokens else tokens
        if unknown in ids:  # Decoding would drop it, and "< 5 kg" would become "5 kg".
            over.add(row)
            yield row, Written(dialogue.tokenizer.decode(ids[: ids.index(unknown)]) + UNSPELT, True)
        else:
            cut_short = len(ids) == dialogue.options.reply_tokens
            yield (
                row,
                Written(dialogue.tokenizer.decode(ids), cut_short or end in tokens, cut_short),
            )


def greedy(
    dialogue: Dialogue, encoded: Encoded, steers: Steers, wanted: Wanted = every_row
) -> Iterator[tuple[int, list[int]]]:
    """As one beam, but a finished or unwanted row leaves the batch, and costs nothing more."""
    ids, rules = dialogue.starts(encoded), Rules(dialogue, steers)
    steps = dialogue.steps(encoded)
    rows, written = list(range(len(steers))), [list[int]() for _ in steers]
    end = dialogue.prompter.end
    for step in range(dialogue.options.reply_tokens):
        going = [n for n, row in enumerate(rows) if end not in written[row] and wanted(row)]
        if not going:
            break
        if len(going) < len(rows):
            steps.keep(going)
            ids, rows = ids[going], [rows[place] for place in going]
            rules = Rules(dialogue, [steers[row] for row in rows])
        chosen = rules(ids, steps(ids[:, -1:] if step else ids)).argmax(1)
        ids = torch.cat([ids, chosen[:, None]], 1)
        for row, token in zip(rows, chosen.tolist(), strict=True):
            written[row].append(token)
            yield row, written[row]
