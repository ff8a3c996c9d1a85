"""The context-level preference, from turns that are encoded alone or from whole histories."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import torch
from torch import Tensor, nn

from crs_core.click.recommender.dialogues import Dialogue, DialogueBatch
from crs_core.encoding.encoder import Encoder
from crs_core.recipes.options import Recipe
from crs_core.understanding.turns import Turn


class RequestEncoder(nn.Module):
    """Text into the graph's space (Eq. 1). It returns the text's own vector too."""

    def __init__(self, text: Encoder, width: int, dropout: float = 0) -> None:
        super().__init__()
        self.text = text
        self.project = nn.Linear(text.width, width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, texts: Sequence[str], idle: Sequence[bool] = ()) -> tuple[Tensor, Tensor]:
        """Texts marked `idle` teach the text encoder nothing, which makes them a third the cost."""
        if self.text.training and idle:
            learning = self.text(list(compress(texts, (not mark for mark in idle))))
            with torch.no_grad():
                rest = self.text(list(compress(texts, idle)) or texts[:1])  # As on every worker.
            vectors = torch.cat([learning, rest])[torch.tensor(idle).argsort(stable=True).argsort()]
        else:
            vectors = self.text(texts)
        return self.project(self.dropout(vectors)), vectors


@dataclass(frozen=True)
class Context:
    preference: Tensor
    """[positions, width]"""
    summary: Tensor
    """[positions, summary_width]: what the turn's type is told from."""


@dataclass(frozen=True)
class ContextWithTurns(Context):
    turn_states: Tensor
    """[dialogues, turns, width]"""
    turn_text: Tensor
    """[dialogues, turns, the text encoder's width]"""


class HistoryContext(nn.Module):
    """The paper's: each position's whole history is one text."""

    def __init__(self, text_width: int, recipe: Recipe) -> None:
        super().__init__()
        self.summary_width = text_width

    def texts(self, dialogue: Dialogue) -> list[str]:
        return [" ".join(map(_wording, dialogue.turns[:p])) for p in dialogue.positions]

    def idle(self, dialogue: Dialogue) -> list[bool]:
        return [False] * len(dialogue.positions)

    def forward(self, projected: Tensor, text: Tensor, batch: DialogueBatch, _: Tensor) -> Context:
        return Context(projected, text)


class TurnContext(nn.Module):
    """A GRU combines the turns' vectors, so one pass serves all of a dialogue's positions."""

    def __init__(self, text_width: int, recipe: Recipe) -> None:
        super().__init__()
        width, state = recipe.graph.width, recipe.recommender.state
        self.summary_width = state + text_width
        self.speaker = nn.Embedding(2, width)
        self.named = nn.Linear(width, width)
        self.tally = nn.Linear(3, width)
        self.recurrent = nn.GRU(width, state, batch_first=True)
        self.preference = nn.Linear(state, width)
        self.state = nn.Linear(state, width)
        self.dropout = nn.Dropout(recipe.recommender.dropout)

    def texts(self, dialogue: Dialogue) -> list[str]:
        return [_wording(turn) for turn in dialogue.history]

    def idle(self, dialogue: Dialogue) -> list[bool]:
        """The closing turns, which no recommendation reads: a quarter of the words in ReDial."""
        offers = [n for n, t in enumerate(dialogue.turns) if t.items and t.role == "assistant"]
        return [n >= max([1, *offers]) for n in range(len(dialogue.history))]

    def forward(
        self, projected: Tensor, text: Tensor, batch: DialogueBatch, mentions: Tensor
    ) -> ContextWithTurns:
        """`projected` and `text` have a row a turn. `mentions` is [dialogues, mentions, width]."""
        rows = batch.is_turn.flatten().cumsum(0).view_as(batch.is_turn) - 1
        projected, text = projected[rows], text[rows]
        turn = torch.arange(rows.shape[1], device=rows.device)[:, None]
        inside = ((batch.mention_turn[:, None] == turn) & batch.is_mention[:, None]).float()
        named = inside @ mentions / inside.sum(-1, keepdim=True).clamp(min=1)
        repeats = batch.is_item * batch.is_repeat
        kinds = torch.stack([batch.is_item, repeats, ~batch.is_item], -1).float()
        tally = self.tally((inside @ kinds).log1p())
        inputs = projected + self.speaker(batch.is_user) + self.named(named) + tally
        with torch.autocast(inputs.device.type, enabled=False):  # cuDNN's would pick fp16.
            states = self.dropout(self.recurrent(self.dropout(inputs).float())[0])
        # What the user has asked for, straight from the pre-trained projection.
        spoke = batch.is_user[..., None]
        asked = (projected * spoke).cumsum(1) / spoke.cumsum(1).clamp(min=1)
        last = (batch.dialogue, batch.position - 1)
        return ContextWithTurns(
            preference=self.preference(states[last]) + self.dropout(asked[last]),
            summary=torch.cat([states[last], self.dropout(text[last])], -1),
            turn_states=self.state(states) + projected,
            turn_text=text,
        )


def _wording(turn: Turn) -> str:
    """Without titles' years: the linker has used them, and they are a twelfth of the tokens."""
    return re.sub(r" ?\(\d{4}\)", "", turn.text) if turn.items else turn.text
