"""What a job finds. Each has a figure for every round."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median


@dataclass(frozen=True)
class Ratio:
    """Of rates. The baseline's are by mode, and its fastest counts."""

    work: str
    unit: str
    target: float
    own: Sequence[float]
    stock: Mapping[str, Sequence[float]]

    def __str__(self) -> str:
        mode = max(self.stock, key=lambda mode: median(self.stock[mode]))
        ratios = [own / stock for own, stock in zip(self.own, self.stock[mode], strict=True)]
        verdict = "met" if median(ratios) >= self.target else "MISSED"
        return (
            f"{self.work:44} {_spread(ratios, 'x'):24} target {self.target:g}, {verdict}: "
            f"{median(self.own):.3g} against {median(self.stock[mode]):.3g} {self.unit} ({mode})"
        )


@dataclass(frozen=True)
class Cost:
    work: str
    unit: str
    figures: Sequence[float]
    limit: float | None = None

    def __str__(self) -> str:
        line = f"{self.work:44} {_spread(self.figures, ' ' + self.unit):24}"
        if self.limit is None:
            return line.rstrip()
        verdict = "met" if median(self.figures) <= self.limit else "MISSED"
        return f"{line} limit {self.limit:g}, {verdict}"


def _spread(figures: Sequence[float], unit: str) -> str:
    ends = f" ({min(figures):.3g} to {max(figures):.3g})" if len(figures) > 1 else ""
    return f"{median(figures):.3g}{unit}{ends}"
