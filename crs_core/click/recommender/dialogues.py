"""Dialogues as tensors. A position is a turn to predict from the turns before it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import torch
from torch import Tensor

from crs_core.click.recommender.nodes import NodeIndex
from crs_core.encoding.padding import padded
from crs_core.understanding.turns import Turn

MAX_TURNS = 64
MAX_TURN_MENTIONS = 32


@dataclass(frozen=True)
class Dialogue:
    turns: Sequence[Turn]
    positions: Sequence[int]
    counted: Sequence[int] = field(default=(), kw_only=True)
    """The rows of the items that its chat has added to `Company`."""

    @classmethod
    def next_turn(cls, turns: Sequence[Turn]) -> Self:
        recent = turns[-MAX_TURNS:]
        return cls(recent, [len(recent)])

    @property
    def history(self) -> Sequence[Turn]:
        """The turns that some position reads."""
        return self.turns[: max(self.positions)]


@dataclass(frozen=True)
class DialogueBatch:
    """Each dialogue's first mention is the None entity, at turn 0."""

    dialogues: Sequence[Dialogue]
    is_user: Tensor
    """[dialogues, turns]"""
    is_turn: Tensor
    """[dialogues, turns]: False on padding."""
    nodes: Tensor
    """The distinct nodes that are mentioned, sorted."""
    mention_node: Tensor
    """[dialogues, mentions]: places in `nodes`."""
    mention_turn: Tensor
    """[dialogues, mentions]"""
    is_item: Tensor
    """[dialogues, mentions]"""
    is_mention: Tensor
    """[dialogues, mentions]: False on padding and on None."""
    is_repeat: Tensor
    """[dialogues, mentions]: whether the node has been mentioned before."""
    repeated_at: Tensor
    """[dialogues, mentions]: the turn that next mentions the node, or one past every position."""
    dialogue: Tensor
    """[positions]"""
    position: Tensor
    """[positions]"""


def collate(dialogues: Sequence[Dialogue], index: NodeIndex, device: torch.device) -> DialogueBatch:
    named, turns = [], []
    for dialogue in dialogues:
        found = [index.mentioned(turn)[:MAX_TURN_MENTIONS] for turn in dialogue.history]
        named.append([index.none, *(node for nodes in found for node in nodes)])
        turns.append([0, *(n for n, nodes in enumerate(found) for _ in nodes)])
    nodes = torch.tensor(sorted({node for row in named for node in row}), device=device)
    repeats, next_turns = zip(*map(_repetitions, named, turns), strict=True)
    mention_node, real = padded(named, device)
    is_user, is_turn = padded([[t.role == "user" for t in d.history] for d in dialogues], device)
    positions = [(n, p) for n, dialogue in enumerate(dialogues) for p in dialogue.positions]
    which, position = torch.tensor(positions, device=device).T
    return DialogueBatch(
        dialogues=dialogues,
        is_user=is_user,
        is_turn=is_turn,
        nodes=nodes,
        mention_node=torch.searchsorted(nodes, mention_node),
        mention_turn=padded(turns, device)[0],
        is_item=real & (mention_node < index.none),
        is_mention=real & (mention_node != index.none),
        is_repeat=padded(repeats, device)[0],
        repeated_at=padded(next_turns, device)[0],
        dialogue=which,
        position=position,
    )


def _repetitions(nodes: list[int], turns: list[int]) -> tuple[list[int], list[int]]:
    is_repeat, repeated_at = [0] * len(nodes), [MAX_TURNS] * len(nodes)
    latest: dict[int, int] = {}
    for n, node in enumerate(nodes):
        if node in latest:
            is_repeat[n], repeated_at[latest[node]] = 1, turns[n]
        latest[node] = n
    return is_repeat, repeated_at
