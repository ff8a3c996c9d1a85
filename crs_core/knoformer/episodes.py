"""One training step's passes (Algorithm 1), and its losses."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import torch
from torch import Tensor

from crs_core.grounding.records import Situation
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.model import Knoformer, pieces_at
from crs_core.knoformer.rewards import advantages, returns, reward
from crs_core.knoformer.selector import MASKED, STOP, Pools, Selector
from crs_core.training.stage import Peers, Total


@dataclass(frozen=True, slots=True)
class Lesson:
    """A turn to learn from. `key` is its own among the stage's, and `labels` are weak ones."""

    key: int
    situation: Situation
    reply: str
    labels: tuple[int, ...]


class Episodes:
    """A batch's episodes. Every worker makes every pass, if need be on a row that is unused."""

    def __init__(self, model: Knoformer, lessons: Sequence[Lesson], seed: Sequence[int]) -> None:
        self._model, self._options, self._lessons = model, model.options, lessons
        self._situations = [lesson.situation for lesson in lessons]
        self._replies = [model.prompter.reply(each.reply, each.situation) for each in lessons]
        self._random = [np.random.default_rng([*seed, lesson.key]) for lesson in lessons]
        self._all = list(range(len(lessons)))
        self.picks: list[list[int]] = [[] for _ in lessons]
        device = next(model.parameters()).device
        shape = (len(lessons), self._options.picks + 1)
        self._rewards = torch.zeros(shape, dtype=torch.float64, device=device)
        self._reply_loss, self._tokens = torch.zeros((), device=device), 0
        self._passes: list[_Pass] = []

    def by_rule(self) -> dict[str, Total]:
        """A baseline has one pass."""
        self.picks = list(map(self._model.by_rule, self._situations, self._random))
        return self._finish(self._all)

    def best(self) -> dict[str, Total]:
        """As in inference, with how often the first pick is the weak label."""
        self.picks, encoded = self._model.select(self._situations, lockstep=True)
        pairs = zip(self.picks, self._lessons, strict=True)
        agree = [tuple(picks[:1]) == each.labels[:1] for picks, each in pairs if each.labels]
        totals = self._finish(self._all, encoded)
        return totals | {"agreement": _measure(100 * sum(agree), len(agree))}

    def sampled(self, selector: Selector, peers: Peers, detached: bool) -> dict[str, Total]:
        options, everywhere = self._options, self._options.reply_passes == "all"
        guidance = options.guidance if options.weak_weight else 0
        guided = [random.random() < guidance for random in self._random]
        pools, going = selector.pools(self._situations), self._all
        steps = []
        for number in range(options.picks):
            rows = going or [0]
            with torch.set_grad_enabled(everywhere and torch.is_grad_enabled()):
                encoded = self._encode(rows)
                if everywhere:
                    self._passes.append(_Pass(number, going, encoded))
                elif options.policy_weight:  # Only an action that was drawn needs its reward.
                    places = [n for n, row in enumerate(going) if not guided[row]]
                    drawing = [going[n] for n in places]
                    self._passes.append(_Pass(number, drawing, encoded.rows(places or [0])))
            states = encoded.first.detach() if detached else encoded.first
            steps.append(self._act(selector, pools, states, going, guided))
            going = [row for row in going if len(self.picks[row]) > number]
        totals = self._finish(going if everywhere else self._all)
        return totals | self._selection_losses(steps, peers)

    def _act(
        self, selector: Selector, pools: Pools, states: Tensor, going: list[int], guided: list[bool]
    ) -> "_Step":
        policy = selector(pools, going or [0], states, self.picks)
        table, stop = policy.detach().cpu().numpy(), policy.shape[1] - 1
        actions, labels, drawn = [], [], []
        for row, odds in zip(going, table, strict=False):
            label = self._label(row)
            labels.append(label if label is not None and odds[label] > MASKED / 2 else None)
            noise = self._random[row].gumbel(size=len(self._situations[row].pool) + 1)
            sampled = int((np.append(odds[: len(noise) - 1], odds[STOP]) + noise).argmax())
            follows = guided[row] and labels[-1] is not None
            action = label if follows else STOP if sampled == len(noise) - 1 else sampled
            drawn.append(not guided[row] and int((odds > MASKED / 2).sum()) > 1)
            actions.append(stop if action in (STOP, None) else action)
            if actions[-1] != stop:
                self.picks[row].append(actions[-1])
        return _Step(policy, going, actions, labels, drawn)

    def _label(self, row: int) -> int | None:
        """The first weak label not yet taken. With `weak_picks=first` only pick one has a label."""
        if self._options.weak_picks == "first" and self.picks[row]:
            return None
        return next((n for n in self._lessons[row].labels if n not in self.picks[row]), STOP)

    def _selection_losses(self, steps: Sequence["_Step"], peers: Peers) -> dict[str, Total]:
        options, shape = self._options, (len(self._all), len(steps))
        nothing = sum((0 * step.policy[0, 0] for step in steps), self._reply_loss.new_zeros(()))
        chosen, acted = nothing.new_zeros(shape), nothing.new_zeros(shape, dtype=torch.bool)
        weak, entropy, labelled = nothing, nothing, 0
        for number, step in enumerate(steps):
            places = list(range(len(step.rows)))
            chosen[step.rows, number] = step.policy[places, step.actions]
            acted[step.rows, number] = acted.new_tensor(step.drawn)
            known = [n for n in places if step.labels[n] is not None]
            weak = weak - step.policy[known, [step.labels[n] for n in known]].sum()
            labelled += len(known)
            entropy = entropy - (step.policy.exp() * step.policy)[places].sum()
        bonus = options.exploration * options.policy_weight
        totals = {
            "weak": Total(weak, labelled, options.weak_weight),
            "entropy": Total(entropy, sum(len(step.rows) for step in steps), -bonus),
        }
        if not options.policy_weight:
            return totals
        keys = [lesson.key for lesson in self._lessons]
        advantage, spread = advantages(returns(self._rewards, options), acted, keys, peers)
        if options.normalise and spread:
            advantage = advantage / spread
        policy = nothing - (advantage.float() * chosen).sum()
        return totals | {
            "policy": Total(policy, int(acted.any(1).sum()), options.policy_weight),
            "advantage_spread": _measure(spread, 1),
        }

    def _finish(self, rows: list[int], encoded: Encoded | None = None) -> dict[str, Total]:
        """The last pass, which has every piece that was picked."""
        last = _Pass(self._options.picks, rows, encoded or self._encode(rows or [0]))
        if self._options.reply_passes == "all":
            self._score([*self._passes, last])
        else:
            if self._passes:
                with torch.no_grad():
                    self._score(self._passes, learn=False)
            self._score([last])
        return {
            "reply": Total(self._reply_loss, self._tokens),
            "reward": _measure(float(self._rewards[:, -1].sum()), len(self._all)),
            "pieces": _measure(sum(map(len, self.picks)), len(self._all)),
        }

    def _encode(self, rows: Sequence[int]) -> Encoded:
        situations = [self._situations[row] for row in rows]
        chosen = [pieces_at(self._situations[row], self.picks[row]) for row in rows]
        return self._model.encode(situations, chosen)

    def _score(self, passes: Sequence["_Pass"], learn: bool = True) -> None:
        """No pick waits for a reward, so the passes share one call to the decoder.

        A pass's reward also stands for the later passes, until one of them replaces it.
        """
        rows = [each.rows or [0] for each in passes]
        encoded = Encoded.joined([each.encoded for each in passes])
        every = self._model.dialogue.losses(encoded, [self._replies[r] for r in chain(*rows)])
        for each, losses in zip(passes, every.split(list(map(len, rows))), strict=True):
            losses, lengths = losses[: len(each.rows)], [len(self._replies[r]) for r in each.rows]
            earned = reward(losses / losses.new_tensor(lengths), self._options.gamma)
            self._rewards[each.rows, each.number :] = earned[:, None]
            if learn:
                self._reply_loss = self._reply_loss + losses.sum()
                self._tokens += sum(lengths)


@dataclass(frozen=True)
class _Pass:
    """The rows that were encoded after `number` picks."""

    number: int
    rows: list[int]
    encoded: Encoded


@dataclass(frozen=True)
class _Step:
    """One pick of the rows that were still going."""

    policy: Tensor
    rows: list[int]
    actions: list[int]
    labels: list[int | None]
    drawn: list[bool]
    """Whether the policy drew the action, and had a choice."""


def _measure(total: float, count: float) -> Total:
    return Total(torch.tensor(float(total)), count, 0)
