"""What Knoformer learns from.

Without a catalogue that is every reply, as it stands. Beside one it is a mixture of practice and of
people's replies, cut to what their knowledge supports: the rest would teach it to invent.
"""

import random
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from crs_core.data.dataset import Dataset
from crs_core.data.facts import facts_used
from crs_core.data.masking import MASK
from crs_core.data.records import Catalog, Conversation
from crs_core.grounding.checking import Checker
from crs_core.grounding.exchanges import ExchangeReader
from crs_core.grounding.naming import names
from crs_core.grounding.records import Exchange, Piece, Situation
from crs_core.grounding.release import split_sentences
from crs_core.knoformer.lexical import weak_labels
from crs_core.practice.answers import recommendation
from crs_core.practice.exchanges import Practice
from crs_core.recipes.options import Recipe
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import retitled
from crs_core.understanding.words import phrase

MOST_WORDS = 55
# Not `picks`: recipes that differ in it must be validated on the same replies.
MOST_PIECES = 3
FEWEST_OFFER_WORDS = 3
LEAST_USES = 3
MOST_SHARE = 0.15
# How many offers are read for each one that is wanted.
SURPLUS = 6
_NAME = "ITEMNAME"


class Mixer:
    def __init__(self, dataset: Dataset, recipe: Recipe) -> None:
        self._dataset, self._options, self._seed = dataset, recipe.knoformer, recipe.seed
        grounded = recipe.recommender.enabled
        self._linker = dataset.linker if grounded else Linker(Catalog(()), Usage())
        self._read, self._checker = ExchangeReader(self._linker), Checker(self._linker)
        self._draw = random.Random(recipe.seed)

    def training(self) -> list[Exchange]:
        options, chats = self._options, self._dataset.chats("train")
        size = options.max_steps * options.batch if options.max_steps else None
        size = size or max(self._dataset.counts["replies"], options.min_steps * options.batch)
        return self._mixture(chats, self._dataset.explanations(), size, self._seed)

    def validation(self) -> list[Exchange]:
        size = self._options.validation_size
        return self._mixture(self._dataset.chats("valid"), [], size, self._seed + 1)

    def _mixture(
        self, chats: list[Conversation], explanations: list[Conversation], size: int, seed: int
    ) -> list[Exchange]:
        """Practice makes up for a kind that runs short."""
        if not self._linker.catalog:
            read = (exchange for chat in chats + explanations for exchange in self._read(chat))
            return [exchange for exchange in read if MASK not in exchange.reply]
        weights = dict(self._options.mixture)
        room = {kind: round(size * w / sum(weights.values())) for kind, w in weights.items()}
        informed = [chat for chat in chats if any(m.knowledge for m in chat.messages)]
        sources = {
            "recommendations": self._offers(chats, room["recommendations"]),
            "talk": map(self._talk, self._turns(chats)),
            "explained": map(self._informed, self._turns(explanations)),
            "knowledge": (self._informed(e) for e in self._turns(informed) if _has_knowledge(e)),
        }
        found = {kind: list(islice(filter(None, s), room[kind])) for kind, s in sources.items()}
        mixed = [exchange for exchanges in found.values() for exchange in exchanges]
        if weights["practice"]:
            practice = Practice(self._linker.catalog, seed)
            # Its small talk has few wordings, and needs less room than people's.
            mixed += practice.talk(room["talk"] // 2 - len(found["talk"]))
            mixed += practice.exchanges(size - len(mixed))
        return mixed

    def _turns(self, chats: Sequence[Conversation]) -> Iterator[Exchange]:
        for chat in self._draw.sample(chats, len(chats)):
            yield from self._read(chat)

    def _offers(self, chats: Sequence[Conversation], count: int) -> Iterator[Exchange]:
        """People's sentences that offer an item, completed with the catalogue's reasons.

        Only wordings that recur are kept. The others have typos, or suit one conversation alone.
        """
        found = list(islice(filter(None, map(self._offer, self._turns(chats))), SURPLUS * count))
        uses = Counter(phrase(wording) for _, wording in found)
        spelt = Counter(wording for _, wording in found if wording[-1] in ".!?")
        usual = {phrase(wording): wording for wording, _ in reversed(spelt.most_common())}
        given: Counter[str] = Counter()
        for situation, wording in found:
            key = phrase(wording)
            given[key] += 1
            fresh = given[key] <= MOST_SHARE * count
            if situation.subject and uses[key] >= LEAST_USES and key in usual and fresh:
                offer = usual[key].replace(_NAME, situation.subject.name)
                yield recommendation(situation, self._draw, offer)

    def _offer(self, exchange: Exchange) -> tuple[Situation, str] | None:
        situation = exchange.situation
        if situation.type != "recommendation" or (item := situation.subject) is None:
            return None
        offer = next((s for s in self._sentences(exchange) if names(s, item)), "")
        wording = re.sub(r" (?=[.,!?])", "", offer.replace(item.name, _NAME))
        if len(wording.split()) < FEWEST_OFFER_WORDS or not self._supported(exchange, [offer], ()):
            return None
        return situation, wording[0].upper() + wording[1:]

    def _talk(self, exchange: Exchange) -> Exchange | None:
        """Questions and small talk. People who are asked about an item seldom give its facts."""
        situation = exchange.situation
        if situation.subject or _has_knowledge(exchange) or self._names_others(exchange.reply):
            return None
        uses = tuple(
            piece
            for piece in situation.pool
            if piece.item and "description" not in piece.cues
            if piece.fact in facts_used(piece.item, exchange.reply)
        )[:1]
        reply = self._supported(exchange, self._sentences(exchange)[:2], uses)
        whole = reply and (situation.type != "question" or "?" in reply)
        return Exchange(situation, reply, uses) if whole else None

    def _informed(self, exchange: Exchange) -> Exchange | None:
        """A reply whose pieces are found by TF-IDF."""
        situation, options = exchange.situation, self._options
        sentences, subject = self._sentences(exchange), situation.subject
        if subject is not None:
            sentences = list(takewhile(lambda s: not self._names_others(s, subject.id), sentences))
        reply = self._supported(exchange, sentences, situation.pool)
        labels = weak_labels(situation.pool, reply, MOST_PIECES, options.weak_floor)
        uses = tuple(situation.pool[label] for label in labels)
        reply = self._supported(exchange, sentences, uses)
        if subject and situation.type == "recommendation" and not names(reply, subject):
            return None
        return replace(exchange, reply=reply, uses=uses) if reply and uses else None

    def _sentences(self, exchange: Exchange) -> list[str]:
        """With the subject under its full name, however the person wrote it."""
        text, item = exchange.reply, exchange.situation.subject
        if item is None:
            return split_sentences(text, ())
        named = retitled(text, self._linker.link(text, [item.id]), lambda _: item.name)
        return split_sentences(named, [item.name])

    def _supported(
        self, exchange: Exchange, sentences: Iterable[str], uses: Sequence[Piece]
    ) -> str:
        """The first sentences, as long as they pass the check and stay short."""
        check, kept = self._checker.start(exchange.situation, uses), ""
        for sentence in takewhile(check.passes, sentences):
            if len(f"{kept} {sentence}".split()) > MOST_WORDS:
                break
            kept = f"{kept} {sentence}".lstrip()
        return kept

    def _names_others(self, text: str, but: str | None = None) -> bool:
        own = self._linker.catalog[but].name if but else "\0"
        return any(
            m.kind == "item" and m.key != but for m in self._linker.link(text.replace(own, "it"))
        )


def _has_knowledge(exchange: Exchange) -> bool:
    return any(piece.item is None for piece in exchange.situation.pool)
