"""`crs evaluate`'s scores, for people."""

from collections.abc import Iterator

from rich import box
from rich.table import Table

from crs_core.evaluation import summary


def score_tables(scores: summary.Scores) -> Iterator[Table | str]:
    if scores["recommendation"]:
        yield from map(_table, summary.recall_tables(scores))
        yield f"{summary.turn_type_sentence(scores)}\n"
    yield from map(_table, summary.reply_tables(scores))
    if verdict := summary.verdict(scores):
        yield f"{verdict.headline} {verdict.detail}"
    yield from summary.caveats(scores)


def _table(scores: summary.ScoreTable) -> Table | str:
    """Only the first interval has room."""
    if not scores.rows:
        return f"{scores.name}: no cases\n"
    heading = f"{scores.name}: {scores.size}"
    table = Table(heading, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in scores.columns:
        table.add_column(column, justify="right")
    for number, (name, cells) in enumerate(scores.rows.items()):
        table.add_row(name, *(cell.value for cell in cells))
        if not number and cells[0].interval:
            table.add_row("  95% interval", *(cell.interval for cell in cells))
    return table
