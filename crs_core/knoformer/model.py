"""Knoformer whole: pick pieces one at a time, then reply from them.

Whatever needs transformers is imported where it is used, so that an export starts without it.
"""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from crs_core.data.facts import whole_sentences
from crs_core.encoding.encoder import Encoder
from crs_core.encoding.memory import SERVING_CAPACITY
from crs_core.grounding.records import Draft, Piece, Situation, Wanted, every_row, settled
from crs_core.int8.encoder import Int8Encoder, saved_encoder
from crs_core.int8.session import is_exported
from crs_core.knoformer.decoding import decode
from crs_core.knoformer.dialogue import Dialogue, DialogueModule
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.exported import Int8Dialogue
from crs_core.knoformer.lexical import by_context, shortlisted
from crs_core.knoformer.selector import Selector
from crs_core.knoformer.steering import Steer
from crs_core.recipes.options import EncoderOptions, Recipe
from crs_core.training.weights import load_weights, save_weights

# The paper's TF-IDF baseline.
TOP_PIECES, TOP_TOKENS = 20, 384


class Knoformer(nn.Module):
    """The baselines that select by a fixed rule have no `selector`."""

    def __init__(self, dialogue: Dialogue, encoder: Encoder | None) -> None:
        super().__init__()
        self.dialogue, self.options, self.prompter = dialogue, dialogue.options, dialogue.prompter
        self.selector = Selector(encoder, dialogue.width, self.options) if encoder else None

    @classmethod
    def pretrained(cls, recipe: Recipe) -> Self:
        from crs_core.encoding.text import TextEncoder
        from crs_core.pretrained import load_pretrained

        options = recipe.knoformer
        learns = options.selection == "policy"
        encoder = TextEncoder.pretrained(_encoder_options(recipe)) if learns else None
        parts = load_pretrained(options.name, "knoformer", options.dropout)
        return cls(DialogueModule(*parts, options), encoder)

    @classmethod
    def load(cls, bundle: Path, recipe: Recipe, int8: bool = False) -> Self:
        """With `int8`, each part that has an export runs as that."""
        folder, options, encoder = bundle / "knoformer", recipe.knoformer, None
        if options.selection == "policy":
            encoder = saved_encoder(folder / "encoder", _encoder_options(recipe), int8)
        if int8 and is_exported(folder / "dialogue"):
            model = cls(Int8Dialogue(folder / "dialogue", options), encoder)
        else:
            from crs_core.pretrained import load_saved

            model = cls(DialogueModule(*load_saved(folder / "dialogue"), options), encoder)
        if model.selector is not None:
            exported = "encoder" if isinstance(encoder, Int8Encoder) else None
            load_weights(model.selector, folder / "selector.safetensors", but=exported)
            model.selector.encoder.capacity = SERVING_CAPACITY
        return model.eval()

    def save(self, bundle: Path, int8: bool = False) -> None:
        from crs_core.encoding.text import TextEncoder
        from crs_core.int8.exporting import export
        from crs_core.pretrained import save_pretrained

        folder, dialogue = bundle / "knoformer", cast(DialogueModule, self.dialogue)
        save_pretrained(dialogue.model, dialogue.tokenizer, folder / "dialogue")
        if int8 and self.options.beams == 1:  # Beams are the library's, and need its model.
            export(dialogue.model, dialogue.tokenizer, folder / "dialogue")
        if self.selector is not None:
            cast(TextEncoder, self.selector.encoder).save_architecture(folder / "encoder", int8)
            save_weights(self.selector, folder / "selector.safetensors")

    @torch.inference_mode()
    def write(
        self, situations: Sequence[Situation], wanted: Wanted = every_row
    ) -> Iterator[tuple[int, Draft]]:
        situations = [shortlisted(situation, self.options.shortlist) for situation in situations]
        picks, encoded = self.select(situations)
        chosen = list(map(pieces_at, situations, picks))
        yield from enumerate(Draft("", pieces, finished=False) for pieces in chosen)
        steers = list(map(self._steer, situations, chosen))
        for row, written in decode(self.dialogue, encoded, steers, wanted):
            text = written.text if written.finished else settled(written.text)
            text = whole_sentences(text) if written.cut_short else text
            yield (
                row,
                Draft(self.prompter.text(text, situations[row]), chosen[row], written.finished),
            )

    @torch.inference_mode()
    def loss(
        self, situations: Sequence[Situation], drafts: Sequence[Draft], replies: Sequence[str]
    ) -> tuple[float, int]:
        """The true replies' summed loss and their tokens, given the drafts' pieces."""
        ids = list(map(self.prompter.reply, replies, situations))
        encoded = self.encode(situations, [draft.chosen for draft in drafts])
        return float(self.dialogue.losses(encoded, ids).sum()), sum(map(len, ids))

    def encode(self, situations: Sequence[Situation], chosen: Sequence[Sequence[Piece]]) -> Encoded:
        return self.dialogue.encode(list(map(self.prompter.prompt, situations, chosen)))

    def select(
        self, situations: Sequence[Situation], lockstep: bool = False
    ) -> tuple[list[list[int]], Encoded]:
        """Each pool's best picks in order (Eq. 11), and the encoding of each turn with them.

        In `lockstep` it makes every pass, as other workers may still be picking.
        """
        if self.selector is None:
            picks = [self.by_rule(s, np.random.default_rng(_seed(s))) for s in situations]
            return picks, self.encode(situations, list(map(pieces_at, situations, picks)))
        pools = self.selector.pools(situations)
        picks, rows = [[] for _ in situations], list(range(len(situations)))
        states: dict[int, Tensor] = {}
        for number in range(self.options.picks + 1):
            if not (rows or lockstep):  # A row that stops has had its last pass.
                break
            going = rows or [0]
            chosen = [pieces_at(situations[row], picks[row]) for row in going]
            encoded = self.encode([situations[row] for row in going], chosen)
            states.update(zip(rows, encoded.unpadded(), strict=False))
            if number == self.options.picks:
                break
            actions = self.selector(pools, going, encoded.first, picks).argmax(1).tolist()
            taken = [(r, a) for r, a in zip(rows, actions, strict=False) if a < pools.keys.shape[1]]
            for row, action in taken:
                picks[row].append(action)
            rows = [row for row, _ in taken]
        return picks, Encoded.of(list(states.values()))

    def by_rule(self, situation: Situation, random: np.random.Generator) -> list[int]:
        """A baseline's picks."""
        selection, count = self.options.selection, self.options.picks
        if selection == "none":
            return []
        if selection == "random":
            return random.permutation(len(situation.pool))[:count].tolist()
        ranked = by_context(situation)
        if selection == "tfidf":
            return ranked[:count]
        sizes = [
            len(self.prompter.piece(situation.pool[n], situation)) for n in ranked[:TOP_PIECES]
        ]
        room = TOP_TOKENS - len(self.prompter.prompt(situation, ()))
        return ranked[: int((np.cumsum(sizes) <= room).sum())]

    def _steer(self, situation: Situation, chosen: Sequence[Piece]) -> Steer:
        varied = situation.type in ("recommendation", "question")
        tokens = {token for piece in chosen for token in self.prompter.words(piece)}
        return Steer(_seed(situation) if varied else None, sorted(tokens))


def pieces_at(situation: Situation, picks: Sequence[int]) -> tuple[Piece, ...]:
    return tuple(situation.pool[pick] for pick in picks)


def _seed(situation: Situation) -> int:
    subject = situation.subject.id if situation.subject else ""
    return zlib.crc32(f"{subject} {len(situation.turns)} {situation.turns[-1].text}".encode())


def _encoder_options(recipe: Recipe) -> EncoderOptions:
    """The selector's own copy of the encoder reads single texts."""
    return recipe.encoder.model_copy(update={"context": "turns"})
