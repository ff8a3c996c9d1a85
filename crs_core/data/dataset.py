"""The folder that `crs prepare` writes and that training and evaluation read."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile
from pathlib import Path

from crs_core.data import parquet
from crs_core.data.chat_parquet import read_chats, write_chats
from crs_core.data.parquet import read_catalog
from crs_core.data.records import SPLITS, Catalog, Conversation, Split, Suggestion, Triple
from crs_core.errors import UserError
from crs_core.places import Location
from crs_core.storage import FolderFormat, digest, shown_as
from crs_core.understanding.linker import Linker, Usage

__all__ = ["DATASET", "Dataset", "read_catalog", "write_dataset"]

DATASET = FolderFormat("dataset", 2, "crs prepare")

FILES = {
    "catalog": "catalog.parquet",
    "usage": "usage.json",
    "chats": "chats.parquet",
    "explanations": "explanations.parquet",
    "requests": "requests.parquet",
    "graph": "graph.parquet",
}


@dataclass(frozen=True)
class Dataset:
    """Opening reads the manifest alone. Every stored message has its `items` resolved.

    `columns` has the `--column` mappings that the catalogue was read with.
    """

    folder: Path
    fingerprints: dict[str, str]
    counts: dict[str, int]
    columns: dict[str, str] = field(default_factory=dict)

    @classmethod
    def open(cls, location: Location, examples: bool = True) -> "Dataset":
        """Without `examples`, the chats and the requests are not fetched."""
        without = [] if examples else [FILES[t] for t in ("chats", "explanations", "requests")]
        folder, manifest = DATASET.open(location, without)
        for name in FILES.values():
            if name not in without and not (folder / name).is_file():
                shown = shown_as(location)
                raise UserError(f"{shown} lacks {name}. Make it again with `crs prepare`.")
        return cls(
            folder, manifest["fingerprints"], manifest["counts"], manifest.get("columns", {})
        )

    @cached_property
    def catalog(self) -> Catalog:
        return read_catalog(self.folder / FILES["catalog"])

    @cached_property
    def usage(self) -> Usage:
        return Usage.load(self.folder / FILES["usage"])

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.catalog, self.usage)

    @property
    def chat_count(self) -> int:
        return sum(self.counts.get(f"chats.{split}", 0) for split in SPLITS)

    def chats(self, split: Split) -> list[Conversation]:
        return read_chats(self.folder / FILES["chats"], split)

    def explanations(self) -> list[Conversation]:
        return read_chats(self.folder / FILES["explanations"], "train")

    def suggestions(self, split: Split) -> list[Suggestion]:
        return parquet.read_suggestions(self.folder / FILES["requests"], split)

    def triples(self) -> list[Triple]:
        return parquet.read_triples(self.folder / FILES["graph"])


def write_dataset(
    folder: Path,
    catalog: Catalog,
    usage: Usage,
    chats: Sequence[Conversation] = (),
    explanations: Sequence[Conversation] = (),
    suggestions: Sequence[Suggestion] = (),
    triples: Sequence[Triple] = (),
    columns: Mapping[str, str] | None = None,
) -> dict[str, int]:
    """Fills an empty folder, and returns the counts that went into its manifest."""
    parquet.write_catalog(folder / FILES["catalog"], catalog)
    usage.save(folder / FILES["usage"])
    write_chats(folder / FILES["chats"], chats)
    write_chats(folder / FILES["explanations"], explanations)
    parquet.write_suggestions(folder / FILES["requests"], suggestions)
    parquet.write_triples(folder / FILES["graph"], triples)
    chat_splits = Counter(chat.split for chat in chats)
    request_splits = Counter(suggestion.split for suggestion in suggestions)
    training = [chat for chat in chats if chat.split == "train"]
    counts = {
        "catalog": len(catalog),
        "chats.train": chat_splits["train"],
        "chats.valid": chat_splits["valid"],
        "chats.test": chat_splits["test"],
        **{f"chats.{split}": chat_splits[split] for split in SPLITS if split in chat_splits},
        "recommendations": sum(map(_recommends, training)),
        **_turn_counts(training),
        "explanations": len(explanations),
        "requests.train": request_splits["train"],
        "requests.valid": request_splits["valid"],
        "rationales": sum(bool(s.rationale) for s in suggestions if s.split == "train"),
        "graph": len(triples),
    }
    fingerprints = {part: digest(folder / name) for part, name in FILES.items()}
    content = {"counts": counts, "fingerprints": fingerprints, "columns": dict(columns or {})}
    DATASET.write_manifest(folder, content)
    return counts


def _turn_counts(chats: Sequence[Conversation]) -> dict[str, int]:
    """The assistant's messages that follow another, and those that have a pool."""
    return {
        "replies": sum(m.role == "assistant" for chat in chats for m in chat.messages[1:]),
        "knowledge": sum(
            m.role == "assistant" and bool(m.knowledge) for chat in chats for m in chat.messages
        ),
    }


def _recommends(chat: Conversation) -> bool:
    """Whether the assistant names an item after the user has spoken."""
    answered = dropwhile(lambda message: message.role == "assistant", chat.messages)
    return any(message.role == "assistant" and message.items for message in answered)
