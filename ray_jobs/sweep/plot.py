"""The score against each setting."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullFormatter

from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Trial
from ray_jobs.sweep.report import shown
from tune_spaces import Span

COLUMNS = 4
STYLES: dict[str, dict[str, Any]] = {
    "best": {"color": "#d55e00", "marker": "*", "s": 160, "zorder": 3},
    "finished": {"color": "#0072b2", "zorder": 2},
    "stopped early": {"facecolors": "none", "edgecolors": "#808080"},
}


def plot_scores(design: Design, trials: Sequence[Trial], best: Trial, file: Path) -> None:
    groups = {
        "best": [best],
        "finished": [t for t in trials if t.state == "finished" and t is not best],
        "stopped early": [t for t in trials if t.state == "stopped" and t.score is not None],
    }
    columns = min(len(design.options), COLUMNS)
    rows = math.ceil(len(design.options) / columns)
    figure = Figure(figsize=(max(3.2 * columns, 4.5), 2.7 * rows + 0.4), layout="constrained")
    panels = figure.subplots(rows, columns, sharey=True, squeeze=False).flatten()
    for panel, (key, domain) in zip(panels, design.options.items(), strict=False):
        for name, group in filter(lambda named: named[1], groups.items()):
            values = [trial.settings[key] for trial in group]
            places = values if isinstance(domain, Span) else list(map(domain.index, values))
            panel.scatter(places, [trial.score for trial in group], label=name, **STYLES[name])
        if not isinstance(domain, Span):
            panel.set_xticks(range(len(domain)), map(shown, domain), fontsize=8, parse_math=False)
            panel.set_xlim(-0.5, len(domain) - 0.5)
        elif domain.log:
            panel.set_xscale("log")
            panel.set_xticks(ends := (domain.low, domain.high), [f"{end:g}" for end in ends])
            panel.xaxis.set_minor_formatter(NullFormatter())
        elif design.is_whole(key):
            panel.xaxis.set_major_locator(MaxNLocator(integer=True))
        panel.set_xlabel(key)
        panel.grid(axis="y", alpha=0.3)
    for panel in panels[len(design.options) :]:
        panel.remove()
    figure.supylabel("validation score", fontsize=10)
    handles = panels[0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside upper center", ncols=3, frameon=False)
    figure.savefig(file, dpi=110)
