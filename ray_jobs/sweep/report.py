"""A sweep's results as text."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from ray_jobs.sweep.ledger import Trial

ORDER = ("finished", "stopped", "failed", "running")


def shown(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def worded(settings: Mapping[str, Any]) -> str:
    return "  ".join(f"{key}={shown(value)}" for key, value in settings.items())


def outcome(trial: Trial) -> str:
    if trial.state == "failed":
        return f"failed. {trial.error}"
    return _state(trial) + ("" if trial.score is None else f", score {trial.score:.2f}")


def short_names(keys: Sequence[str]) -> list[str]:
    """An option's last word, where no other option has the same."""
    lasts = [key.rpartition(".")[2] for key in keys]
    return [last if lasts.count(last) == 1 else key for key, last in zip(keys, lasts, strict=True)]


def table(trials: Sequence[Trial]) -> str:
    """In Markdown, the best first."""
    keys = list(trials[0].settings)
    rows = [["trial", "score", "state", *short_names(keys)]]
    for trial in sorted(trials, key=lambda trial: (ORDER.index(trial.state), -(trial.score or 0))):
        score = "" if trial.score is None else f"{trial.score:.2f}"
        values = (shown(trial.settings[key]).replace("|", r"\|") for key in keys)
        rows.append([str(trial.number), score, _state(trial), *values])
    return markdown(rows)


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "".join(f"| {' | '.join(map(str.ljust, row, widths))} |\n" for row in rows)


def _state(trial: Trial) -> str:
    return f"stopped at {trial.curve[-1][0]:.0f}%" if trial.state == "stopped" else trial.state
