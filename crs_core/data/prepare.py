"""Reads, splits and links a user's files, and publishes them as a dataset."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from crs_core.data.dataset import DATASET, write_dataset
from crs_core.data.formats import Source, existing, own
from crs_core.data.linking import link_chats, link_requests
from crs_core.data.markdown import plain_text
from crs_core.data.reading import Reading, Request
from crs_core.data.records import SPLITS, Catalog, Conversation, Message, Triple
from crs_core.data.report import Report, Section, quote
from crs_core.data.sources import Sources
from crs_core.data.splits import HeldOut, chat_split, request_split
from crs_core.errors import UserError
from crs_core.places import Location
from crs_core.understanding.linker import Linker
from crs_core.understanding.usage import learn_usage

__all__ = ["Report", "Sources", "prepare"]

_Chats = list[tuple[list[Conversation], Section]]
_Requests = list[tuple[list[Request], Section]]


def prepare(sources: Sources, out: Location, overwrite: bool = False) -> Report:
    """Every file is read and checked before linking starts or anything is written."""
    sources.check()
    DATASET.check_free(out, overwrite)
    report = Report()
    options = Reading(columns=sources.columns, encoding=sources.encoding)
    catalog = _catalog(sources, options, report)

    def reading(heading: str) -> Reading:
        return replace(options, section=report.section(heading), catalog=catalog)

    chats = [_chats(text, reading(f"Chats: {text}")) for text in sources.chats]
    explained = [_chats(text, reading(f"Explanations: {text}")) for text in sources.explanations]
    requests = [_requests(text, reading(f"Requests: {text}")) for text in sources.requests]
    triples = _graph(sources.graph, reading(f"Graph: {sources.graph}")) if sources.graph else []
    for name, header in sources.columns.items():
        if name not in options.mapped:
            raise UserError(
                f"--column {name}={header}: no file that takes a {quote(name)} has a column "
                f"{quote(header)}. Check its spelling."
            )

    chats = _with_distinct_ids(chats)
    explained = _with_distinct_ids(_without_leaks(explained, chats))
    usage = learn_usage(catalog, _training_text([*chats, *explained], requests))
    linker = Linker(catalog, usage)
    linked_chats = [c for part, section in chats for c in link_chats(part, linker, section)]
    explanations = [c for part, section in explained for c in link_chats(part, linker, section)]
    suggestions = [s for part, section in requests for s in link_requests(part, linker, section)]
    with DATASET.publish(out, overwrite) as folder:
        report.counts = write_dataset(
            folder, catalog, usage, linked_chats, explanations, suggestions, triples
        )
    report.section(f"Dataset: {out}").lines += _summary(report.counts)
    return report


def _catalog(sources: Sources, options: Reading, report: Report) -> Catalog:
    if sources.catalog:
        reading = replace(options, section=report.section(f"Catalogue: {sources.catalog}"))
        catalog = own.read_catalog(existing(sources.catalog), sources.attributes, reading)
    else:
        for source in map(Source.parse, sources.chats):
            if source.format.catalog:
                reading = replace(options, section=report.section(f"Catalogue: {source.text}"))
                catalog = source.format.catalog(source.path, reading)
                break
        else:
            report.section("Catalogue: none").lines.append("No item can be linked or recommended.")
            return Catalog(())
    items = catalog.items
    having = {
        "year": sum(item.year is not None for item in items),
        "description": sum(bool(item.description) for item in items),
        **{name: sum(bool(i.attributes[name]) for i in items) for name in catalog.attributes},
    }
    shares = ", ".join(f"{name} {count:,}" for name, count in having.items())
    reading.section.lines.insert(0, f"Items: {len(items):,}, of which with {shares}")
    return catalog


def _chats(text: str, reading: Reading) -> tuple[list[Conversation], Section]:
    source = Source.parse(text)
    chats = source.chats(reading)
    if not chats:
        raise UserError(f"{text} has only empty messages. Check that it has the right columns.")
    if not source.has_splits:
        chats = [replace(chat, split=chat_split(chat)) for chat in chats]
    if not source.format.own_splits:
        # The order of rows must not reach the fingerprint. Length first puts 9 before 10.
        chats.sort(key=lambda chat: (len(chat.id), chat.id))
    return chats, reading.section


def _requests(text: str, reading: Reading) -> tuple[list[Request], Section]:
    source = Source.parse(text)
    requests = [
        replace(row, text=plain_text(row.text), rationale=plain_text(row.rationale))
        for row in source.requests(reading)
    ]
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
    for chats, _ in parts:
        for position, chat in enumerate(chats):
            name, uses = chat.id, 1
            while name in taken:
                uses += 1
                name = f"{chat.id}#{uses}"
            taken.add(name)
            chats[position] = replace(chat, id=name)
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
    lines = ["Chats: " + ", ".join(f"{count:,} {split}" for split, count in chats.items())]
    if counts["knowledge"]:
        lines.append(f"Training turns with knowledge: {counts['knowledge']:,}")
    if counts["catalog"] or counts["explanations"]:
        lines.append(f"Explanations: {counts['explanations']:,}")
    if counts["catalog"]:
        lines = [
            f"Items: {counts['catalog']:,}",
            *lines,
            f"Suggestions: {counts['requests.train']:,} train ({counts['rationales']:,} with a "
            f"rationale), {counts['requests.valid']:,} valid",
            f"Triples: {counts['graph']:,}",
        ]
    if not counts["catalog"] and not chats["train"]:
        lines.append("With no training chats, this dataset is for evaluation only.")
    elif any(chats.values()) and not all(chats.values()):
        lines.append("A split has no chats. Add more, or pass a folder of train, valid and test.")
    return lines
