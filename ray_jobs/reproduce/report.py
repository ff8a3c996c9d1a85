"""Our figures beside the published ones, as data and as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from crs_core.recipes import flatten
from ray_jobs.reproduce.papers import Table
from ray_jobs.reproduce.shelf import Shelf
from ray_jobs.reproduce.study import Study
from ray_jobs.sweep.report import markdown

Json = dict[str, Any]

MISSING = "-"


def results(study: Study, shelf: Shelf) -> Json:
    return {
        "paper": study.paper.title,
        "smoke": study.smoke,
        "settings": list(study.settings),
        "tables": [_filled(table, study, shelf) for table in study.paper.tables],
    }


def tables(found: Json) -> str:
    """In Markdown."""
    parts = [f"# {found['paper']}\n", "Each cell has our figure, and the paper's in brackets.\n"]
    if found["smoke"]:
        parts.append("Smoke size: tiny random models, a few steps, few cases. Ours are noise.\n")
    if found["settings"]:
        parts.append(f"Changed from the paper's recipe: {', '.join(found['settings'])}\n")
    for table in found["tables"]:
        parts.append(f"## {table['title']}\n")
        if table["rows"]:
            parts.append(markdown([["", *table["columns"]], *_lines(table)]))
        parts.append("".join(f"- {note}\n" for note in table["notes"]))
    return "\n".join(parts)


def _filled(table: Table, study: Study, shelf: Shelf) -> Json:
    head = {"title": table.title, "split": table.split, "fractions": table.fractions}
    head["columns"] = list(table.columns)
    if lack := study.lack(table):
        return head | {"rows": [], "notes": [f"Not run. {lack}"]}
    models = study.models(table)
    scores = {name: flatten(shelf.scores(m, table.split) or {}) for name, m in models.items()}
    rows = [
        {
            "name": name,
            "model": models[name].name if name in models else None,
            "ours": _figures(table, row.section or table.section, scores.get(name, {})),
            "published": dict(zip(table.columns, row.published, strict=False)),
        }
        for name, row in table.rows.items()
    ]
    return head | {"rows": rows, "notes": [*_notes(table, study, scores), *table.caveats]}


def _figures(table: Table, section: str, scores: Json) -> dict[str, float]:
    """In the paper's units. A protocol with no cases has none."""
    found = {column: scores.get(f"{section}.{key}") for column, key in table.columns.items()}
    whole = 100 if table.fractions else 1
    return {column: round(x / whole, 4) for column, x in found.items() if x is not None}


def _notes(table: Table, study: Study, scores: Mapping[str, Json]) -> Iterator[str]:
    (what, key), chats = table.count, study.datasets[table.data].counts["chats.train"]
    count = max(own.get(key, 0) for own in scores.values())
    yield f'Scored on {count:,} {what} of the "{table.split}" split.'
    yield f"The dataset has {chats:,} training chats. {study.paper.datasets[table.data]}"
    yield from (f"{name} failed." for name, own in scores.items() if not own)


def _lines(table: Json) -> Iterator[list[str]]:
    digits = 3 if table["fractions"] else 1

    def cell(ours: float | None, published: float | None) -> str:
        left = MISSING if ours is None else f"{ours:.{digits}f}"
        return left if published is None else f"{left} ({published:.{digits}f})"

    for row in table["rows"]:
        pairs = ((row["ours"].get(c), row["published"].get(c)) for c in table["columns"])
        yield [row["name"], *(cell(*pair) for pair in pairs)]
