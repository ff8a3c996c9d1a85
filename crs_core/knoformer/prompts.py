"""What the dialogue module reads and writes, as tokens."""

import re
from collections.abc import Sequence

from tokenizers import Tokenizer

from crs_core.errors import UserError
from crs_core.grounding.records import UNSPELT, Piece, Situation
from crs_core.recipes.options import KnoformerOptions

# Written for the subject's name, which no vocabulary could spell for every catalogue.
SLOT = "@"
_SLOT = re.compile(rf"(?<!\w){SLOT}(?!\w)")

HEAD_TOKENS = 24
# The prompt is encoded again for each pick, so a longer turn would hold a batch for seconds.
LAST_TURN_TOKENS = 384
# More than any tokenizer packs into one token, so cutting the text first loses nothing.
CHARACTERS_A_TOKEN = 16


class Prompter:
    def __init__(
        self, tokenizer: Tokenizer, end: int, positions: int, options: KnoformerOptions
    ) -> None:
        self._tokenizer, self._options, self.end = tokenizer, options, end
        sample = tokenizer.encode("a")
        self.opening: list[int] = sample.ids[: sample.special_tokens_mask.index(0)]
        self._room = positions - len(self.opening) - HEAD_TOKENS - 1
        if max(2 * options.context_tokens, options.reply_tokens) > self._room:
            raise UserError(
                f'"{options.name}" holds {positions} tokens, of which the history may take less '
                "than half. Lower knoformer.context_tokens or knoformer.reply_tokens."
            )

    def prompt(self, situation: Situation, chosen: Sequence[Piece]) -> list[int]:
        """The oldest history goes first. The last turn may outrun `context_tokens`."""
        rows, half = [self.piece(piece, situation) for piece in chosen], self._room // 2
        each = half if sum(map(len, rows)) <= half else half // len(rows)
        pieces = [token for row in rows for token in row[:each]]
        history = self._history(situation, self._room - len(pieces))
        subject = situation.subject.name if situation.subject else ""
        task = situation.type or ("reply" if self._options.labels else "")
        head = self._ids(f"{task}: {subject}".rstrip(), HEAD_TOKENS) if task else []
        return [*self.opening, *head, *history, *pieces, self.end]

    def piece(self, piece: Piece, situation: Situation) -> list[int]:
        if piece.fact is None:
            text = self._labelled("knowledge", piece.text)
        elif piece.item is situation.subject:
            kind = "wish" if "named" in piece.cues else "link" if "shared" in piece.cues else "fact"
            text = f" {kind}: {piece.fact.text}"
        else:
            text = f" other: {piece.text}"
        return self._ids(text, self._options.piece_tokens)

    def words(self, piece: Piece) -> list[int]:
        """Its own tokens, with no label."""
        return self._ids(piece.text, self._options.piece_tokens)

    def reply(self, text: str, situation: Situation) -> list[int]:
        if situation.subject is not None:
            text = re.sub(rf"(?<!\w){re.escape(situation.subject.name)}(?!\w)", SLOT, text)
        most = self._options.reply_tokens
        return [*self._ids(text, most), self.end][:most]

    def text(self, written: str, situation: Situation) -> str:
        """With the subject's name in its slot."""
        text = " ".join(written.split())
        if (subject := situation.subject) is not None:
            return _SLOT.sub(lambda _: subject.name, text)
        # Beside a catalogue it has learnt the slot, which now has nothing to stand for.
        return _SLOT.sub(UNSPELT, text) if situation.type else text

    def _history(self, situation: Situation, room: int) -> list[int]:
        budget, tokens = self._options.context_tokens, list[int]()
        for turn in reversed(situation.turns):
            text = self._labelled(turn.role, turn.text)[-room * CHARACTERS_A_TOKEN :]
            ids = self._tokenizer.encode(text, add_special_tokens=False).ids
            if not tokens:
                budget = max(budget, min(len(ids), room, LAST_TURN_TOKENS))
            tokens = ids + tokens
            if len(tokens) >= budget:
                break
        return tokens[-budget:]

    def _labelled(self, label: str, text: str) -> str:
        return f" {label}: {text}" if self._options.labels else f" {text}"

    def _ids(self, text: str, most: int) -> list[int]:
        cut = text[: most * CHARACTERS_A_TOKEN]
        ids: list[int] = self._tokenizer.encode(cut, add_special_tokens=False).ids
        return ids[:most]
