"""Any of the four file types as rows that hold the wanted columns and no others."""

import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from crs_core.data import limits
from crs_core.data.delimited import count_rows, find_layout, read_cells
from crs_core.data.files import check_size, decode, json_records, read_bytes
from crs_core.data.reading import Reading
from crs_core.data.report import printable, quote
from crs_core.data.rows import Row, column_key
from crs_core.errors import UserError

_DELIMITED = (".csv", ".tsv", ".tab", ".txt")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_WORKBOOKS = (b"PK\3\4", b"\xd0\xcf\x11\xe0")
_FIRST_CELL = 8  # characters
SUFFIXES = (*_DELIMITED, *_JSON_LINES, ".parquet")


@dataclass(frozen=True)
class Table:
    """`headers` has the file's own header for each wanted column that it has."""

    file: str
    headers: Mapping[str, str]
    others: Sequence[str]
    rows: Iterator[Row]

    def require(self, *columns: str) -> None:
        for column in columns:
            if column not in self.headers:
                found = ", ".join(map(quote, [*self.headers.values(), *self.others][:20]))
                close = [h for h in self.others if column.casefold() in h.casefold().split()]
                close = close or get_close_matches(column, self.others, n=1)
                pair = f"{column}={close[0] if close else 'HEADER'}"
                raise UserError(
                    f"{self.file} has no {quote(column)} column; it has {found or 'none'}. "
                    "Add it to the header row, or name another with "
                    f"--column {shlex.quote(printable(pair))}."
                )


def file_type(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_table(
    path: Path, columns: Sequence[str], reading: Reading, limit: limits.Limit | None = None
) -> Table:
    """A file with more rows than `limit` is refused before its rows are read."""
    kind = file_type(path)
    if kind not in SUFFIXES and not path.is_dir():
        raise UserError(
            f'{path}: save it as CSV (in a spreadsheet, "CSV UTF-8"), TSV, JSON Lines or Parquet, '
            "with a name that ends in .csv, .tsv, .jsonl or .parquet, and .gz after that if it is "
            "gzipped."
        )
    data = read_bytes(path)
    if data.startswith(_WORKBOOKS):
        raise UserError(
            f"{path} is a workbook or a zip file, whatever its name says. Unpack it, or open it "
            'and save it as "CSV UTF-8".'
        )
    read = _delimited if kind in _DELIMITED else _json if kind in _JSON_LINES else _parquet
    header, headers, rows = read(str(path), data, columns, reading, limit or limits.ROWS)
    others = [name for name in dict.fromkeys(header) if name and name not in headers.values()]
    return Table(str(path), headers, others, _at_least_one(str(path), rows))


_Opened = tuple[list[str], dict[str, str], Iterable[Row]]


def _delimited(
    file: str, data: bytes, columns: Sequence[str], reading: Reading, limit: limits.Limit
) -> _Opened:
    text = decode(file, data, reading.encoding, option=True)
    # Further down, it is padding that an export left, and goes with other invisible characters.
    if "\0" in text[:_FIRST_CELL]:
        raise UserError(
            f"{file}, line 1: it has a NUL character. Remove it, or if the file is UTF-16, "
            "pass --encoding utf-16."
        )
    keys = {column_key(name) for column in columns for name in _names(column, reading)}
    layout = find_layout(text, lambda header: len(keys & set(map(column_key, header))))
    headers = _match(file, layout.header, columns, reading)
    if text.count("\n") + text.count("\r") > limit.most:
        limit.check(file, count_rows(text, layout))
    positions = {column: layout.header.index(name) for column, name in headers.items()}
    rows = (
        Row(
            file,
            f"row {number}",
            {column: cells[n] for column, n in positions.items() if n < len(cells)},
            decimal_commas=layout.delimiter == ";",
        )
        for number, cells in read_cells(file, text, layout, reading.section)
    )
    return layout.header, headers, rows


def _json(
    file: str, data: bytes, columns: Sequence[str], reading: Reading, limit: limits.Limit
) -> _Opened:
    records = json_records(file, decode(file, data))
    limit.check(file, len(records))
    # Lines may spell a key differently, so the first spelling stands for all of them.
    keys = {name: column_key(name) for name in dict.fromkeys(n for _, r in records for n in r)}
    spellings: dict[str, str] = {}
    for name, key in keys.items():
        spellings.setdefault(key, name)
    header = list(spellings.values())
    headers = _match(file, header, columns, reading)

    def cells(record: dict[str, Any]) -> dict[str, Any]:
        by_key = {keys[name]: cell for name, cell in record.items()}
        return {column: by_key.get(keys[name]) for column, name in headers.items()}

    return header, headers, (Row(file, place, cells(record)) for place, record in records)


def _parquet(
    file: str, data: bytes, columns: Sequence[str], reading: Reading, limit: limits.Limit
) -> _Opened:
    try:
        source = pq.ParquetFile(pa.BufferReader(data))
        groups = map(source.metadata.row_group, range(source.num_row_groups))
        check_size(file, sum(group.total_byte_size for group in groups))
        limit.check(file, source.metadata.num_rows)
        header = source.schema_arrow.names
        headers = _match(file, header, columns, reading)
        table = source.read(list(dict.fromkeys(headers.values())))
        records = pa.table(list(map(_as_written, table.columns)), table.column_names).to_pylist()
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{file} is empty or isn't a whole Parquet file. Export it again."
        ) from error
    rows = (
        Row(file, f"row {number}", {column: record[name] for column, name in headers.items()})
        for number, record in enumerate(records, 1)
    )
    return header, headers, rows


def _as_written(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """A price of 9.99 in 32 bits would be 9.98999977, and some writers leave text as bytes."""
    if pa.types.is_float32(column.type):
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_binary(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string())
    return column


def _names(column: str, reading: Reading) -> list[str]:
    """A mapping holds for the files that have its header. Others keep the usual name."""
    return [reading.columns[column], column] if column in reading.columns else [column]


def _match(
    file: str, header: Sequence[str], columns: Sequence[str], reading: Reading
) -> dict[str, str]:
    headers = {}
    for column in columns:
        for name in _names(column, reading):
            found = [cell for cell in header if column_key(cell) == column_key(name)]
            if len(found) > 1:
                raise UserError(f"{file} has two columns called {quote(name)}. Rename one.")
            if found:
                headers[column] = found[0]
                if name == reading.columns.get(column):
                    reading.mapped.add(column)
                break
    return headers


def _at_least_one(file: str, rows: Iterable[Row]) -> Iterator[Row]:
    row = None
    for row in rows:
        yield row
    if row is None:
        raise UserError(f"{file} has no rows of data. Export it again, or leave it out.")
