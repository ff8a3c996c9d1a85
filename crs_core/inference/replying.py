"""Briefs become replies."""

from collections.abc import Sequence
from dataclasses import replace

from crs_core.bundle.folder import Bundle
from crs_core.click.generator.decoding import decode
from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Draft, Prompt, context_text
from crs_core.data.facts import Reasons
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.checking import supported
from crs_core.inference.device import best_device
from crs_core.inference.plain import NOTHING_LEFT, plain_reply
from crs_core.inference.schema import Knowledge
from crs_core.understanding.turns import Turn, read_turns


class Replier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._options = bundle, bundle.recipe.generator
        self._linker, self._reasons = bundle.linker, Reasons(bundle.catalog)
        self._generator = None
        if self._options.enabled:
            self._generator = Generator.load(bundle.folder, bundle.recipe).to(best_device())

    def reply(self, briefs: Sequence[Brief]) -> list[Reply]:
        turns = [read_turns(brief.messages, self._linker) for brief in briefs]
        prompts = list(map(self._prompt, briefs, turns))
        if self._generator is None:
            replies = list(map(_plain, prompts))
        else:
            shown = prompts if self._options.facts else [replace(p, facts=()) for p in prompts]
            replies = list(map(self._released, decode(self._generator, shown), prompts, turns))
        return [
            Reply(NOTHING_LEFT, "plain") if brief.top_item is None else reply
            for brief, reply in zip(briefs, replies, strict=True)
        ]

    def _released(self, draft: Draft, prompt: Prompt, turns: list[Turn]) -> Reply:
        """A generator that is shown no facts, as in the paper, isn't held to them."""
        grounded = self._options.facts
        if prompt.item is None:
            usable = draft.words > 0
        else:
            usable = draft.after is not None and (
                not grounded or supported(draft, prompt.item, turns, self._linker)
            )
        if not usable:
            return _plain(prompt)
        return Reply(draft.text(prompt.item), "click", _knowledge(prompt) if grounded else ())

    def _prompt(self, brief: Brief, turns: list[Turn]) -> Prompt:
        if brief.bundle_version != self._bundle.version:
            raise RuntimeError("The recommender and the generator hold different bundles.")
        context = context_text([turn.text for turn in turns], self._options.context_tokens)
        if brief.top_item is None or brief.type != "recommendation":
            return Prompt(context, brief.type)
        item, said = self._bundle.catalog[brief.top_item], [t for t in turns if t.role == "user"]
        values = {value for turn in said for value in turn.values}
        facts = self._reasons(item, values, {other for turn in said for other in turn.items})
        return Prompt(context, brief.type, item, facts)


def _plain(prompt: Prompt) -> Reply:
    return Reply(plain_reply(prompt), "plain", _knowledge(prompt))


def _knowledge(prompt: Prompt) -> tuple[Knowledge, ...]:
    return tuple(Knowledge(text=f.text, source="catalog", index=f.index) for f in prompt.facts)
