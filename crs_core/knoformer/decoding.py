"""Greedy and beam decoding, under the same rules."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from transformers import (
    LogitsProcessor,
    LogitsProcessorList,
    MinNewTokensLengthLogitsProcessor,
    NoRepeatNGramLogitsProcessor,
)

from crs_core.grounding.records import UNSPELT
from crs_core.knoformer.dialogue import DialogueModule, Encoded

NO_REPEAT = 5
DRAWN_TOKENS = 2
CHOICES = 8
# A token is drawn only if it is at least this likely, beside the likeliest.
LEAST_RATIO = 0.2


@dataclass(frozen=True)
class Steer:
    """What guides one reply: the seed of its opening, if that is drawn, and its pieces' tokens."""

    seed: int | None = None
    favoured: Sequence[int] = ()


Steers = Sequence[Steer]


def decode(dialogue: DialogueModule, encoded: Encoded, steers: Steers) -> list[tuple[str, bool]]:
    """Each reply, and whether it ended by itself."""
    search = greedy if dialogue.options.beams == 1 else beam_search
    end, unknown, replies = dialogue.prompter.end, dialogue.tokenizer.token_to_id("<unk>"), []
    for row in search(dialogue, encoded, steers):
        ids = row[: row.index(end)] if end in row else row
        if unknown in ids:  # Decoding would drop it, and "< 5 kg" would become "5 kg".
            replies.append((dialogue.tokenizer.decode(ids[: ids.index(unknown)]) + UNSPELT, True))
        else:
            replies.append((dialogue.tokenizer.decode(ids), end in row))
    return replies


def beam_search(dialogue: DialogueModule, encoded: Encoded, steers: Steers) -> list[list[int]]:
    written = dialogue.model.generate(
        **encoded.arguments(),
        decoder_input_ids=_starts(dialogue, encoded),
        num_beams=dialogue.options.beams,
        max_new_tokens=dialogue.options.reply_tokens,
        logits_processor=_rules(dialogue, steers),
    )
    rows: list[list[int]] = written[:, len(dialogue.start) :].tolist()
    return rows


def greedy(dialogue: DialogueModule, encoded: Encoded, steers: Steers) -> list[list[int]]:
    """As one beam, but a finished row leaves the batch, and costs nothing more."""
    ids, cache, rules = _starts(dialogue, encoded), None, _rules(dialogue, steers)
    rows, written = list(range(len(steers))), [list[int]() for _ in steers]
    for _ in range(dialogue.options.reply_tokens):
        unread = ids if cache is None else ids[:, -1:]
        output = dialogue.model(
            **encoded.arguments(), decoder_input_ids=unread, cache=cache, use_cache=True
        )
        chosen, cache = rules(ids, output.logits[:, -1]).argmax(1), output.cache
        for row, token in zip(rows, chosen.tolist(), strict=True):
            written[row].append(token)
        ids = torch.cat([ids, chosen[:, None]], 1)
        going = (chosen != dialogue.prompter.end).nonzero()[:, 0]
        if not len(going):
            break
        if len(going) < len(rows):
            cache.batch_select_indices(going)
            ids, rows = ids[going], [rows[place] for place in going.tolist()]
            encoded = Encoded(encoded.states[going], encoded.mask[going])
            rules = _rules(dialogue, [steers[row] for row in rows])
    return written


def _starts(dialogue: DialogueModule, encoded: Encoded) -> Tensor:
    return torch.tensor([dialogue.start] * len(encoded.mask), device=encoded.mask.device)


def _rules(dialogue: DialogueModule, steers: Steers) -> LogitsProcessorList:
    start, least = len(dialogue.start), max(dialogue.options.min_reply_tokens, 1)
    end, device = dialogue.prompter.end, dialogue.model.device
    return LogitsProcessorList(
        [
            CopyBonus(steers, dialogue.options.copy_bonus),
            NoRepeatNGramLogitsProcessor(NO_REPEAT),
            MinNewTokensLengthLogitsProcessor(start, least, end, device),
            VariedOpenings(steers, start),
        ]
    )


class CopyBonus(LogitsProcessor):
    """A small generator would rather hedge than use its knowledge."""

    def __init__(self, steers: Steers, bonus: float) -> None:
        self._steers, self._bonus = steers, bonus

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        beams = len(scores) // len(self._steers)
        for row, steer in enumerate(self._steers if self._bonus else ()):
            scores[row * beams : (row + 1) * beams, list(steer.favoured)] += self._bonus
        return scores


class VariedOpenings(LogitsProcessor):
    """Decoding alone would start every recommendation with the same words.

    The first tokens are drawn by the row's seed, so the same request gets the same reply.
    """

    def __init__(self, steers: Steers, start: int) -> None:
        self._steers, self._start = steers, start

    def __call__(self, input_ids: Tensor, scores: Tensor) -> Tensor:
        written, beams = input_ids.shape[1] - self._start, len(scores) // len(self._steers)
        for row in range(len(scores) if written < DRAWN_TOKENS else 0):
            if (seed := self._steers[row // beams].seed) is not None:
                top = scores[row].topk(CHOICES)
                odds = (top.values - top.values[0]).exp().double().cpu().numpy()
                odds[odds < LEAST_RATIO] = 0
                choice = np.random.default_rng([seed, written]).choice(CHOICES, p=odds / odds.sum())
                scores[row] = -torch.inf
                scores[row, top.indices[choice]] = top.values[choice]
        return scores
