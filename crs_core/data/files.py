"""A user's file as bytes, text or JSON lines, within the size limits."""

import codecs
import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from crs_core.data import limits
from crs_core.errors import UserError


def check_size(name: object, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise UserError(
            f"{name} holds more than {limits.FILE_BYTES >> 20:,} MiB, the limit for one file. "
            "Split it, or leave out what isn't needed."
        )


def read_bytes(path: Path) -> bytes:
    if path.is_dir():
        raise UserError(f"{path} is a folder. Name a file.")
    check_size(path, path.stat().st_size)
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    try:
        with gzip.open(path) as stream:
            # Seeking measures the content without holding it.
            check_size(path, stream.seek(limits.FILE_BYTES + 1))
            stream.seek(0)
            return stream.read()
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} isn't a whole gzip file ({error}). Copy it again.") from error


def decode(name: object, data: bytes, encoding: str = "utf-8", option: bool = False) -> str:
    """`option` says whether `--encoding` applies to this kind of file."""
    # One option names the encoding of several files, so what a file shows of itself comes first.
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF8)):
        encoding = json.detect_encoding(data).removesuffix("-sig")
    elif encoding != "utf-8" and not data.isascii():
        with suppress(UnicodeError):
            return data.decode()
    try:
        text = data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        fix = ", or name its encoding, such as --encoding cp1252" * option
        raise UserError(
            f"{name}, line {line}: this isn't {encoding.upper()} text. Save the file as UTF-8{fix}."
        ) from error
    if not text or text.isspace():
        raise UserError(f"{name} is empty. Export it again, or leave it out.")
    return text


def json_lines(name: object, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object."""
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.isspace():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = getattr(error, "msg", "too large a value")
            raise UserError(
                f"{name}, line {number}: this isn't JSON ({cause}). Write one object on each line."
            ) from error
        if not isinstance(record, dict):
            raise UserError(f"{name}, line {number}: write one JSON object, {{...}}, on each line.")
        yield number, record


def json_records(name: object, text: str) -> list[tuple[str, dict[str, Any]]]:
    """The objects of JSON Lines or of one JSON list, each with its place in the file."""
    if not text.lstrip().startswith("["):
        return [(f"line {number}", record) for number, record in json_lines(name, text)]
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise UserError(
            f"{name}, line {line}: this isn't JSON. Write one object, {{...}}, on each line."
        ) from error
    for number, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise UserError(f"{name}, entry {number}: write each entry as an object, {{...}}.")
    return [(f"entry {number}", record) for number, record in enumerate(records, 1)]
