"""Beam search, which is the library's, under the same rules as greedy decoding."""

from collections.abc import Iterator, Sequence
from typing import cast

import torch
from torch import Tensor
from transformers import LogitsProcessorList, StoppingCriteria, StoppingCriteriaList

from crs_core.grounding.records import Wanted, every_row
from crs_core.knoformer.dialogue import Dialogue, DialogueModule
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.steering import Rules, Steers


def beam_search(
    dialogue: Dialogue, encoded: Encoded, steers: Steers, wanted: Wanted = every_row
) -> Iterator[tuple[int, list[int]]]:
    if not (rows := list(filter(wanted, range(len(steers))))):
        return
    encoded = encoded.rows(rows)
    written = cast(DialogueModule, dialogue).model.generate(
        **encoded.arguments(),
        decoder_input_ids=dialogue.starts(encoded),
        num_beams=dialogue.options.beams,
        max_new_tokens=dialogue.options.reply_tokens,
        logits_processor=LogitsProcessorList([Rules(dialogue, [steers[row] for row in rows])]),
        stopping_criteria=StoppingCriteriaList([Unwanted(rows, wanted)]),
    )
    for row, tokens in zip(rows, written[:, len(dialogue.start) :].tolist(), strict=True):
        if wanted(row):
            yield row, tokens


class Unwanted(StoppingCriteria):
    """Ends the beams of a row that nobody waits for, so that the search may end sooner."""

    def __init__(self, rows: Sequence[int], wanted: Wanted) -> None:
        self._rows, self._wanted = rows, wanted

    def __call__(self, input_ids: Tensor, scores: object, **_: object) -> Tensor:
        over = torch.tensor([not self._wanted(row) for row in self._rows], device=input_ids.device)
        return over.repeat_interleave(len(input_ids) // len(over))
