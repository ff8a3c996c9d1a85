"""The readers behind "[FORMAT:]F". A new format is a file here and a line in `FORMATS`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from crs_core.data.formats import holl_e, own, own_chats, reddit, redial, wizard
from crs_core.data.reading import Reading, Request
from crs_core.data.records import Catalog, Conversation, Split
from crs_core.data.report import quote
from crs_core.data.tables import SUFFIXES, file_type
from crs_core.errors import UserError, nearest
from crs_core.storage import shown_as

_Record = TypeVar("_Record", Conversation, Request)

_SPLITS: dict[str, Split] = {
    "train": "train",
    "valid": "valid",
    "validation": "valid",
    "val": "valid",
    "dev": "valid",
    "test": "test",
    "valid-unseen": "valid-unseen",
    "test-unseen": "test-unseen",
}


@dataclass(frozen=True)
class Format:
    """What a format can supply. One with `own_splits` sets each record's split itself."""

    chats: Callable[[Path, Reading], list[Conversation]] | None = None
    requests: Callable[[Path, Reading], list[Request]] | None = None
    catalog: Callable[[Path, Reading], Catalog] | None = None
    fetch: Callable[[], Path] | None = None
    own_splits: bool = False


OWN = Format(chats=own_chats.read_chats, requests=own.read_requests)
FORMATS = {
    "redial": Format(redial.read_chats, None, redial.read_catalog, redial.fetch, own_splits=True),
    "wizard": Format(wizard.RELEASE.read_chats, fetch=wizard.fetch, own_splits=True),
    "holl-e": Format(holl_e.RELEASE.read_chats, own_splits=True),
    "reddit": Format(requests=reddit.read_requests),
}


@dataclass(frozen=True)
class Source:
    """One "[FORMAT:]F". With no file, the format's official one is downloaded when it is read."""

    text: str
    format: Format
    file: Path | None

    @classmethod
    def parse(cls, text: str) -> "Source":
        # A drive letter is not a format, and nor is the start of a file name with a colon in it.
        named = re.fullmatch(r"([A-Za-z][\w-]+):(?!//)(.*)", text)
        if not named or Path(text).exists():
            return cls(text, OWN, existing(text))
        name, file = named[1].lower(), named[2]
        if name not in FORMATS:
            raise UserError(f"{text}: there is no format {quote(name)}. {nearest(name, FORMATS)}")
        if not file and not FORMATS[name].fetch:
            raise UserError(f"{text} needs a file after the colon.")
        return cls(text, FORMATS[name], existing(file) if file else None)

    @property
    def path(self) -> Path:
        if self.file:
            return self.file
        assert self.format.fetch
        return self.format.fetch()

    @property
    def has_splits(self) -> bool:
        return self.format.own_splits or self.path.is_dir()

    def chats(self, reading: Reading) -> list[Conversation]:
        if not self.format.chats:
            raise UserError(f"{self.text} holds requests, not chats. Pass it as --requests.")
        return self._read(self.format.chats, reading)

    def requests(self, reading: Reading) -> list[Request]:
        if not self.format.requests:
            raise UserError(f"{self.text} holds chats, not requests. Pass it as --chats.")
        return self._read(self.format.requests, reading)

    def _read(
        self, read: Callable[[Path, Reading], list[_Record]], reading: Reading
    ) -> list[_Record]:
        if self.format.own_splits or not self.path.is_dir():
            return read(self.path, reading)
        return [
            replace(record, split=split)
            for file, split in _split_files(self.path, reading)
            for record in read(file, reading)
        ]


def read_conversations(source: str) -> list[Conversation]:
    """The chats in one "[FORMAT:]F", unlinked and in the file's order."""
    return Source.parse(source).chats(Reading())


def existing(file: str) -> Path:
    path = Path(file).expanduser()
    if "://" in file:
        raise UserError(f"{shown_as(file)} isn't on this machine. Download it, and pass its path.")
    if not file or not path.exists():
        raise UserError(f"{file or 'A file with no name'} does not exist. Check the path.")
    return path


def _split_files(folder: Path, reading: Reading) -> list[tuple[Path, Split]]:
    files: dict[Split, Path] = {}
    for file in sorted(folder.iterdir()):
        split = _SPLITS.get(file.name.lower().partition(".")[0].replace("_", "-"))
        if not split or file_type(file) not in SUFFIXES:
            reading.section.note("Skipped, files not named after a split", quote(file.name))
        elif split in files:
            raise UserError(f"{folder} has both {files[split].name} and {file.name}. Remove one.")
        else:
            files[split] = file
    if not files:
        raise UserError(f"{folder} has no train.*, valid.* or test.* file. Name a file instead.")
    return [(files[split], split) for split in dict.fromkeys(_SPLITS.values()) if split in files]
