"""A bundle at work in this process. It is the Python API, and what the command line calls."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from crs_core.bundle.folder import Bundle
from crs_core.errors import UserError
from crs_core.inference.briefing import answer, brief, unranked
from crs_core.inference.schema import ChatAnswer, ChatQuery, Query, Recommendation
from crs_core.inference.threads import keep_torch_from_spinning, overlapped

if TYPE_CHECKING:
    from crs_core.inference.ranking import Ranker
    from crs_core.inference.replying import Replier, Trace

Messages = str | Sequence[Mapping[str, Any]]
Q = TypeVar("Q", bound=Query)

RANK_BATCH = 64
REPLY_BATCH = 32


class Pipeline:
    """Each model loads when it is first needed. Use it from one thread at a time."""

    def __init__(self, bundle: Bundle) -> None:
        keep_torch_from_spinning()
        self.bundle = bundle

    def recommend(self, messages: Messages, **fields: Any) -> Recommendation:
        """What `/v1/recommend` returns. A string is one message from the user."""
        return next(self.recommend_all([make_query(Query, messages, **fields)]))

    def chat(self, messages: Messages, **fields: Any) -> ChatAnswer:
        """What `/v1/chat` returns."""
        return next(self.chat_all([make_query(ChatQuery, messages, **fields)]))

    def stream(
        self, messages: Messages, **fields: Any
    ) -> Iterator[Recommendation | str | ChatAnswer]:
        """What `/v1/chat` streams: the items, each sentence once it is checked, then the whole."""
        query = make_query(ChatQuery, messages, **fields)
        query.check(self.bundle)
        (ranked,) = self._ranked([query])
        yield ranked
        for _, part in self.replier.stream([brief(query, ranked)]):
            yield part if isinstance(part, str) else answer(ranked, part)

    def recommend_all(self, queries: Sequence[Query]) -> Iterator[Recommendation]:
        """In batches and in order. All the queries are checked before the first is answered."""
        batches = self._batches(queries, RANK_BATCH)
        for ranked in overlapped(self._ranker.rank, batches) if batches else ():
            yield from ranked

    def chat_all(self, queries: Sequence[ChatQuery]) -> Iterator[ChatAnswer]:
        for batch in self._batches(queries, REPLY_BATCH):
            ranked = self._ranked(batch)
            yield from map(answer, ranked, self.replier.reply(list(map(brief, batch, ranked))))

    def trace_all(self, queries: Sequence[ChatQuery]) -> Iterator[tuple[ChatAnswer, "Trace"]]:
        """Each answer with its pool and its unchecked draft, for evaluation."""
        for batch in self._batches(queries, REPLY_BATCH):
            ranked = self._ranked(batch)
            traces = self.replier.trace(list(map(brief, batch, ranked)))
            yield from ((answer(r, t.reply), t) for r, t in zip(ranked, traces, strict=True))

    def _ranked(self, batch: Sequence[ChatQuery]) -> list[Recommendation]:
        if self.bundle.recommends:
            return self._ranker.rank(batch)
        return [unranked(self.bundle.version) for _ in batch]

    def _batches(self, queries: Sequence[Q], size: int) -> list[Sequence[Q]]:
        for query in queries:
            query.check(self.bundle)
        return [queries[start : start + size] for start in range(0, len(queries), size)]

    @cached_property
    def _ranker(self) -> "Ranker":
        from crs_core.inference.ranking import Ranker

        return Ranker(self.bundle)

    @cached_property
    def replier(self) -> "Replier":
        from crs_core.inference.replying import Replier

        return Replier(self.bundle)


def make_query(kind: type[Q], messages: Messages, **fields: Any) -> Q:
    if isinstance(messages, str):
        messages = [{"role": "user", "content": messages}]
    try:
        return kind.model_validate({"messages": messages, **fields})
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
