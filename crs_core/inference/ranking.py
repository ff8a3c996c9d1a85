"""Queries become ranked items."""

from collections.abc import Sequence

import torch
from torch import Tensor

from crs_core.bundle.folder import Bundle
from crs_core.click.recommender.stored import StoredRecommender
from crs_core.data.records import Message
from crs_core.inference.device import best_device
from crs_core.inference.filters import Filters
from crs_core.inference.meanings import Meanings
from crs_core.inference.obeying import Obeying, as_range
from crs_core.inference.probes import Probes
from crs_core.inference.reading import Reader, Reading, read_plainly
from crs_core.inference.schema import Constraint, ItemMention, Query, RankedItem, Recommendation
from crs_core.understanding.intents import plain_type
from crs_core.understanding.sequels import Sequels
from crs_core.understanding.turns import TURN_TYPES, TurnType
from crs_core.understanding.wishes import Wish
from crs_core.understanding.wishing import WishReader

# In logits, for each unit of resemblance to one of the latest disliked items.
AVERSION, MOST_DISLIKES = 2.0, 32


class Ranker:
    """Several threads may rank at once."""

    def __init__(self, bundle: Bundle) -> None:
        self._catalog, self._version = bundle.catalog, bundle.version
        self._model = StoredRecommender(bundle, best_device())
        self._probes = Probes(self._model)
        self._filters = Filters(bundle.catalog)
        self._sequels = Sequels(bundle.catalog)
        wishes = WishReader(bundle.catalog)
        self._obeying = Obeying(self._filters, wishes.values.categories)
        self._linker, self._rules = bundle.linker, bundle.recipe.chat.rules
        if self._rules:
            self._reader = Reader(bundle.linker, wishes, self._probes)
            self._meanings = Meanings(self._probes, bundle.catalog, wishes.values.categories)

    def rank(self, queries: Sequence[Query]) -> list[Recommendation]:
        """The queries must have passed `Query.check`."""
        readings = self._read([[m.record(self._catalog) for m in q.messages] for q in queries])
        scores, type_scores = self._model.predict([reading.heard for reading in readings])
        return list(map(self._recommendation, queries, readings, scores, type_scores))

    def _read(self, chats: Sequence[Sequence[Message]]) -> list[Reading]:
        if not self._rules:
            return [read_plainly(chat, self._linker) for chat in chats]
        linked = list(map(self._reader.link, chats))
        found = self._meanings(dict.fromkeys(words for each in linked for words in each.unread))
        return [
            self._reader.read(each, {w: found[w] for w in found if w in each.unread})
            for each in linked
        ]

    def _recommendation(
        self, query: Query, reading: Reading, scores: Tensor, type_scores: Tensor
    ) -> Recommendation:
        named = self._filters.named(reading.named)
        sequels = self._filters.named(self._sequels.of(reading.disliked))
        allowed = self._filters.allowed(query, named | sequels)
        if disliked := reading.disliked[-MOST_DISLIKES:]:
            scores = scores - AVERSION * self._model.resemblance(disliked)
        if reading.refused:
            lifts = torch.stack(list(map(self._probes.lift, set(reading.refused))))
            scores = scores - lifts.amax(0).clamp(min=0)
        if reading.wishes:
            scores = torch.from_numpy(self._obeying(scores.numpy(), reading.wishes, allowed, named))
        rows = torch.from_numpy(allowed.nonzero()[0])
        top = scores[rows].log_softmax(0).topk(min(query.k, len(rows)))
        items = list(map(self._item, rows[top.indices].tolist(), top.values.exp().tolist()))
        met, first = self._obeying.met, rows[top.indices[:1]].numpy()
        missed = bool(items) and not met(reading.just_wished, first)
        return Recommendation(
            items=items,
            mentions=self._mentions(reading),
            constraints=list(map(_constraint, reading.wishes)),
            nothing_fits=missed and not met(reading.wishes, rows.numpy()),
            type=self._type(query, reading, type_scores, bool(items)),
            bundle_version=self._version,
        )

    def _type(self, query: Query, reading: Reading, scores: Tensor, offers: bool) -> TurnType:
        kind = None
        if self._rules:
            kind = plain_type(reading.turns, query.has_knowledge, bool(reading.just_wished))
        # With nothing left to offer, the only useful turn is to ask for another wish.
        if not offers and kind != "chit-chat":
            return "question"
        return kind or TURN_TYPES[int(scores.argmax())]

    def _mentions(self, reading: Reading) -> list[ItemMention]:
        return [
            ItemMention(
                id=m.key,
                title=self._catalog[m.key].title,
                message=n,
                start=m.start,
                end=m.end,
                stance=reading.stances[n].get(m.key, "neutral"),
            )
            for n, found in enumerate(reading.mentions)
            for m in found
            if m.kind == "item"
        ]

    def _item(self, row: int, score: float) -> RankedItem:
        item = self._catalog.items[row]
        attributes = {name: list(values) for name, values in item.attributes.items()}
        return RankedItem(
            id=item.id, title=item.title, year=item.year, score=score, attributes=attributes
        )


def _constraint(wish: Wish) -> Constraint:
    names = list(wish.attributes)
    if wish.bounds:
        return Constraint(attributes=names, wanted=wish.wanted, **dict(as_range(wish)))
    value, *others = wish.values
    return Constraint(attributes=names, wanted=wish.wanted, value=value, alternatives=others)
