"""Ties what the readers return to the catalogue, and reports whatever can't be tied."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crs_core.data.reading import Request
from crs_core.data.records import Conversation, Message, Suggestion
from crs_core.data.report import LISTED, Section, commonest, quote
from crs_core.data.unlinked import unlinked_titles
from crs_core.understanding.linker import Linker


def link_chats(
    chats: Sequence[Conversation], linker: Linker, section: Section
) -> list[Conversation]:
    reason = "that the catalogue lacks" if linker.catalog else "that need a --catalog"

    def link(message: Message, chat_id: str) -> Message:
        if message.items is None:
            items = _named(message.content, linker)
        else:
            known = {item: linker.catalog.id_of(item) for item in message.items}
            for item in (item for item in known if not known[item]):
                example = f"{quote(item)} in conversation {quote(chat_id)}"
                section.note(f"Skipped, item ids {reason}", example)
            items = tuple(dict.fromkeys(filter(None, known.values())))
        return Message(message.role, message.content, items, message.knowledge, message.gold)

    linked = [replace(c, messages=tuple(link(m, c.id) for m in c.messages)) for c in chats]
    messages = [message for chat in linked for message in chat.messages]
    mentions = [item for message in messages for item in message.items or ()]
    naming = sum(any(message.items for message in chat.messages) for chat in linked)
    lines = [f"Conversations: {len(linked):,}, with {len(messages):,} messages"]
    if linker.catalog:
        lines.append(
            f"Linked: {len(mentions):,} mentions of {len(set(mentions)):,} items, "
            f"in {naming:,} conversations ({naming / max(1, len(linked)):.1%})"
        )
        if unlinked := unlinked_titles(linked, linker, LISTED):
            lines.append(f"Unlinked, like titles, by conversations: {commonest(unlinked)}")
    grounded = [m for m in messages if m.role == "assistant" and m.knowledge]
    if pools := [len(message.knowledge) for message in grounded]:
        lines.append(
            f"Knowledge: {len(pools):,} pools of {sum(pools) / len(pools):,.0f} pieces on average "
            f"and {max(pools):,} at most, {sum(bool(m.gold) for m in grounded):,} with gold"
        )
    section.lines[:0] = lines
    return linked


def link_requests(
    requests: Sequence[Request], linker: Linker, section: Section
) -> list[Suggestion]:
    suggestions: dict[Suggestion, None] = {}
    unknown = Counter[str]()
    for row in requests:
        for item in _suggested(row, linker, section, unknown):
            suggestion = Suggestion(row.text, item, row.score, row.rationale, row.split)
            if suggestion in suggestions:
                section.note("Skipped, repeated suggestions", row.place)
            suggestions[suggestion] = None
    texts = {suggestion.request for suggestion in suggestions}
    section.lines[:0] = [
        f"Rows: {len(requests):,}",
        f"Linked: {len(suggestions):,} suggestions for {len(texts):,} requests",
    ]
    if unknown:
        section.lines.insert(2, f"Unlinked items, by rows: {commonest(unknown)}")
    return list(suggestions)


def _suggested(
    row: Request, linker: Linker, section: Section, unknown: Counter[str]
) -> tuple[str, ...]:
    if not row.text:
        section.note("Skipped, rows with no request", row.place)
    elif row.split not in ("train", "valid"):
        section.note(
            "Skipped, test or unseen rows, since requests only train and validate", row.place
        )
    elif row.item:
        if item := linker.catalog.id_of(row.item) or linker.resolve(row.item):
            return (item,)
        unknown[row.item] += 1
        section.note("Skipped, items that the catalogue lacks", f"{row.place}: {quote(row.item)}")
    elif items := _named(row.rationale, linker):
        return items
    else:
        example = f"{row.place}: {quote(row.rationale)}"
        section.note("Skipped, rows that name no catalogue item", example)
    return ()


def _named(text: str, linker: Linker) -> tuple[str, ...]:
    return tuple(dict.fromkeys(m.key for m in linker.link(text) if m.kind == "item"))
