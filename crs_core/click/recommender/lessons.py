"""Chats as the recommender's examples, and the items that each position should predict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crs_core.click.recommender.dialogues import MAX_TURNS, Dialogue
from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Split
from crs_core.practice.chats import practice_chats
from crs_core.recipes.options import Recipe, RecommenderOptions
from crs_core.understanding.turns import Turn, TurnType, fresh_items, read_turns, turn_types

# Each later turn with new items counts this much less than the one before, and a user's half that.
FADING, LATER_TURNS = 0.7, 8
# A chat's pairs of items grow with the square of this.
MOST_COUNTED = 256
# Practice chats become fewer as the real ones near this number.
ENOUGH_CHATS = 1000


@dataclass(frozen=True)
class Lesson(Dialogue):
    types: Sequence[TurnType] = ()
    chat: int = 0
    """Its number. A long chat makes several lessons. Practice has -1, and is never counted."""

    @cached_property
    def fresh(self) -> list[tuple[str, ...]]:
        return fresh_items(self.turns)

    def targets(
        self, position: int, options: RecommenderOptions, ahead: bool
    ) -> Iterator[tuple[str, float, bool]]:
        """Each item, its weight, and whether a later turn names it, which needs `ahead`."""
        turn = self.turns[position]
        weight = options.user_targets if turn.role == "user" else 1.0
        yield from ((item, weight, False) for item in turn.items)
        if ahead and options.later_targets:
            later = [n for n in range(position + 1, len(self.turns)) if self.fresh[n]]
            for steps, n in enumerate(later[:LATER_TURNS]):
                share = FADING**steps * (0.5 if self.turns[n].role == "user" else 1)
                for item in self.fresh[n]:
                    yield item, weight * options.later_targets * share, True


def lessons(recipe: Recipe, dataset: Dataset, split: Split) -> Iterator[Lesson]:
    """From the split's chats, and from the practice chats that make up for too few."""
    chats = dataset.chats(split)
    yield from _lessons(recipe, dataset, chats, split)
    practice = _lessons(recipe, dataset, _practice(recipe, dataset, chats, split), split)
    yield from (replace(lesson, chat=-1, counted=()) for lesson in practice)


def practice_share(recipe: Recipe, dataset: Dataset) -> float:
    """From 1 with no real chats to 0 with enough."""
    lacking = max(1 - dataset.counts["recommendations"] / ENOUGH_CHATS, 0)
    return lacking if recipe.recommender.practice else 0


def _practice(
    recipe: Recipe, dataset: Dataset, chats: Sequence[Conversation], split: Split
) -> list[Conversation]:
    options, catalog = recipe.recommender, dataset.catalog
    if split != "train":
        count = 0 if dataset.has_chats or not options.practice else options.validation_size
        return practice_chats(catalog, count, split) if count else []
    if not (count := round(options.practice * practice_share(recipe, dataset))):
        return []
    named = Counter(i for c in chats for i in {i for m in c.messages for i in m.items or ()})
    return practice_chats(catalog, count, recipe.seed, named)


def _lessons(
    recipe: Recipe, dataset: Dataset, chats: Sequence[Conversation], split: Split
) -> Iterator[Lesson]:
    learns_from_users = split == "train" and recipe.recommender.user_targets > 0

    def predicted(turn: Turn) -> bool:
        return turn.role == "assistant" or (learns_from_users and bool(turn.items))

    for number, chat in enumerate(chats):
        turns = read_turns(chat.messages, dataset.linker)
        types = turn_types(turns)
        rows = [dataset.catalog.rows[item] for fresh in fresh_items(turns) for item in fresh]
        # A long chat's windows overlap, so that each turn has half a window before it.
        half = MAX_TURNS // 2
        for start in range(0, max(len(turns) - half, 1), half):
            window, seen = slice(start, start + MAX_TURNS + 1), half if start else 0
            positions = [n for n, t in enumerate(turns[window]) if n > seen and predicted(t)]
            # Whole histories share no work, so there each position is an example.
            whole = recipe.encoder.context == "history"
            for group in [[n] for n in positions] if whole else filter(None, [positions]):
                yield Lesson(
                    turns[window], group, types[window], number, counted=rows[:MOST_COUNTED]
                )
