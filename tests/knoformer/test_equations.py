import math
from dataclasses import replace

import pytest
import torch

from crs_core.data.records import Catalog
from crs_core.grounding.situations import Situations
from crs_core.knoformer.encoded import Encoded
from crs_core.knoformer.episodes import Episodes, Lesson
from crs_core.knoformer.model import Knoformer
from crs_core.pretrained import load_pretrained
from crs_core.recipes import load_recipe
from crs_core.training.stage import Peers
from crs_core.understanding.turns import Turn
from tests.pools import FACTS

SITUATION = Situations(Catalog(()))([Turn("user", "Owls?")], None, None, FACTS[:3])


def build(picks):
    torch.manual_seed(0)
    settings = ["encoder.name=tiny", "knoformer.name=tiny", f"knoformer.picks={picks}"]
    return Knoformer.pretrained(load_recipe("knoformer-paper-seen", settings)).eval()


def wide(rows):
    return torch.nn.functional.pad(torch.tensor(rows, dtype=torch.float), (0, 30))


@torch.no_grad()
def test_a_pieces_key_is_the_encoders_first_state_on_it_alone():
    (keys,) = build(1).selector.pools([SITUATION]).keys
    torch.manual_seed(0)
    bert, tokenizer = load_pretrained("tiny", "encoder", None)
    for text, key in zip(FACTS[:3], keys, strict=True):
        states = bert.eval()(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state
        torch.testing.assert_close(key, states[0, 0])


@pytest.fixture
def planted(monkeypatch):
    """Its keys are (1, 0), (0, 1) and (1, 1), and W takes a state (a, b) to (b, 2a)."""
    model = build(2)
    pools = replace(model.selector.pools([SITUATION]), keys=wide([[[1, 0], [0, 1], [1, 1]]]))
    monkeypatch.setattr(model.selector, "pools", lambda _: pools)
    model.selector.bilinear.weight.data[:2] = wide([[0, 1], [2, 0]])
    return model, pools


@pytest.mark.parametrize(("taken", "odds"), [([], [3, 4, 12, 0]), ([2], [3, 4, 0, 0])])
def test_the_policy_is_a_bilinear_softmax_over_the_pieces_that_are_left(planted, taken, odds):
    model, pools = planted
    policy = model.selector(pools, [0], wide([[math.log(2), math.log(3)]]), [taken])
    assert policy[0].exp().tolist() == pytest.approx([each / sum(odds) for each in odds])


def test_each_pick_is_the_best_given_the_picks_before_it(planted, monkeypatch):
    model, _ = planted
    # The logits are (-2, 2, 0) at first, so that piece 2 is second best. Then they are (1, -2, -1).
    states = {(): [1, -2], (1,): [-1, 1], (1, 0): [0, 0]}

    def encode(_, chosen):
        return Encoded.of([wide([states[tuple(piece.index for piece in chosen[0])]])])

    monkeypatch.setattr(model, "encode", encode)
    assert model.select([SITUATION])[0] == [[1, 0]]


@pytest.fixture
def step(monkeypatch):
    """Two turns with the policy (1/2, 1/4, 1/4), weak labels 0 and 1, and returns 5 and 1."""
    model = build(1)
    logits = torch.tensor([[math.log(2), 0, 0, -1e4]] * 2, requires_grad=True)
    model.selector.register_forward_hook(lambda *_: logits.log_softmax(1))
    monkeypatch.setattr(
        "crs_core.knoformer.episodes.returns", lambda *_: torch.tensor([[5.0], [1]])
    )
    lessons = [Lesson(n, SITUATION, "Rain.", (n,)) for n in range(2)]
    episodes = Episodes(model, lessons, [0])
    return episodes.sampled(model.selector, Peers(), detached=False), episodes.picks, logits


def test_the_policys_gradient_is_the_advantage_times_that_of_the_picks_log_probability(step):
    totals, picks, logits = step
    (gradient,) = torch.autograd.grad(totals["policy"].sum, logits)
    # The baseline is 3. The gradient of log π(a) is 1 at a, less π.
    for row, (pick,), advantage in zip(gradient, picks, (2, -2), strict=True):
        expected = [-advantage * ((n == pick) - p) for n, p in enumerate([0.5, 0.25, 0.25, 0])]
        assert row.tolist() == pytest.approx(expected)


def test_the_weak_loss_is_the_labels_surprise_and_weighs_lambda(step):
    totals = step[0]
    assert totals["weak"].sum.item() == pytest.approx(math.log(2) + math.log(4))
    weights = {name: total.weight for name, total in totals.items() if total.weight}
    assert weights == {"reply": 1, "policy": 1, "weak": 0.3}
    # Five bytes and the end, in each of two passes of two turns.
    assert [totals[name].count for name in weights] == [6 * 2 * 2, 2, 2]
