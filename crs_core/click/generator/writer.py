"""CLICK's generator behind the interface that it shares with Knoformer."""

from collections.abc import Iterator, Sequence

from crs_core.click.generator.decoding import decode
from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Prompt, context_text
from crs_core.grounding.reasons import reasons
from crs_core.grounding.records import Draft, Piece, Situation, Wanted, every_row


class ClickWriter:
    """It has no selector, so facts are chosen by rule, and a request's knowledge is not read."""

    def __init__(self, generator: Generator) -> None:
        self._generator, self._options = generator, generator.options

    def write(
        self, situations: Sequence[Situation], wanted: Wanted = every_row
    ) -> Iterator[tuple[int, Draft]]:
        """It never learnt to answer questions about an item. They get plain sentences."""
        chosen = [reasons(situation) if self._options.facts else () for situation in situations]
        rows = [n for n, s in enumerate(situations) if s.type == "recommendation" or not chosen[n]]
        for n, pieces in enumerate(chosen):
            yield n, Draft("", pieces, finished=n not in rows, plain=n not in rows)
        if rows := list(filter(wanted, rows)):
            prompts = [self._prompt(situations[row], chosen[row]) for row in rows]
            for n, reply, finished in decode(self._generator, prompts, lambda n: wanted(rows[n])):
                yield rows[n], Draft(reply.text(prompts[n].item), chosen[rows[n]], finished)

    def _prompt(self, situation: Situation, chosen: Sequence[Piece]) -> Prompt:
        texts = [turn.text for turn in situation.turns]
        return Prompt(
            context_text(texts, self._options.context_tokens),
            situation.type or "chit-chat",
            situation.subject if situation.type == "recommendation" else None,
            [piece.fact for piece in chosen if piece.fact],
        )
