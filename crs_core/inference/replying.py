"""Briefs become replies."""

from collections.abc import Sequence
from dataclasses import replace

from crs_core.bundle.folder import Bundle
from crs_core.click.generator.decoding import decode
from crs_core.click.generator.model import Generator
from crs_core.click.generator.prompts import Prompt, context_text
from crs_core.data.facts import Reasons
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.device import best_device
from crs_core.inference.plain import NOTHING_LEFT, plain_reply
from crs_core.inference.schema import Knowledge
from crs_core.understanding.turns import read_turns


class Replier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._options = bundle, bundle.recipe.generator
        self._linker, self._reasons = bundle.linker, Reasons(bundle.catalog)
        self._generator = None
        if self._options.enabled:
            self._generator = Generator.load(bundle.folder, bundle.recipe).to(best_device())

    def reply(self, briefs: Sequence[Brief]) -> list[Reply]:
        prompts = [self._prompt(brief) for brief in briefs]
        return [
            Reply(NOTHING_LEFT, "plain") if brief.top_item is None else reply
            for brief, reply in zip(briefs, self._write(prompts), strict=True)
        ]

    def _write(self, prompts: list[Prompt]) -> list[Reply]:
        if self._generator is None:
            return [_plain(prompt) for prompt in prompts]
        shown = prompts if self._options.facts else [replace(p, facts=()) for p in prompts]
        replies = []
        for prompt, read, draft in zip(prompts, shown, decode(self._generator, shown), strict=True):
            text = draft.text(prompt.item)
            named = prompt.item is None or draft.after is not None
            usable = named and any(map(str.isalnum, text))
            replies.append(Reply(text, "click", _knowledge(read)) if usable else _plain(prompt))
        return replies

    def _prompt(self, brief: Brief) -> Prompt:
        if brief.bundle_version != self._bundle.version:
            raise RuntimeError("The recommender and the generator hold different bundles.")
        turns = read_turns(brief.messages, self._linker)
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
