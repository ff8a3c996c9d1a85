"""One step of training, and one pass of validation, over all the workers."""

import math
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from crs_core.errors import UserError
from crs_core.training.feed import Feed
from crs_core.training.stage import Total
from ray_jobs.training.engine import Engine

WORK = "work"


class Steps:
    def __init__(self, engine: Engine, feed: Feed) -> None:
        self._engine, self._feed = engine, feed
        self._stage, self._peers = engine.stage, engine.stage.peers

    def train(self, rows: Sequence[int], step: int) -> tuple[dict[str, float], float]:
        """The batch's mean losses, and how much work it held."""
        self._stage.train()
        many = self._stage.schedule.accumulation
        parts = [
            _Part(self._feed, self._peers.share(rows[n::many]), rows[0], n) for n in range(many)
        ]
        counts = self._counts(parts, step) if many > 1 else None
        sums = Counter[tuple[str, str]]()
        for part in parts:
            totals = self._forward(part, step)
            sums.update(self._summed(totals, step, sum(map(self._stage.work, part.own))))
            # A worker's sum over the global count, so that the gradients add up to the batch's.
            counts = counts or {name: sums[name, "count"] for name in totals}
            terms = [t.weight * t.sum / (counts[name] or 1) for name, t in totals.items()]
            self._engine.update(sum(terms[1:], terms[0]), part is parts[-1])  # Some are on the CPU.
        return _means(sums), sums[WORK, "total"]

    @torch.no_grad()
    def validate(self, step: int) -> dict[str, float]:
        self._stage.eval()
        rows, schedule = self._feed.valid, self._stage.schedule
        size, sums = math.ceil(schedule.batch / schedule.accumulation), Counter[tuple[str, str]]()
        for start in range(0, len(rows), size):
            part = _Part(self._feed, self._peers.share(rows[start : start + size]), rows[start])
            sums.update(self._summed(self._forward(part, step), step))
        return _means(sums)

    def _forward(self, part: "_Part", step: int) -> dict[str, Total]:
        """Seeded by its place in the run, so a resumed run draws the dropout of an unbroken one."""
        place = (self._stage.recipe.seed, step, part.number, self._peers.rank)
        torch.manual_seed(zlib.crc32(repr(place).encode()))
        totals = self._engine.forward(part.examples, step)
        if part.own:
            return totals
        return {name: Total(0 * t.sum, 0, t.weight) for name, t in totals.items()}

    @torch.no_grad()
    def _counts(self, parts: Sequence["_Part"], step: int) -> dict[str, float]:
        """The whole batch's, which its first part's gradient already needs."""
        counts: dict[str, float] = {}
        for part in parts:
            known = self._stage.counts(part.own)
            known = known or {name: t.count for name, t in self._forward(part, step).items()}
            counts = {name: counts.get(name, 0) + count for name, count in known.items()}
        return dict(zip(counts, self._peers.sum(list(counts.values())), strict=True))

    def _summed(
        self, totals: Mapping[str, Total], step: int, work: int = 0
    ) -> dict[tuple[str, str], float]:
        mine: dict[tuple[str, str], float] = {(WORK, "total"): work}
        for name, total in totals.items():
            mine |= {(name, "sum"): total.sum.item(), (name, "count"): total.count}
        values = self._peers.sum(list(mine.values()))
        if not all(map(math.isfinite, values)):
            raise diverged(self._stage.name, step + 1)
        return dict(zip(mine, values, strict=True))


class _Part:
    """A worker's share of some rows. With none it still makes the others' calls, on a stand-in.

    That must be one of the batch, or it would count in what the workers gather.
    """

    def __init__(self, feed: Feed, rows: Sequence[int], stand_in: int, number: int = 0) -> None:
        self.examples: list[Any] = feed.take(rows or [stand_in])
        self.own, self.number = self.examples if rows else [], number


def diverged(stage: str, step: int) -> UserError:
    return UserError(
        f"The {stage} loss turned NaN or infinite at step {step}. The checkpoints are unharmed. "
        f"Lower {stage}.lr or {stage}.pretrained_lr, and run again with --restart."
    )


def _means(sums: Mapping[tuple[str, str], float]) -> dict[str, float]:
    counted = [name for (name, part), value in sums.items() if part == "count" and value]
    return {name: sums[name, "sum"] / sums[name, "count"] for name in counted}
