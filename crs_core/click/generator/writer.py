"""CLICK's generator behind the interface that it shares with Knoformer."""

from collections.abc import Sequence

from crs_core.click.generator.decoding import decode
from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Prompt, context_text
from crs_core.grounding.reasons import reasons
from crs_core.grounding.records import Draft, Situation


class ClickWriter:
    """It has no selector, so facts are chosen by rule, and a request's knowledge is not read."""

    def __init__(self, generator: Generator) -> None:
        self._generator, self._options = generator, generator.options

    def write(self, situations: Sequence[Situation]) -> list[Draft]:
        """It never learnt to answer questions about an item. They get plain sentences."""
        facts = self._options.facts
        drafts = [Draft("", reasons(s) if facts else ()) for s in situations]
        prompts = {
            n: self._prompt(situation, drafts[n])
            for n, situation in enumerate(situations)
            if situation.type == "recommendation" or not drafts[n].chosen
        }
        written = decode(self._generator, list(prompts.values())) if prompts else []
        for (n, prompt), reply in zip(prompts.items(), written, strict=True):
            drafts[n] = Draft(reply.text(prompt.item), drafts[n].chosen)
        return drafts

    def _prompt(self, situation: Situation, draft: Draft) -> Prompt:
        texts = [turn.text for turn in situation.turns]
        return Prompt(
            context_text(texts, self._options.context_tokens),
            situation.type or "chit-chat",
            situation.subject if situation.type == "recommendation" else None,
            [piece.fact for piece in draft.chosen if piece.fact],
        )
