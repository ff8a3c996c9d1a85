"""Briefs become replies: a situation, a generator's draft, and its check."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from crs_core.bundle.folder import Bundle
from crs_core.click.generator.model import Generator
from crs_core.click.generator.writer import ClickWriter
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import NOTHING_LEFT, plain_reply
from crs_core.grounding.reasons import reasons, with_answers
from crs_core.grounding.records import Draft, Situation, Writer
from crs_core.grounding.release import Released, release
from crs_core.grounding.situations import Situations
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.device import best_device
from crs_core.inference.schema import Knowledge
from crs_core.knoformer.model import Knoformer
from crs_core.recipes.options import GeneratorName
from crs_core.understanding.restarts import since_restart
from crs_core.understanding.turns import read_turns


@dataclass(frozen=True)
class Trace:
    """A reply, and how it came about."""

    situation: Situation
    draft: Draft
    reply: Reply


class Replier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._linker = bundle, bundle.linker
        self._situations, self._checker = Situations(bundle.catalog), Checker(bundle.linker)
        self.writers = {name: _load(name, bundle) for name in bundle.generators}

    def reply(self, briefs: Sequence[Brief]) -> list[Reply]:
        return [trace.reply for trace in self.trace(briefs)]

    def stream(
        self, briefs: Sequence[Brief], wanted: Callable[[int], bool]
    ) -> Iterator[tuple[int, str | Reply]]:
        """Each row's checked sentences and then its reply, for as long as it is `wanted`."""
        for row, reply in enumerate(self.reply(briefs)):
            if wanted(row):
                yield row, reply.text
                yield row, reply

    def trace(self, briefs: Sequence[Brief]) -> list[Trace]:
        situations, names = list(map(self._situation, briefs)), list(map(self._name, briefs))
        drafts: dict[int, Draft] = {}
        for name, writer in self.writers.items():
            if rows := [n for n, wanted in enumerate(names) if wanted == name]:
                drafts.update(zip(rows, writer.write([situations[n] for n in rows]), strict=True))
        traces = []
        for n, (brief, situation) in enumerate(zip(briefs, situations, strict=True)):
            draft = drafts.get(n) or Draft("", reasons(situation))
            if brief.nothing_left:
                reply = Reply(NOTHING_LEFT, "plain")
            else:
                reply = self._released(draft, situation, names[n])
            traces.append(Trace(situation, draft, reply))
        return traces

    def _name(self, brief: Brief) -> GeneratorName | None:
        if brief.nothing_left or brief.generator == "plain":
            return None
        return brief.generator or next(iter(self.writers), None)

    def _situation(self, brief: Brief) -> Situation:
        if brief.bundle_version != self._bundle.version:
            raise RuntimeError("The recommender and the generator hold different bundles.")
        restarts = self._bundle.recommends and self._bundle.recipe.chat.rules
        messages = since_restart(brief.messages) if restarts else brief.messages
        turns = read_turns(messages, self._linker)
        kind = brief.type if self._bundle.recommends else None
        return self._situations(turns, kind, brief.top_item, brief.knowledge, brief.taste)

    def _released(self, draft: Draft, situation: Situation, name: GeneratorName | None) -> Reply:
        if self._bundle.recipe.chat.check:
            draft = with_answers(draft, situation)
            parts = list(release([draft.text], situation, draft.chosen, self._checker))
        else:
            parts = [Released(draft.text or plain_reply(situation, draft.chosen), not draft.text)]
        knowledge = (
            Knowledge(
                text=piece.text,
                source="catalog" if piece.item else "request",
                index=piece.index,
                item=piece.item.id if piece.item else None,
            )
            for piece in draft.chosen
        )
        text = " ".join(part.text for part in parts if part.text)
        return Reply(text, "plain" if parts[-1].plain or not name else name, tuple(knowledge))


def _load(name: GeneratorName, bundle: Bundle) -> Writer:
    if name == "knoformer":
        return Knoformer.load(bundle.folder, bundle.recipe).to(best_device())
    return ClickWriter(Generator.load(bundle.folder, bundle.recipe).to(best_device()))
