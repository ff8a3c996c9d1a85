"""The scores as sentences and tables, for the terminal and for the report."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from crs_core.evaluation.recall import CUTOFFS, TOP

OWN = "this bundle"
FEWEST_CASES = 10

Scores = Mapping[str, Any]
Outcome = Literal["ahead", "level", "behind"]

_STANDINGS: dict[Outcome, str] = {
    "ahead": "beats",
    "level": "is not clearly better or worse than",
    "behind": "loses to",
}


@dataclass(frozen=True)
class Cell:
    value: str
    interval: str = ""


@dataclass(frozen=True)
class ScoreTable:
    name: str
    size: str
    columns: Sequence[str]
    rows: Mapping[str, Sequence[Cell]]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    headline: str
    detail: str


def caveats(scores: Scores) -> Iterator[str]:
    """What a reader must know before trusting the scores."""
    if scores["synthetic"]:
        yield (
            "These scores are synthetic. The dataset has no chats, so practice chats were made "
            "from the catalogue. The scores don't predict those on real chats."
        )
    if (left := scores["left_out"])["items"]:
        yield (
            f"The bundle lacks {left['items']:,} of the dataset's items. Mentions of them that "
            f"were left out: {left['mentions']:,}. Cases: {left['cases']:,}."
        )
    if scores["recommendation"]:
        yield from popularity_caveats(scores)
        for name, reason in scores["skipped_baselines"].items():
            yield f"The {name} baseline was skipped. {reason}"
    elif not scores["generation"]:
        yield "Nothing was scored: the bundle has no recommender, and no replies were sampled."


def popularity_caveats(scores: Scores) -> Iterator[str]:
    if not scores["popularity_source"]:
        yield (
            "No training chat recommends an item, and the catalogue gives no popularity. So "
            "the popularity baseline is only the catalogue's order, and beating it says little."
        )


def verdict(scores: Scores) -> Verdict | None:
    """Against popularity, and the best other baseline. A lead is clear if its interval is."""
    if not (leads := scores.get("leads")):
        return None
    recall, own = f"recall@{TOP}", scores["recommendation"]["new"]
    if own["cases"] < FEWEST_CASES:
        detail = f"It takes {FEWEST_CASES} offers of a new item, and there are {own['cases']}."
        return Verdict("level", "There are too few cases to compare it with popularity.", detail)

    def against(name: str) -> str:
        (low, high), points = leads[name]["interval"], leads[name]["points"]
        return (
            f"{scores['baselines'][name]['new'][recall]:.1f}% (the bundle's lead is "
            f"{points:+.1f} points, 95% interval {low:+.1f} to {high:+.1f})"
        )

    best = rival(leads)
    outcome, beside = _outcome(leads["popularity"]), _outcome(leads[best])
    headline = f"This bundle {_STANDINGS[outcome]} popularity. It {_STANDINGS[beside]} {best}."
    return Verdict(
        "level" if (outcome, beside) == ("ahead", "behind") else outcome,
        headline,
        f"Its top {TOP} holds the new item in {own[recall]:.1f}% of {own['cases']:,} cases. "
        f"Popularity has {against('popularity')}. The best other baseline, {best}, has "
        f"{against(best)}.",
    )


def rival(leads: Scores) -> str:
    """The best baseline but popularity, and `repeat`, which under `new` is popularity again."""
    others = (name for name in leads if name not in ("popularity", "repeat"))
    return min(others, key=lambda name: leads[name]["points"])


def recall_tables(scores: Scores) -> Iterator[ScoreTable]:
    """One for each protocol, with no rows if it has no cases."""
    columns = [*(f"recall@{k}" for k in CUTOFFS), "diversity", "coverage"]
    for protocol, own in scores["recommendation"].items():
        systems = {OWN: own, **{name: by[protocol] for name, by in scores["baselines"].items()}}
        rows = {name: _cells(row, columns) for name, row in systems.items() if row["cases"]}
        yield ScoreTable(protocol, f"{own['cases']:,} cases", columns, rows)


def turn_type_sentence(scores: Scores) -> str:
    types = scores["turn_type"]
    return (
        f"Turn type: {types['accuracy']:.1f}% right in {types['turns']:,} turns. "
        f"The commonest type is {types['majority']:.1f}% of them."
    )


def reply_tables(scores: Scores) -> Iterator[ScoreTable]:
    if generation := scores["generation"]:
        names = [name for name in generation if name not in ("generator", "replies", "intervals")]
        rows = {name: _cells(generation, [name]) for name in names}
        yield ScoreTable("replies", f"{generation['replies']:,}", [generation["generator"]], rows)
    if selection := scores["selection"]:
        systems = {OWN: selection, **selection["baselines"]}
        rows = {name: _cells(row, ["first", "any"]) for name, row in systems.items()}
        columns = ["first", f"any of {selection['picks']}"]
        yield ScoreTable("selection", f"{selection['turns']:,} turns", columns, rows)


def _cells(row: Scores, names: Sequence[str]) -> list[Cell]:
    spans = {name: "{:.1f}-{:.1f}".format(*ends) for name, ends in row.get("intervals", {}).items()}
    return [Cell(f"{row[name]:.1f}", spans.get(name, "")) for name in names]


def _outcome(lead: Scores) -> Outcome:
    low, high = lead["interval"]
    return "ahead" if low > 0 else "behind" if high < 0 else "level"
