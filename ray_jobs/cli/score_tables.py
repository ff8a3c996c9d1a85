"""`crs evaluate`'s scores, for people."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.table import Table

from crs_core.evaluation.recall import CUTOFFS


def score_tables(scores: dict[str, Any]) -> Iterator[Table | str]:
    if scores["recommendation"]:
        yield from _recommendation(scores)
    if scores["generation"]:
        yield _generation(scores["generation"])
    if scores["selection"]:
        yield _selection(scores["selection"])
    if not (scores["recommendation"] or scores["generation"]):
        yield "Nothing was scored: the bundle has no recommender, and no replies were sampled."


def _recommendation(scores: dict[str, Any]) -> Iterator[Table | str]:
    recalls = [f"recall@{k}" for k in CUTOFFS]
    for protocol, model in scores["recommendation"].items():
        if not model["cases"]:
            yield f"{protocol}: no cases\n"
            continue
        table = _table(f"{protocol}: {model['cases']:,} cases", *recalls, "diversity", "coverage")
        baselines = {name: rows[protocol] for name, rows in scores["baselines"].items()}
        for name, row in {"this bundle": model, **baselines}.items():
            cells = (f"{row[key]:.1f}" for key in (*recalls, "diversity", "coverage"))
            table.add_row(name, *cells)
            if row is model:
                spans = (_span(row["intervals"][key]) for key in recalls)
                table.add_row("  95% interval", *spans)
        yield table
    types = scores["turn_type"]
    yield (
        f"Turn type: {types['accuracy']:.1f}% right in {types['turns']:,} turns. "
        f"The commonest type is {types['majority']:.1f}% of them.\n"
    )


def _generation(generation: dict[str, Any]) -> Table:
    rows = dict(generation)
    table = _table(f"replies: {rows.pop('replies'):,}", rows.pop("generator"))
    intervals = rows.pop("intervals")
    for name, value in rows.items():
        table.add_row(name, f"{value:.1f}")
        if name in intervals:
            table.add_row("  95% interval", _span(intervals[name]))
    return table


def _selection(selection: dict[str, Any]) -> Table:
    heading = f"selection: {selection['turns']:,} turns"
    table = _table(heading, "first", f"any of {selection['picks']}")
    for name, row in {"this bundle": selection, **selection["baselines"]}.items():
        table.add_row(name, f"{row['first']:.1f}", f"{row['any']:.1f}")
    return table


def _span(interval: list[float]) -> str:
    return "{:.1f}-{:.1f}".format(*interval)


def _table(heading: str, *columns: str) -> Table:
    table = Table(heading, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in columns:
        table.add_column(column, justify="right")
    return table
