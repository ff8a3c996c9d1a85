"""A paper's tables, and the settings behind each row, as its YAML file has them."""

from typing import Any

from crs_core.data.records import Split
from crs_core.errors import UserError, nearest
from crs_core.recipes import parse_yaml, shipped_yaml
from crs_core.sections import Options


class Row(Options):
    system: str | None = None
    """None for others' work, which has only its published figures."""
    section: str | None = None
    """In place of the table's."""
    published: tuple[float | None, ...] = ()


class Table(Options):
    title: str
    data: str
    recipe: str
    split: Split
    section: str = "generation"
    """The part of evaluation's scores that `columns` name keys of."""
    count: tuple[str, str] = ("replies", "generation.replies")
    """What is scored, and the key of its number."""
    fractions: bool = False
    """Whether the paper prints shares of 1. Our scores are in percent."""
    columns: dict[str, str]
    rows: dict[str, Row]
    caveats: tuple[str, ...]


class Paper(Options):
    name: str
    title: str
    datasets: dict[str, str]
    """What the paper says of each. The first is the one that needs no name on the command line."""
    systems: dict[str, dict[str, Any]]
    """The options in which each differs from a table's recipe."""
    smoke: dict[str, Any]
    tables: tuple[Table, ...]


def load_paper(name: str) -> Paper:
    files = shipped_yaml("ray_jobs.reproduce")
    if name not in files:
        raise UserError(f'There is no paper "{name}". {nearest(name, files)}')
    return Paper(name=name, **parse_yaml(files[name], name))
