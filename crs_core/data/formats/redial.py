"""ReDial (Li et al. 2018) in its official layout, zipped or unpacked."""

import html
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from crs_core.data.delimited import find_layout, read_cells
from crs_core.data.download import download
from crs_core.data.files import check_size, decode, json_lines, read_bytes
from crs_core.data.formats.own_catalog import split_year
from crs_core.data.reading import Reading
from crs_core.data.records import Catalog, Conversation, Item, Message, Role
from crs_core.errors import UserError

URL = "https://github.com/ReDialData/website/raw/data/redial_dataset.zip"
DIALOGUES = {"train_data.jsonl": 10_006, "test_data.jsonl": 1_342}

_TRAIN, _TEST = DIALOGUES
_MOVIES = "movies_with_mentions.csv"
_VALIDATION = 1_000
_MENTION = re.compile(r"@(\d+)")


def fetch() -> Path:
    return download(URL, "redial_dataset.zip", _check_official)


def read_catalog(path: Path, reading: Reading) -> Catalog:
    name, text = f"{path}/{_MOVIES}", _member(path, _MOVIES)
    layout = find_layout(text, lambda header: header[:2] == ["movieId", "movieName"])
    if layout.header[:2] != ["movieId", "movieName"]:
        raise UserError(f"{name} must start with movieId,movieName. Download ReDial again.")
    items: dict[str, Item] = {}
    for number, cells in read_cells(name, text, layout, reading.section):
        if movie := _movie(cells[0].strip(), "".join(cells[1:2])):
            items[movie.id] = movie
        else:
            reading.section.note("Skipped, movies with no name", f"row {number}")
    return Catalog(tuple(items.values()))


def read_chats(path: Path, reading: Reading) -> list[Conversation]:
    catalog = reading.catalog or read_catalog(path, Reading())
    train, test = (_dialogues(path, member, catalog, reading) for member in (_TRAIN, _TEST))
    # The official file has no validation split. A cut-down copy gives up a tenth.
    cut = len(train) - min(_VALIDATION, len(train) // 10)
    return [
        *train[:cut],
        *(replace(chat, split="valid") for chat in train[cut:]),
        *(replace(chat, split="test") for chat in test),
    ]


def _dialogues(path: Path, member: str, catalog: Catalog, reading: Reading) -> list[Conversation]:
    chats = []
    for number, record in json_lines(f"{path}/{member}", _member(path, member)):
        place = f"{member}, line {number}"
        try:
            chat = _dialogue(record, place, catalog, reading)
        except (AttributeError, KeyError, TypeError, UnicodeError) as error:
            raise UserError(
                f"{path}/{place}: this isn't a ReDial dialogue. For a file of your own, "
                'leave out "redial:".'
            ) from error
        if chat.messages:
            chats.append(chat)
        else:
            reading.section.note("Skipped, conversations with no messages", place)
    return chats


def _dialogue(
    record: dict[str, Any], place: str, catalog: Catalog, reading: Reading
) -> Conversation:
    names = record.get("movieMentions") or {}  # It is [] where there are none.

    def name(mention: re.Match[str]) -> str:
        movie_id = mention[1]
        movie = catalog[movie_id] if movie_id in catalog else _movie(movie_id, names.get(movie_id))
        if not movie:
            return mention[0]
        # People typed straight up to the tags, which would fuse a title with its neighbour.
        before = mention.string[mention.start() - 1 : mention.start()]
        after = mention.string[mention.end() : mention.end() + 1]
        return " " * before.isalnum() + movie.name + " " * after.isalnum()

    messages = []
    for message in record["messages"]:
        text = html.unescape(message["text"])
        content = " ".join(_MENTION.sub(name, text).split())
        content.encode()  # Half of a surrogate pair fails here, where its line is known.
        role: Role = (
            "user" if message["senderWorkerId"] == record["initiatorWorkerId"] else "assistant"
        )
        if content:
            messages.append(Message(role, content, tuple(dict.fromkeys(_MENTION.findall(text)))))
        else:
            reading.section.note("Skipped, empty messages", place)
    return Conversation(str(record["conversationId"]), tuple(messages))


def _movie(movie_id: str, name: str | None) -> Item | None:
    title, year = split_year(" ".join((name or "").split()))
    return Item(movie_id, title, year) if title else None


def _member(path: Path, member: str) -> str:
    """Reading a member of a zip checks its CRC."""
    try:
        if path.is_dir():
            data = read_bytes(path / member)
        else:
            with zipfile.ZipFile(path) as archive:
                check_size(f"{path}/{member}", archive.getinfo(member).file_size)
                data = archive.read(member)
    except (KeyError, FileNotFoundError) as error:
        raise UserError(f"{path} lacks {member}. Name ReDial's zip, or its folder.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise UserError(
            f"{path} isn't a whole zip file. Name ReDial's zip or its folder, or write "
            '"redial:" alone to download it.'
        ) from error
    return decode(f"{path}/{member}", data)


def _check_official(path: Path) -> None:
    """No checksum is pinned, so the content is checked instead."""
    _member(path, _MOVIES)
    for member, expected in DIALOGUES.items():
        found = sum(1 for line in _member(path, member).split("\n") if line.strip())
        if found != expected:
            raise UserError(f"{member} has {found:,} dialogues instead of {expected:,}.")
