"""Chats as the recommender's examples, and the items that each position should predict."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from crs_core.click.recommender.dialogues import MAX_TURNS, Dialogue
from crs_core.data.dataset import Dataset
from crs_core.data.records import Conversation, Split
from crs_core.practice.chats import practice_chats
from crs_core.practice.needs import is_synthetic, practice_share
from crs_core.recipes.options import Recipe, RecommenderOptions
from crs_core.understanding.turns import Turn, TurnType, fresh_items, read_turns, turn_types

# Each later turn with new items counts this much less than the one before, and a user's half that.
FADING, LATER_TURNS = 0.7, 8
# A chat's pairs of items grow with the square of this.
MOST_COUNTED = 256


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
    options, catalog, chats = recipe.recommender, dataset.catalog, dataset.chats(split)
    practice = []
    if split != "train" and is_synthetic(recipe, dataset):
        chats, practice = [], practice_chats(catalog, options.validation_size, split)
    elif split == "train" and (count := round(options.practice * practice_share(recipe, dataset))):
        named = Counter(i for c in chats for i in {i for m in c.messages for i in m.items or ()})
        practice = practice_chats(catalog, count, recipe.seed, named)
    yield from _lessons(recipe, dataset, chats, split)
    for lesson in _lessons(recipe, dataset, practice, split):
        yield replace(lesson, chat=-1, counted=())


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
