"""Reads, splits and links a user's files, and publishes them as a dataset."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

from crs_core.data import limits
from crs_core.data.catalog_file import describe
from crs_core.data.dataset import DATASET, write_dataset
from crs_core.data.formats import Source, existing, own, own_catalog
from crs_core.data.linking import link_chats, link_requests
from crs_core.data.markdown import plain_text
from crs_core.data.masking import Masker
from crs_core.data.reading import Reading, Request
from crs_core.data.records import SPLITS, Catalog, Conversation, Message, Triple
from crs_core.data.report import Report, Section, quote
from crs_core.data.sources import Sources
from crs_core.data.splits import Copies, HeldOut, chat_split, request_split
from crs_core.errors import UserError
from crs_core.garbage import collector_paused
from crs_core.places import Location
from crs_core.storage import shown_as
from crs_core.understanding.counting import learn_usage
from crs_core.understanding.lexicon import Lexicon
from crs_core.understanding.linker import Linker

__all__ = ["Report", "Sources", "prepare"]

_Chats = list[tuple[list[Conversation], Section]]
_Requests = list[tuple[list[Request], Section]]


@collector_paused()
def prepare(sources: Sources, out: Location, overwrite: bool = False) -> Report:
    """Every file is read and checked before linking starts or anything is written."""
    sources.check()
    DATASET.check_free(out, overwrite)
    report = Report()
    options = Reading(columns=sources.columns, encoding=sources.encoding)
    catalog = _catalog(sources, options, report)
    columns = {name: header for name, header in sources.columns.items() if name in options.mapped}
    masker = Masker(catalog)

    def reading(heading: str) -> Reading:
        return replace(options, section=report.section(heading), catalog=catalog)

    chats: _Chats = []
    explained: _Chats = []
    for parts, kind, texts in (
        (chats, "Chats", sources.chats),
        (explained, "Explanations", sources.explanations),
    ):
        for text in texts:
            parts.append(_chats(text, reading(f"{kind}: {text}"), masker))
            count = sum(len(chat.messages) for part, _ in (*chats, *explained) for chat in part)
            limits.MESSAGES.check(f"With {text}", count)
    requests = [_requests(t, reading(f"Requests: {t}"), masker) for t in sources.requests]
    triples = _graph(sources.graph, reading(f"Graph: {sources.graph}")) if sources.graph else []
    sources.check_mapped(options.mapped)

    chats = _without_copies(_with_distinct_ids(chats), sources.chats)
    explained = _with_distinct_ids(_without_leaks(explained, chats))
    lexicon = Lexicon(catalog)
    usage = learn_usage(catalog, _training_text([*chats, *explained], requests), lexicon)
    linker = Linker(catalog, usage, lexicon)
    linked_chats = [c for part, section in chats for c in link_chats(part, linker, section)]
    explanations = [c for part, section in explained for c in link_chats(part, linker, section)]
    suggestions = [s for part, section in requests for s in link_requests(part, linker, section)]
    with DATASET.publish(out, overwrite) as folder:
        report.counts = write_dataset(
            folder, catalog, usage, linked_chats, explanations, suggestions, triples, columns
        )
    report.section(f"Dataset: {shown_as(out)}").lines += _summary(report.counts)
    return report


def _catalog(sources: Sources, options: Reading, report: Report) -> Catalog:
    if sources.catalog:
        reading = replace(options, section=report.section(f"Catalogue: {sources.catalog}"))
        catalog = own_catalog.read_catalog(existing(sources.catalog), sources.attributes, reading)
    else:
        for source in map(Source.parse, sources.chats):
            if source.format.catalog:
                reading = replace(options, section=report.section(f"Catalogue: {source.text}"))
                catalog = source.format.catalog(source.path, reading)
                break
        else:
            report.section("Catalogue: none").lines.append("No item can be linked or recommended.")
            return Catalog(())
    describe(catalog, reading.section)
    return catalog


def _chats(text: str, reading: Reading, masker: Masker) -> tuple[list[Conversation], Section]:
    source = Source.parse(text)
    chats = source.chats(reading)
    if not chats:
        raise UserError(f"{text} has only empty messages. Check that it has the right columns.")
    if not source.format.own_splits:
        # The order of rows must not reach the fingerprint. Length first puts 9 before 10.
        chats.sort(key=lambda chat: (len(chat.id), chat.id))
    chats = [masker.chat(chat, reading.section) for chat in chats]
    if not source.has_splits:
        chats = [replace(chat, split=chat_split(chat)) for chat in chats]
    return chats, reading.section


def _requests(text: str, reading: Reading, masker: Masker) -> tuple[list[Request], Section]:
    source = Source.parse(text)
    requests = [
        replace(row, text=plain_text(row.text), rationale=plain_text(row.rationale))
        for row in source.requests(reading)
    ]
    requests = [masker.request(row, reading.section) for row in requests]
    if not source.has_splits:
        requests = [replace(row, split=request_split(row.text)) for row in requests]
    return requests, reading.section


def _graph(file: str, reading: Reading) -> list[Triple]:
    triples = own.read_graph(existing(file), reading)
    nodes = {node for triple in triples for node in (triple.head, triple.tail)}
    items = sum(item.id in nodes for item in reading.catalog.items) if reading.catalog else 0
    relations = len({triple.relation for triple in triples})
    reading.section.lines[:0] = [
        f"Triples: {len(triples):,}, with {relations:,} relations and {len(nodes):,} nodes",
        f"Linked: {items:,} items" + ("" if items else ". An item must appear under its id."),
    ]
    return triples


def _with_distinct_ids(parts: _Chats) -> _Chats:
    """Files number their conversations alike, so a later use of an id gets a suffix."""
    taken: set[str] = set()
    uses = Counter[str]()
    for chats, _ in parts:
        for position, chat in enumerate(chats):
            name = chat.id
            while name in taken:
                uses[chat.id] += 1
                name = f"{chat.id}#{uses[chat.id] + 1}"
            taken.add(name)
            chats[position] = replace(chat, id=name)
    return parts


def _without_copies(parts: _Chats, texts: Sequence[str]) -> _Chats:
    given = [Source.parse(text).has_splits for text in texts]
    copies = Copies(chat for part, _ in compress(parts, given) for chat in part)
    for chats, section in parts:
        firsts = list(map(copies.elsewhere, chats))
        for chat, first in zip(chats, firsts, strict=True):
            if first:
                example = f"{quote(chat.id)} in {chat.split}, of {quote(first.id)} in {first.split}"
                section.note("Skipped, copies of a conversation in another split", example)
        chats[:] = [chat for chat, first in zip(chats, firsts, strict=True) if not first]
    return parts


def _without_leaks(explained: _Chats, chats: _Chats) -> _Chats:
    if not explained:
        return []
    held_out = HeldOut([chat for part, _ in chats for chat in part])
    parts: _Chats = []
    for part, section in explained:
        kept = []
        for chat in part:
            if original := held_out.original(chat):
                example = f"{quote(chat.id)}, from {quote(original)}"
                section.note("Skipped, copies of validation or test chats", example)
            else:
                kept.append(replace(chat, split="train"))
        parts.append((kept, section))
    return parts


def _training_text(chats: _Chats, requests: _Requests) -> Iterator[Message]:
    for part, _ in chats:
        for chat in part:
            if chat.split == "train":
                yield from chat.messages
    rows: Sequence[Request] = [row for part, _ in requests for row in part if row.split == "train"]
    for text in dict.fromkeys(text for row in rows for text in (row.text, row.rationale)):
        yield Message("user", text)


def _summary(counts: dict[str, int]) -> list[str]:
    chats = {split: counts[f"chats.{split}"] for split in SPLITS if f"chats.{split}" in counts}
    suggestions = counts["requests.train"] + counts["requests.valid"]
    parts = {
        f"Items: {counts['catalog']:,}": counts["catalog"],
        "Chats: " + ", ".join(f"{n:,} {split}" for split, n in chats.items()): sum(chats.values()),
        f"Training turns with knowledge: {counts['knowledge']:,}": counts["knowledge"],
        f"Explanations: {counts['explanations']:,}": counts["explanations"],
        f"Suggestions: {counts['requests.train']:,} train ({counts['rationales']:,} with a "
        f"rationale), {counts['requests.valid']:,} valid": suggestions,
        f"Triples: {counts['graph']:,}": counts["graph"],
    }
    lines = [line for line, count in parts.items() if count]
    if not counts["catalog"] and not chats["train"]:
        lines.append("With no training chats, this dataset is for evaluation only.")
    elif any(chats.values()) and not all(chats.values()):
        lines.append("A split has no chats. Add more, or pass a folder of train, valid and test.")
    if counts["catalog"] and not counts["recommendations"]:
        lines.append(
            "No training chat recommends an item, so training will practise on the catalogue."
        )
    return lines
