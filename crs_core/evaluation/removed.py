"""Scoring a bundle on a dataset that has items which the bundle no longer has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from crs_core.data.records import Catalog, Conversation
from crs_core.errors import UserError
from crs_core.evaluation.cases import ScoredTurn
from crs_core.understanding.words import phrase

# Of the smaller catalogue. Ids alone prove nothing, since many catalogues count from 1.
LEAST_SHARED = 0.1


def removed_items(dataset: Catalog, bundle: Catalog) -> set[str]:
    """The dataset's items that the bundle lacks. Unrelated catalogues are refused."""
    kept = [item for item in dataset.items if item.id in bundle]
    shared = sum(phrase(item.title) == phrase(bundle[item.id].title) for item in kept)
    if shared < LEAST_SHARED * min(len(dataset), len(bundle)):
        raise UserError(
            f"Only {shared:,} of the dataset's {len(dataset):,} items are in the bundle with the "
            "same id and title. Prepare the dataset with the bundle's catalogue."
        )
    return dataset.rows.keys() - bundle.rows.keys()


def left_out(
    removed: set[str], chats: Iterable[Conversation], turns: Iterable[ScoredTurn]
) -> dict[str, int]:
    """Cases are counted as under `standard`, and each is also a mention."""
    messages = (message for chat in chats for message in chat.messages)
    return {
        "items": len(removed),
        "mentions": sum(item in removed for message in messages for item in message.items or ()),
        "cases": sum(item in removed for scored in turns for item in scored.turn.items),
    }


def without(removed: set[str], scored: ScoredTurn) -> ScoredTurn:
    """The text stays, and so does the turn's type."""

    def kept(items: Sequence[str] | None) -> tuple[str, ...]:
        return tuple(item for item in items or () if item not in removed)

    if removed.isdisjoint((*scored.named, *scored.turn.items)):
        return scored
    return replace(
        scored,
        earlier=tuple(replace(message, items=kept(message.items)) for message in scored.earlier),
        named=kept(scored.named),
        turn=replace(scored.turn, items=kept(scored.turn.items)),
    )
