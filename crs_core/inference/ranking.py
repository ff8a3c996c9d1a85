"""Queries become ranked items."""

from collections.abc import Sequence

import torch
from torch import Tensor

from crs_core.bundle.folder import Bundle
from crs_core.click.recommender.stored import StoredRecommender
from crs_core.inference.device import best_device
from crs_core.inference.filters import Filters
from crs_core.inference.schema import Constraint, ItemMention, Query, RankedItem, Recommendation
from crs_core.understanding.intents import plain_type
from crs_core.understanding.linker import Mention
from crs_core.understanding.turns import TURN_TYPES, Turn, TurnType, link_messages, merge_turns
from crs_core.understanding.wishes import refused_values

# Enough to put an item behind the others. It stays listed, so a misreading empties no list.
REFUSAL_PENALTY = 30.0


class Ranker:
    def __init__(self, bundle: Bundle) -> None:
        self._catalog, self._linker, self._version = bundle.catalog, bundle.linker, bundle.version
        self._model = StoredRecommender(bundle, best_device())
        self._rules = bundle.recipe.chat.rules
        self._filters = Filters(bundle.catalog)

    def rank(self, queries: Sequence[Query]) -> list[Recommendation]:
        """The queries must have passed `Query.check`."""
        messages = [[message.record() for message in query.messages] for query in queries]
        mentions = [link_messages(conversation, self._linker) for conversation in messages]
        turns = list(map(merge_turns, messages, mentions))
        scores, type_scores = self._model.predict(turns)
        types = map(self._type, queries, turns, type_scores)
        refusals = map(refused_values, messages, mentions)
        return list(map(self._recommendation, queries, mentions, refusals, scores, types))

    def _type(self, query: Query, turns: list[Turn], scores: Tensor) -> tuple[TurnType, bool]:
        """The reply's type, and whether it answers a question."""
        kind = plain_type(turns, query.has_knowledge) if self._rules else None
        return kind or TURN_TYPES[int(scores.argmax())], kind == "chit-chat"

    def _recommendation(
        self,
        query: Query,
        linked: list[list[Mention]],
        refused: list[str],
        scores: Tensor,
        typed: tuple[TurnType, bool],
    ) -> Recommendation:
        mentions = [
            ItemMention(
                id=m.key, title=self._catalog[m.key].title, message=n, start=m.start, end=m.end
            )
            for n, found in enumerate(linked)
            for m in found
            if m.kind == "item"
        ]
        allowed = self._filters.allowed(query, (mention.id for mention in mentions))
        penalties = torch.zeros_like(scores)
        penalties[self._filters.holding(refused)] = REFUSAL_PENALTY
        rows = torch.from_numpy(allowed.nonzero()[0])
        top = (scores - penalties)[rows].log_softmax(0).topk(min(query.k, len(rows)))
        items = list(map(self._item, rows[top.indices].tolist(), top.values.exp().tolist()))
        # With nothing left to offer, the only useful turn is to ask for another wish.
        kind, answers = typed
        kind = kind if items or answers else "question"
        return Recommendation(
            items=items,
            mentions=mentions,
            constraints=[Constraint(value=value, wanted=False) for value in refused],
            type=kind,
            bundle_version=self._version,
        )

    def _item(self, row: int, score: float) -> RankedItem:
        item = self._catalog.items[row]
        attributes = {name: list(values) for name, values in item.attributes.items()}
        return RankedItem(
            id=item.id, title=item.title, year=item.year, score=score, attributes=attributes
        )
