"""Greedy and beam decoding, under the same rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor
from transformers import LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

from crs_core.grounding.records import UNSPELT, Wanted, every_row
from crs_core.knoformer.dialogue import Dialogue, DialogueModule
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
    search = greedy if dialogue.options.beams == 1 else beam_search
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


def beam_search(
    dialogue: Dialogue, encoded: Encoded, steers: Steers, wanted: Wanted = every_row
) -> Iterator[tuple[int, list[int]]]:
    if not (rows := list(filter(wanted, range(len(steers))))):
        return
    encoded = encoded.rows(rows)
    written = cast(DialogueModule, dialogue).model.generate(
        **encoded.arguments(),
        decoder_input_ids=_starts(dialogue, encoded),
        num_beams=dialogue.options.beams,
        max_new_tokens=dialogue.options.reply_tokens,
        logits_processor=LogitsProcessorList([Rules(dialogue, [steers[row] for row in rows])]),
        stopping_criteria=StoppingCriteriaList([Unwanted(rows, wanted)]),
    )
    for row, tokens in zip(rows, written[:, len(dialogue.start) :].tolist(), strict=True):
        if wanted(row):
            yield row, tokens


def greedy(
    dialogue: Dialogue, encoded: Encoded, steers: Steers, wanted: Wanted = every_row
) -> Iterator[tuple[int, list[int]]]:
    """As one beam, but a finished or unwanted row leaves the batch, and costs nothing more."""
    ids, rules = _starts(dialogue, encoded), Rules(dialogue, steers)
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


def _starts(dialogue: Dialogue, encoded: Encoded) -> Tensor:
    return torch.tensor([dialogue.start] * len(encoded.mask), device=encoded.mask.device)


class Unwanted(StoppingCriteria):
    """Ends the beams of a row that nobody waits for, so that the search may end sooner."""

    def __init__(self, rows: Sequence[int], wanted: Wanted) -> None:
        self._rows, self._wanted = rows, wanted

    def __call__(self, input_ids: Tensor, scores: object, **_: object) -> Tensor:
        over = torch.tensor([not self._wanted(row) for row in self._rows], device=input_ids.device)
        return over.repeat_interleave(len(input_ids) // len(over))
