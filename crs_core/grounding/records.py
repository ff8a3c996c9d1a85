"""What a generator is given, and what it gives back."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol, get_args, runtime_checkable

from crs_core.data.facts import Fact, sentences
from crs_core.data.records import Item
from crs_core.understanding.turns import Turn, TurnType

UNSPELT = "\ufffd"
"""Stands in a draft for a character that the generator can't write. It fails the check."""

Cue = Literal["subject", "other item", "description", "named", "shared", "asked"]
CUES: tuple[Cue, ...] = get_args(Cue)


@dataclass(frozen=True, slots=True)
class Piece:
    """One piece of knowledge: a sentence from the request, or an item's fact.

    `index` is its place in the request's `knowledge`, or among the item's facts.
    """

    text: str
    index: int
    item: Item | None = None
    fact: Fact | None = None
    cues: frozenset[Cue] = frozenset()
    """How a fact bears on the conversation."""


@dataclass(frozen=True, slots=True)
class Taste:
    """What may and may not be given as a reason. Values are case-folded, and items are ids."""

    wanted: Collection[str] = ()
    refused: Collection[str] = ()
    liked: Collection[str] = ()
    disliked: Collection[str] = ()
    pairs: Collection[tuple[str, str]] = ()
    """The wanted values with their attributes, without which a yes means nothing."""


@dataclass(frozen=True, slots=True)
class Situation:
    """All that a generator may know.

    `subject` is the item to recommend, or in another type of turn the one that the user asks
    about. Without a recommender there is neither a type nor a subject.
    """

    turns: tuple[Turn, ...]
    pool: tuple[Piece, ...] = ()
    type: TurnType | None = None
    subject: Item | None = None


@dataclass(frozen=True, slots=True)
class Draft:
    """A reply that has not been checked, and the pieces that it rests on in the order chosen."""

    text: str
    chosen: tuple[Piece, ...] = ()
    finished: bool = True
    """If not, `text` is what has `settled` so far."""
    plain: bool = False
    """Whether it has no text because it leaves the reply to plain sentences."""


@dataclass(frozen=True, slots=True)
class Exchange:
    """A reply to learn from. `uses` are its pieces, where those are known without TF-IDF."""

    situation: Situation
    reply: str
    uses: tuple[Piece, ...] | None = None


Wanted = Callable[[int], bool]
"""Whether anyone still waits for a row of the batch."""


def every_row(row: int) -> bool:
    return True


class Writer(Protocol):
    """A generator at inference."""

    def write(
        self, situations: Sequence[Situation], wanted: Wanted = every_row
    ) -> Iterator[tuple[int, Draft]]:
        """Each row's draft as it grows: first with no text, and last finished.

        A row that is not `wanted` is decoded no further.
        """


@runtime_checkable
class LossReporter(Protocol):
    """A `Writer` whose perplexity can be scored."""

    def loss(
        self, situations: Sequence[Situation], drafts: Sequence[Draft], replies: Sequence[str]
    ) -> tuple[float, int]:
        """The true replies' summed loss and their tokens, given the drafts' pieces."""


def settled(text: str) -> str:
    """What `whole_sentences` will keep however `text` goes on, and one character more.

    That character tells whether the mark before it ends a sentence.
    """
    text = text.rstrip(UNSPELT)  # The first bytes of a character decode to it.
    if len(parts := sentences(text)) < 2:
        return text
    return text.rsplit(maxsplit=len(parts[-1].split()))[0] + " " + parts[-1][0]
