"""Whether the best settings beat the base recipe, or won by luck."""

from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from scipy.stats import t

from ray_jobs.sweep.design import Design
from ray_jobs.sweep.ledger import Ledger, Role, Trial

SEEDS = 3


@dataclass(frozen=True)
class Comparison:
    """Scores by seed. A seed also picks the validation sample, so the two lists are paired."""

    seeds: list[int]
    best: list[float]
    base: list[float]

    @property
    def gain(self) -> float:
        return mean(self.best) - mean(self.base)

    @property
    def margin(self) -> float:
        """Half the width of the gain's 95% interval."""
        gains = [best - base for best, base in zip(self.best, self.base, strict=True)]
        return float(t.ppf(0.975, len(gains) - 1) * stdev(gains) / len(gains) ** 0.5)

    @property
    def winner(self) -> str:
        return "tie" if abs(self.gain) <= self.margin else "best" if self.gain > 0 else "base"

    def __str__(self) -> str:
        verdict = {
            "tie": "They tie, as far as so few seeds can tell",
            "best": "The best settings win",
            "base": "The base recipe wins",
        }[self.winner]
        return (
            f"Over {len(self.seeds)} new seeds the best settings score {mean(self.best):.2f} and "
            f"the base recipe {mean(self.base):.2f}. {verdict}: the gain is {self.gain:+.2f} "
            f"± {self.margin:.2f} (95% interval)."
        )


def reruns(design: Design, ledger: Ledger, best: Trial) -> list[tuple[Trial, Trial]]:
    """On seeds that the search has not used, since its winner was also the luckiest on that one."""

    def rerun(role: Role, settings: dict[str, Any]) -> Trial:
        known = (each for each in ledger.trials if each.role == role and each.settings == settings)
        return next(known, None) or ledger.add(settings, role)

    seeds = ({"seed": design.recipe.seed + 1 + n} for n in range(SEEDS))
    return [(rerun("best", best.settings | s), rerun("base", design.base() | s)) for s in seeds]


def compared(pairs: list[tuple[Trial, Trial]]) -> Comparison | None:
    """None if a rerun has failed."""
    if any(trial.state != "finished" for pair in pairs for trial in pair):
        return None
    best, base = ([pair[n].score or 0.0 for pair in pairs] for n in (0, 1))
    return Comparison([trial.settings["seed"] for trial, _ in pairs], best, base)
