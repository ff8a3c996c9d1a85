"""Briefs become replies: a situation, a generator's draft, and its check."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import cast

from crs_core.bundle.folder import Bundle
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import NOTHING_FITS, NOTHING_LEFT
from crs_core.grounding.reasons import reasons, with_answers
from crs_core.grounding.records import Draft, Piece, Situation, Wanted, Writer, every_row
from crs_core.grounding.release import Release
from crs_core.grounding.situations import Situations
from crs_core.inference.briefing import Brief, Reply
from crs_core.inference.schema import Author, Knowledge
from crs_core.understanding.turns import read_turns


@dataclass(frozen=True)
class Trace:
    """A reply, and how it came about."""

    situation: Situation
    draft: Draft
    reply: Reply


@dataclass
class _Replying:
    """One reply under way."""

    situation: Situation
    author: Author
    checker: Checker | None
    nothing_left: bool
    opening: Sequence[str]
    reply: Reply | None = None
    _release: Release | None = None

    def more(self, draft: Draft) -> Sequence[str]:
        """The sentences that the draft so far lets out. After the last there is a `reply`."""
        if self.nothing_left:
            self.reply = Reply(" ".join(NOTHING_LEFT), "plain")
            return NOTHING_LEFT
        opening = () if self._release else self.opening
        if self._release is None:
            draft = with_answers(draft, self.situation) if self.checker else draft
            self._release = Release(self.situation, draft.chosen, self.checker, draft.plain)
        sentences = self._release.more(draft.text, draft.finished)
        if self._release.over:
            author = "plain" if self._release.plain else self.author
            knowledge = tuple(map(_knowledge, self._release.chosen))
            self.reply = Reply(" ".join([*self.opening, *self._release.said]), author, knowledge)
        return [*opening, *sentences]


class Replier:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle, self._linker = bundle, bundle.linker
        self._situations, self._checker = Situations(bundle.catalog), Checker(bundle.linker)
        self.writers: dict[Author, Writer] = {
            name: resolve_name(bundle.recipe.generator(name).loader)(bundle)
            for name in bundle.generators
        }

    def reply(self, briefs: Sequence[Brief]) -> list[Reply]:
        last = dict(self.stream(briefs))
        return [cast(Reply, last[row]) for row in range(len(briefs))]

    def stream(
        self, briefs: Sequence[Brief], wanted: Wanted = every_row
    ) -> Iterator[tuple[int, str | Reply]]:
        """Each row's sentences as they pass the check, and then its whole reply.

        A row is decoded no further once it is not `wanted`, or its check has failed.
        """
        rows = list(map(self._replying, briefs))

        def open_(row: int) -> bool:
            return rows[row].reply is None and wanted(row)

        for row, draft in self._drafts(rows, open_):
            if open_(row):
                yield from ((row, sentence) for sentence in rows[row].more(draft))
                if reply := rows[row].reply:
                    yield row, reply

    def trace(self, briefs: Sequence[Brief]) -> list[Trace]:
        """The same replies, with each draft written to its end."""
        rows = list(map(self._replying, briefs))
        drafts = dict(self._drafts(rows, every_row))
        for n, row in enumerate(rows):
            row.more(drafts[n])
        return [
            Trace(row.situation, drafts[n], cast(Reply, row.reply)) for n, row in enumerate(rows)
        ]

    def _drafts(self, rows: Sequence[_Replying], wanted: Wanted) -> Iterator[tuple[int, Draft]]:
        def by(author: Author) -> list[int]:
            return [n for n, row in enumerate(rows) if row.author == author and wanted(n)]

        yield from ((n, Draft("", reasons(rows[n].situation), plain=True)) for n in by("plain"))
        for name, writer in self.writers.items():
            if own := by(name):
                yield from _among(own, writer, [rows[n].situation for n in own], wanted)

    def _replying(self, brief: Brief) -> _Replying:
        first: Author = next(iter(self.writers), "plain")
        author = "plain" if brief.nothing_left else brief.generator or first
        checker = self._checker if self._bundle.recipe.chat.check else None
        opening = [NOTHING_FITS] if brief.nothing_fits else []
        return _Replying(self._situation(brief), author, checker, brief.nothing_left, opening)

    def _situation(self, brief: Brief) -> Situation:
        if brief.bundle_version != self._bundle.version:
            raise RuntimeError("The recommender and the generator hold different bundles.")
        if self._bundle.recommends and self._bundle.recipe.chat.rules:
            brief = brief.since_restart()
        turns = read_turns(brief.messages, self._linker)
        kind = brief.type if self._bundle.recommends else None
        return self._situations(turns, kind, brief.top_item, brief.knowledge, brief.taste)


def _among(
    rows: Sequence[int], writer: Writer, situations: Sequence[Situation], wanted: Wanted
) -> Iterator[tuple[int, Draft]]:
    """One writer's drafts, numbered as in the whole batch."""
    return ((rows[n], draft) for n, draft in writer.write(situations, lambda n: wanted(rows[n])))


def _knowledge(piece: Piece) -> Knowledge:
    return Knowledge(
        text=piece.text,
        source="catalog" if piece.item else "request",
        index=piece.index,
        item=piece.item.id if piece.item else None,
    )
