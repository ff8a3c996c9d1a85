"""Public sets that are released as one JSON list of dialogues for each split."""

import gzip
import io
import tarfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import IO, Any

from crs_core.data.json_list import json_list
from crs_core.data.reading import Reading
from crs_core.data.records import Conversation, Message, Split
from crs_core.data.report import Section, quote
from crs_core.data.rows import Row
from crs_core.data.splits import chat_split
from crs_core.errors import UserError

_ARCHIVES = (".tgz", ".tar.gz", ".tar")


@dataclass(frozen=True)
class Release:
    """`files` may lie in a `folder`. `messages` reads a dialogue, given as a row's cells."""

    title: str
    prefix: str
    folder: str
    files: Mapping[str, Split]
    messages: Callable[[Row, Section], Iterator[Message]]

    def read_chats(self, path: Path, reading: Reading) -> list[Conversation]:
        """From a folder, a tar archive or one file. Files are streamed, whatever their size."""
        parts: dict[str, list[Conversation]] = {}
        try:
            for name, stream in self._streams(path, reading.section):
                if _key(name) in parts:
                    raise UserError(f"{path} has {_key(name)} twice. Remove one.")
                parts[_key(name)] = list(self._chats(name, stream, reading.section))
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise UserError(f"{path} is damaged or cut off. Copy it again.") from error
        if not parts:
            raise UserError(f"{path} has none of {', '.join(self.files)}. {self._fix}")
        # An archive and its unpacked folder must give the same dataset.
        return [chat for key in sorted(parts) for chat in parts[key]]

    @property
    def _fix(self) -> str:
        return f'If these are chats in crs\'s own format, leave out "{self.prefix}:".'

    def _streams(self, path: Path, section: Section) -> Iterator[tuple[str, Any]]:
        def wanted(name: str) -> bool:
            if _key(name) not in self.files:
                section.note("Skipped, files that aren't a split", quote(PurePath(name).name))
            return _key(name) in self.files

        if path.is_dir():
            folder = path / self.folder if (path / self.folder).is_dir() else path
            files = [
                file for file in sorted(folder.iterdir()) if file.is_file() and wanted(file.name)
            ]
        elif path.name.lower().endswith(_ARCHIVES):
            yield from _members(path, wanted)
            return
        else:
            files = [path]
        for file in files:
            with file.open("rb") as stream:
                yield str(file), stream

    def _chats(self, name: str, stream: IO[bytes], section: Section) -> Iterator[Conversation]:
        data: Any = gzip.open(stream) if name.lower().endswith(".gz") else stream  # noqa: SIM115
        key, number = _key(name), 0
        try:
            with io.TextIOWrapper(data, "utf-8-sig") as text:
                for number, record in enumerate(json_list(name, text, self._fix), 1):
                    row = Row(name, f"entry {number}", record)
                    if messages := self._messages(row, section):
                        chat = Conversation(f"{PurePath(key).stem}-{number}", messages)
                        yield replace(chat, split=self.files.get(key) or chat_split(chat))
                    else:
                        section.note("Skipped, conversations with no messages", row.where)
        except UnicodeError as error:
            raise UserError(f"{name} isn't UTF-8 text. Unpack it, or save it as UTF-8.") from error
        if not number:
            raise UserError(f"{name} has no dialogues. Copy it again, or leave it out.")

    def _messages(self, row: Row, section: Section) -> tuple[Message, ...]:
        try:
            messages = list(self.messages(row, section))
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            lacking = f" (no {error})" if isinstance(error, KeyError) else ""
            raise row.error(f"this isn't a {self.title} dialogue{lacking}. {self._fix}") from error
        for _ in (message for message in messages if not message.content):
            section.note("Skipped, empty messages", row.where)
        return tuple(message for message in messages if message.content)


def listed(value: Any) -> list[Any]:
    """Text would pass for a list of its characters, and an object for a list of its keys."""
    if not isinstance(value, list):
        raise TypeError("not a list")
    return value


def _key(name: str) -> str:
    return PurePath(name).name.lower().removesuffix(".gz")


def _members(path: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
    """Members are read in place, and nothing is unpacked to disk."""
    with tarfile.open(path) as archive:
        for member in archive:
            if member.isfile() and wanted(member.name):
                yield f"{path}/{member.name}", archive.extractfile(member)
        # Gzip checks its CRC only at the very end.
        while archive.fileobj.read(1 << 20):
            pass
