"""Plots as SVG for a page. They take its text colour, so they suit light and dark alike."""

import io
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from crs_core.evaluation.recall import CUTOFFS, TOP, Case, hits, mean_interval
from crs_core.evaluation.recommendation import Ranked
from crs_core.evaluation.summary import OWN, Scores

# Each band's least count.
FAMILIARITY, NAMED = (0, 1, 3, 10, 30, 100), (0, 1, 2, 3, 5)
FAMILIARITY_LABEL = "Training chats that name the item"

INK = "#010203"
GREY = "#8b929c"
STYLES = {
    OWN: ("#2b83e0", "-"),
    "popularity": (GREY, "-"),
    "co-occurrence": ("#1fa67a", "--"),
    "bm25": ("#e08214", "-."),
    "encoder": ("#c765b0", (0, (5, 1))),
}
LOOK: dict[Any, Any] = {
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.color", "ytick.color"), INK),
    **{f"axes.spines.{side}": False for side in ("top", "right", "left")},
    **{"axes.edgecolor": GREY, "axes.grid": True, "axes.grid.axis": "y", "axes.axisbelow": True},
    **{"grid.color": GREY, "grid.alpha": 0.25, "xtick.major.size": 0, "ytick.major.size": 0},
    **{"font.size": 9.5, "svg.fonttype": "none", "svg.hashsalt": "crs"},
}


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    svg: str


def ranking_plots(ranked: Ranked, rival: str) -> list[Plot]:
    """Bars stand beside those of popularity and of one `rival` baseline."""
    familiarity = [ranked.familiarity[case.target] for case in ranked.own]
    named = [len(case.turn.named) for case in ranked.own]
    with matplotlib.rc_context(LOOK):
        plots = [
            Plot(
                "Recall by the length of the list",
                "How often the target is among the first k.",
                _curves(ranked),
            ),
            Plot(
                "Recall by the items named before",
                "At 0, there are only words to go on. Whiskers are 95% intervals.",
                _recalls(ranked, rival, bands(named, NAMED), "Items named earlier in the chat"),
            ),
        ]
        if ranked.familiarity:
            plots += [
                Plot(
                    "Recall by the item's popularity",
                    "At 0 are the items that no training chat names, such as new stock.",
                    _recalls(ranked, rival, bands(familiarity, FAMILIARITY), FAMILIARITY_LABEL),
                ),
                Plot(
                    "What is offered, and what is wanted",
                    "Taller blue bars on the right mean that the bundle favours well-known items "
                    "more than the chats do.",
                    _exposure(ranked, familiarity),
                ),
            ]
    return plots


def selection_plot(selection: Scores) -> Plot:
    systems = {OWN: selection, **selection["baselines"]}
    heights = {name: [row["first"], row["any"]] for name, row in systems.items()}
    with matplotlib.rc_context(LOOK):
        axes = _axes("", "Turns with a relevant piece, %")
        _bars(axes, ["First piece", f"Any of {selection['picks']}"], heights)
        return Plot("Choice of knowledge", "On the turns that have gold pieces.", _svg(axes))


def bands(counts: Iterable[int], starts: Sequence[int]) -> dict[str, list[int]]:
    """The positions of the counts in each band that has any, by the band's label."""
    members = defaultdict(list)
    for position, count in enumerate(counts):
        members[bisect_right(starts, count) - 1].append(position)
    labels = [*_labels(starts)]
    return {labels[band]: members[band] for band in sorted(members)}


def _labels(starts: Sequence[int]) -> Iterator[str]:
    for start, following in pairwise(starts):
        yield str(start) if following == start + 1 else f"{start}–{following - 1}"
    yield f"{starts[-1]}+"


def _curves(ranked: Ranked) -> str:
    axes, lengths = _axes("k", "Recall at k, %"), range(1, max(CUTOFFS) + 1)
    for name, cases in {OWN: ranked.own, **ranked.baselines}.items():
        if name != "repeat":  # Without the named items, it is popularity.
            colour, dashes = STYLES[name]
            recalls = [100 * hits(cases, k).mean() for k in lengths]
            width = 2.6 if name == OWN else 1.5
            axes.plot(lengths, recalls, color=colour, ls=dashes, lw=width, label=name, zorder=width)
    axes.set(xlim=(1, lengths[-1]), ylim=(0, None), xticks=[1, *lengths[9::10]])
    return _svg(axes)


def _recalls(ranked: Ranked, rival: str, groups: Mapping[str, Sequence[int]], label: str) -> str:
    systems = {OWN: ranked.own, **{name: ranked.baselines[name] for name in (rival, "popularity")}}

    def split(cases: Sequence[Case]) -> list[list[Case]]:
        return [[cases[n] for n in members] for members in groups.values()]

    heights = {
        name: [100 * hits(part).mean() for part in split(cases)] for name, cases in systems.items()
    }
    axes = _axes(f"{label} (cases)", f"Recall at {TOP}, %")
    ticks = [f"{band}\n({len(members):,})" for band, members in groups.items()]
    middles = _bars(axes, ticks, heights)
    lows, highs = zip(*(mean_interval(hits(part), part) for part in split(ranked.own)), strict=True)
    axes.vlines(middles, lows, highs, color=INK, lw=1)
    return _svg(axes)


def _exposure(ranked: Ranked, wanted: Sequence[int]) -> str:
    offered = [ranked.familiarity[item] for case in ranked.own for item in case.top]
    ticks, heights = list(bands({*offered, *wanted}, FAMILIARITY)), {}
    for name, counts in {f"this bundle's top {TOP}": offered, "the chats": wanted}.items():
        groups = bands(counts, FAMILIARITY)
        heights[name] = [100 * len(groups.get(tick, ())) / len(counts) for tick in ticks]
    axes = _axes(FAMILIARITY_LABEL, "Share of recommendations, %")
    _bars(axes, ticks, heights)
    return _svg(axes)


def _axes(across: str, up: str) -> Any:
    """Small, so that its text is still readable at a phone's width."""
    return Figure((4.2, 3.2), layout="constrained").add_subplot(xlabel=across, ylabel=up)


def _bars(axes: Any, ticks: Sequence[str], heights: Mapping[str, Sequence[float]]) -> np.ndarray:
    """Returns the middles of the first series' bars."""
    width, spare = 0.8 / len(heights), (STYLES[OWN][0], GREY, STYLES["bm25"][0])
    middles = np.arange(len(ticks)) - 0.4 + width / 2
    for n, (name, values) in enumerate(heights.items()):
        colour = STYLES[name][0] if name in STYLES else spare[n]
        axes.bar(middles + n * width, values, 0.9 * width, color=colour, label=name)
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set_ylim(0, auto=True)
    return middles


def _svg(axes: Any) -> str:
    axes.figure.legend(loc="outside upper center", ncols=3, frameon=False, columnspacing=1)
    file, unsigned = io.StringIO(), dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(file, format="svg", transparent=True, metadata=unsigned)
    svg = "<svg" + file.getvalue().partition("<svg")[2]
    # Inside a page, namespaces are needless, the groups' ids would repeat, and so would a style.
    svg = re.sub(r' xmlns\S*"|(?<=<g) id="[^"]*"|<style.*</style>', "", svg)
    return svg.replace(INK, "currentColor")
