"""What a reader is told, and what it hands back before linking."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from crs_core.data.records import Catalog, Split
from crs_core.data.report import Section


@dataclass(frozen=True)
class Reading:
    """The user's options for one input, and the part of the report that it writes to.

    `mapped` collects the names in `columns` that some file has answered to.
    """

    section: Section = field(default_factory=Section)
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str = "utf-8"
    catalog: Catalog | None = None
    mapped: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class Request:
    """A row of a requests file. `item` is an id, a title, or empty."""

    text: str
    item: str
    score: float | None
    rationale: str
    place: str
    split: Split = "train"
