"""Users' own catalogue."""

import html
import re
from collections.abc import Sequence
from pathlib import Path

from crs_core.data import limits
from crs_core.data.columns import Column, ids, popularities, values
from crs_core.data.numbers import is_placeholder
from crs_core.data.reading import Reading
from crs_core.data.records import Catalog, Item
from crs_core.data.report import Section, quote
from crs_core.data.rows import Row
from crs_core.data.tables import read_table

CATALOG_COLUMNS = ("id", "title", "year", "description", "popularity")

_DATED = re.compile(r"(.*\S)\s*\((\d{4})\)")
# A year that went through a float or a number format, or a date with its year in full.
_YEAR = re.compile(
    r"(-?\d{1,4}|\d[,. '\u202f]\d{3})(?:[.,]0{1,2})?"
    r"|(\d{4})[-/.]\d\d?(?:[-/.]\d\d?(?:[ T].*)?)?"
    r"|(?:\d\d?[-/.]){1,2}(\d{4})(?: \d\d?:.*)?"
    r"|(?:\d\d?[-. ]{1,2})?[^\W\d]{3,10}\.?[- ](?:\d\d?,? )?(\d{4})"
)
_HTML = re.compile(
    r"</(?:p|div|li|span|b|i|em|strong|a|h\d)>|<br ?/?>|&(?:amp|quot|apos|nbsp|#\d{2,5});",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(r"</?(?:p|div|li|br|tr|td|h\d)\b[^<>]*>", re.IGNORECASE)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")


def split_year(name: str) -> tuple[str, int | None]:
    """The title and year in "Title (Year)"."""
    dated = _DATED.fullmatch(name)
    return (dated[1], int(dated[2])) if dated else (name, None)


def read_catalog(path: Path, attributes: Sequence[str], reading: Reading) -> Catalog:
    """Ids, numbers and lists are read last, since a cell's meaning may show in its whole column."""
    table = read_table(path, [*CATALOG_COLUMNS, *attributes], reading, limits.ITEMS)
    table.require("id", "title", *attributes)
    section, decimal_commas = reading.section, False
    places: dict[str, str] = {}
    texts, popular = [], []
    listed: dict[str, list[tuple[str, ...]]] = {name: [] for name in attributes}
    for row in table.rows:
        item_id, title = row.id("id"), _without_html(row.name("title"), row, section)
        if not item_id or not title:
            raise row.error(
                f"the {'title' if item_id else 'id'} is empty. Fill it in, or delete the row."
            )
        if item_id in places:
            raise row.error(
                f"the id {quote(item_id)} is also on {places[item_id]}. Give each item its own id."
            )
        places[item_id], decimal_commas = row.place, row.decimal_commas
        texts.append((*_dated(title, _year(row, section)), _description(row, section)))
        popular.append(row.name("popularity"))
        for name, cells in listed.items():
            cells.append(row.names(name))

    def column(name: str) -> Column:
        return Column(name, places.values(), decimal_commas, section)

    columns = [values(cells, column(name)) for name, cells in listed.items()]
    rows = zip(
        ids(list(places), column("id")),
        texts,
        popularities(popular, column("popularity")),
        *columns,
        strict=True,
    )
    items = (
        Item(item_id, title, year, text, dict(zip(attributes, lists, strict=True)), popularity)
        for item_id, (title, year, text), popularity, *lists in rows
    )
    if table.others:
        option = quote(",".join([*attributes, *table.others]), width=400)
        section.lines.append(
            f"Columns left out: {', '.join(table.others)}. To add them: --attributes {option}"
        )
        unused = [name for name in CATALOG_COLUMNS if name not in table.headers]
        if unused and not attributes:
            section.lines.append(
                f"If one of them is the {' or the '.join(unused)}: --column {unused[0]}=HEADER"
            )
    return Catalog(tuple(items), tuple(attributes))


def _dated(name: str, year: int | None) -> tuple[str, int | None]:
    title, stated = split_year(name)
    if year is None:
        return title, stated
    return title if stated == year else name, year


def _year(row: Row, section: Section) -> int | None:
    text = row.text("year")
    if found := _YEAR.fullmatch(text.replace("−", "-")):
        # Exports write 0 for a year that they don't know.
        return int(re.sub(r"[^\d-]", "", next(filter(None, found.groups())))) or None
    if text:
        section.note("Left out, unclear years", f"{row.place}: {quote(text)}")
    return None


def _description(row: Row, section: Section) -> str:
    text = row.text("description")
    if is_placeholder(text):
        section.note("Read as empty, description cells", f"{row.place}: {quote(text)}")
        return ""
    return _without_html(text, row, section)


def _without_html(text: str, row: Row, section: Section) -> str:
    """Web shops export their text as HTML, and replies quote it."""
    if not _HTML.search(text):
        return text
    section.note("Tidied, titles and descriptions in HTML", row.place)
    plain = html.unescape(_TAG.sub("", _BLOCK_TAG.sub(" ", text)))
    return " ".join(row.clean("text", plain).split())
