"""The inputs of `crs prepare`, and the mistakes in them that show before any file is read."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from crs_core.data.formats import Source, existing
from crs_core.data.formats.own import GRAPH_COLUMNS, REQUEST_COLUMNS
from crs_core.data.formats.own_catalog import CATALOG_COLUMNS
from crs_core.data.formats.own_chats import CHAT_COLUMNS
from crs_core.data.report import quote
from crs_core.data.rows import column_key
from crs_core.errors import UserError, nearest


@dataclass(frozen=True)
class Sources:
    """`chats`, `requests` and `explanations` hold "[FORMAT:]F". `columns` maps to headers."""

    catalog: str | None = None
    attributes: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    chats: Sequence[str] = ()
    requests: Sequence[str] = ()
    explanations: Sequence[str] = ()
    graph: str | None = None
    encoding: str = "utf-8"

    def check(self) -> None:
        if self.catalog is None and not self.chats:
            raise UserError("There is nothing to prepare. Pass --catalog, --chats or both.")
        for file in (self.catalog, self.graph):
            if file is not None:
                existing(file)
        for texts in (self.chats, self.requests, self.explanations):
            seen = set()
            for source in map(Source.parse, texts):
                identity = source.file.resolve() if source.file else source.text
                if identity in seen:
                    raise UserError(f"{source.text} is given twice. Pass it once.")
                seen.add(identity)
        supplied = any(Source.parse(text).format.catalog for text in self.chats)
        if self.catalog is None and not supplied and (self.requests or self.graph):
            option = "--requests" if self.requests else "--graph"
            raise UserError(f"{option} refers to items. Pass --catalog too, or leave it out.")
        self._check_columns()
        try:
            "".encode(self.encoding)
        except (LookupError, UnicodeError) as error:
            raise UserError(
                f"--encoding {quote(self.encoding)} is unknown. Try cp1252, latin-1 or utf-16."
            ) from error

    def check_mapped(self, mapped: Container[str]) -> None:
        """Once the files are read, each of `columns` must have been found in one of them."""
        for name, header in self.columns.items():
            if name not in mapped:
                raise UserError(
                    f"--column {name}={header}: no file that takes a {quote(name)} has a column "
                    f"{quote(header)}. Check its spelling."
                )

    def _check_columns(self) -> None:
        if self.attributes and self.catalog is None:
            raise UserError("--attributes names columns of the catalogue. Pass --catalog too.")
        keys = [column_key(name) for name in self.attributes]
        for name, key in zip(self.attributes, keys, strict=True):
            if key in CATALOG_COLUMNS:
                raise UserError(f"{quote(name)} is always read. Take it out of --attributes.")
            if keys.count(key) > 1:
                raise UserError(f"--attributes has {quote(name)} twice. Name it once.")
        known = {*CATALOG_COLUMNS, *CHAT_COLUMNS, *REQUEST_COLUMNS, *GRAPH_COLUMNS}
        known.update(self.attributes)
        for name in self.columns:
            if name not in known:
                raise UserError(
                    f"--column takes NAME=HEADER, and {quote(name)} is no NAME that crs reads. "
                    + nearest(name, known)
                )
