"""Whether a recommendation stays with what the catalogue and the conversation say."""

from collections.abc import Sequence

from crs_core.click.generator.prompts import Draft
from crs_core.data.facts import item_text, long_words, sentences
from crs_core.data.records import Item
from crs_core.understanding.linker import Linker
from crs_core.understanding.turns import Turn

MOST_UNSUPPORTED_WORDS = 2


def supported(draft: Draft, item: Item, turns: Sequence[Turn], linker: Linker) -> bool:
    """It names no stranger, and the sentences after the item's name are made of known words.

    This catches an invented cast or plot. It can't catch known words put together wrongly.
    """
    facts = item_text(item)
    known = {item.id, *item.values, *(key for turn in turns for key in turn.items)}
    known |= {mention.key for mention in linker.link(facts)}
    if any(m.key not in known for m in linker.link(f"{draft.before} it {draft.after}")):
        return False
    words = long_words(" ".join([facts, *item.attributes, *(turn.text for turn in turns)]))
    later = sentences(f"it{draft.after}")[1:]
    return all(len(long_words(sentence) - words) <= MOST_UNSUPPORTED_WORDS for sentence in later)
