"""The turns for the model, which takes every title, value and word for a liking."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from crs_core.data.records import Message
from crs_core.understanding.aversions import Aversion
from crs_core.understanding.linker import Mention
from crs_core.understanding.turns import Turn, merge_turns, spliced


def heard_turns(
    messages: Sequence[Message],
    mentions: Sequence[list[Mention]],
    averse: Sequence[list[Aversion]],
    items: Collection[str],
    values: Collection[str],
) -> list[Turn]:
    """Without these `items` and `values`. They leave the text too, as do the aversions."""
    reworded, kept = [], []
    for message, found, turned_down in zip(messages, mentions, averse, strict=True):
        gone = {m for m in found if m.key in (items if m.kind == "item" else values)}
        cuts = [(each.start, each.end, "something else") for each in turned_down]
        cuts += [(m.start, m.end, "it") for m in gone if m.start is not None and m.end is not None]
        reworded.append(replace(message, content=spliced(message.content, cuts)))
        kept.append([replace(m, start=None, end=None) for m in found if m not in gone])
    return merge_turns(reworded, kept)
