"""Chats and rationales become pairs for the generator to learn from."""

from collections.abc import Iterable, Iterator

from crs_core.click.generator.prompts import Pair, Prompt, Slotted, context_text
from crs_core.data.facts import facts_used, sentences
from crs_core.data.masking import MASK
from crs_core.data.records import Conversation, Item, Suggestion
from crs_core.grounding.records import Exchange
from crs_core.recipes.options import ClickOptions
from crs_core.understanding.linker import Linker
from crs_core.understanding.turns import (
    TurnType,
    fresh_items,
    read_turns,
    reply_positions,
    retitled,
    turn_types,
)

# Stand-ins from Unicode's non-characters, which keep titles whole while sentences are split.
THIS, OTHER = "\ufdd0", "\ufdd1"

# Many answers on a forum are a bare title, which explains nothing.
FEWEST_REASON_WORDS = 3


class PairMaker:
    """The generator is told of one item, so a sentence about another would teach it to invent."""

    def __init__(self, linker: Linker, options: ClickOptions) -> None:
        self._linker, self._catalog, self._options = linker, linker.catalog, options

    def from_chats(self, chats: Iterable[Conversation]) -> Iterator[Pair]:
        for chat in chats:
            turns = read_turns(chat.messages, self._linker)
            types, fresh, texts = turn_types(turns), fresh_items(turns), [t.text for t in turns]
            for n in reply_positions(turns):
                context = context_text(texts[:n], self._options.context_tokens)
                item = self._catalog[fresh[n][0]] if fresh[n] else None
                yield from self._pair(context, types[n], item, texts[n], turns[n].items)

    def from_practice(self, exchanges: Iterable[Exchange]) -> Iterator[Pair]:
        for exchange in exchanges:
            turns, item = exchange.situation.turns, exchange.situation.subject
            context = context_text([turn.text for turn in turns], self._options.context_tokens)
            others = (other for turn in turns for other in turn.items)
            named = (item.id, *others) if item else ()
            yield from self._pair(context, "recommendation", item, exchange.reply, named)

    def from_rationales(self, suggestions: Iterable[Suggestion]) -> Iterator[Pair]:
        for found in suggestions:
            item, text = self._catalog[found.item], " ".join(found.rationale.split())
            if not text:
                continue
            named = (item.id, *(m.key for m in self._linker.link(text) if m.kind == "item"))
            if THIS not in self._marked(text, item, named):
                text = f"{item.name}: {text}"
            for pair in self._pair(found.request, "recommendation", item, text, named):
                if pair.reply.words >= FEWEST_REASON_WORDS:
                    yield pair

    def _pair(
        self, context: str, kind: TurnType, item: Item | None, text: str, named: tuple[str, ...]
    ) -> Iterator[Pair]:
        """Nothing, if no usable reply is left."""
        kept: list[str] = []
        for sentence in sentences(self._marked(text, item, named)):
            if OTHER in sentence or MASK in sentence or "".join([*kept, sentence]).count(THIS) > 1:
                if kept:
                    break  # What follows is likely to be about that other item.
                continue
            kept.append(sentence)
            if sum(len(part.split()) for part in kept) > 0.7 * self._options.reply_tokens:
                kept = kept[:-1] or kept
                break
        before, place, after = " ".join(kept).partition(THIS)
        if item is None and before:
            yield Pair(Prompt(context, kind), Slotted(before))
        elif item is not None and place:
            facts = facts_used(item, f"{before} {after}") if self._options.facts else []
            yield Pair(Prompt(context, kind, item, facts), Slotted(before.rstrip(), after))

    def _marked(self, text: str, item: Item | None, named: tuple[str, ...]) -> str:
        mentions = self._linker.link(text, named) if named else []
        return retitled(text, mentions, lambda key: THIS if item and key == item.id else OTHER)
