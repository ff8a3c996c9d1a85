"""What the similarity prior knows of each piece, beside the piece's own vector."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from crs_core.grounding.records import CUES, Situation
from crs_core.knoformer.lexical import closeness, similarities
from crs_core.understanding.turns import TURN_TYPES, Turn

RECENT_TURNS = 9
MEASURES = 12
SIGNALS = 2 * MEASURES + 1 + len(CUES) + len(TURN_TYPES)

# Above these cosines an earlier reply has most likely used the piece already.
USED_MEANING, USED_WORDS = 0.6, 0.3
SHARPNESS = 10
NEIGHBOURS = 4
# On the scale of cosines. Training corrects these as it does the rest of the prior.
CUE_PRIOR = {"subject": 0.75, "asked": 1.5, "named": 0.5, "shared": 0.5, "description": 0.25}


def heard_turns(situation: Situation) -> Sequence[Turn]:
    """The first turn, which often sets the topic, and the newest."""
    return [*situation.turns[:1], *situation.turns[1:][-RECENT_TURNS:]]


def piece_signals(situation: Situation, keys: Tensor, turns: Tensor) -> tuple[Tensor, Tensor]:
    """The prior [pieces] and the signals [pieces, SIGNALS], from unit vectors of both texts."""
    pool, heard = situation.pool, heard_turns(situation)
    replies = [n for n, turn in enumerate(heard) if turn.role == "assistant"]
    to_turns, to_pieces = keys @ turns.T, (keys @ keys.T).fill_diagonal_(0)
    to_all = keys @ torch.nn.functional.normalize(turns.sum(0), dim=0)
    words = keys.new_tensor(similarities(pool, [heard[n].text for n in replies]))
    shared_words = keys.new_tensor(closeness(pool, [" ".join(turn.text for turn in heard)]))
    # A retriever brings many sentences on the topic, and a few on each false lead.
    company = to_pieces.topk(min(NEIGHBOURS, len(pool))).values.mean(1)
    measures = torch.stack(
        [
            to_turns[:, -1],
            to_turns[:, -2:][:, 0],
            to_turns[:, 0],
            to_all,
            to_turns.amax(1),
            _excess(to_turns[:, replies], USED_MEANING),
            _excess(words, USED_WORDS),
            shared_words,
            company,
            to_pieces.mean(1),
            to_pieces @ (SHARPNESS * to_all).softmax(0),  # Closeness to the closest pieces.
            keys.new_tensor([math.log1p(len(piece.text.split())) / 5 for piece in pool]),
        ],
        1,
    )
    # Relative to the pool, because one retriever's pools are much closer than another's.
    relative = (measures - measures.mean(0)) / (measures.std(0, correction=0) + 0.025)
    common = [2 / len(heard) - 1, *(situation.type == kind for kind in TURN_TYPES)]
    marks = keys.new_tensor([[*common, *(cue in piece.cues for cue in CUES)] for piece in pool])
    signals = torch.cat([relative, 4 * (2 * relative).softmax(0), marks], 1)
    bonus = keys.new_tensor(
        [sum(CUE_PRIOR.get(cue, 0) for cue in CUES if cue in p.cues) for p in pool]
    )
    ends = (to_turns[:, 0] + to_turns[:, -1]) / 2
    return to_all + ends + shared_words + company + bonus, signals


def _excess(cosines: Tensor, level: float) -> Tensor:
    """How far each row's highest cosine is above `level`. A row may be empty."""
    return torch.nn.functional.pad(cosines - level, (0, 1)).amax(1)
