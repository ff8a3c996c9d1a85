import random

import pytest
import torch

import crs_core
from crs_core.errors import UserError
from crs_core.knoformer.stage import KnoformerStage
from crs_core.recipes import load_recipe
from crs_core.training.plan import plan_stages
from crs_core.training.stage import Peers
from ray_jobs.training.engine import Engine
from tests.pools import ALONE, PAPER_SHAPE, chat, make_pools, odd_chats, ordinary_chats
from tests.toy import train_here, weights


def recipe(*settings, base=()):
    return load_recipe("smoke", [*ALONE, *base, *(f"knoformer.{s}" for s in settings)])


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    return make_pools(tmp_path_factory.mktemp("pools"), [*ordinary_chats(18), *odd_chats()])


def planted(draw):
    """The reply is the values of pieces A and B, among six. No piece shares a word with it."""
    values = [draw.choice(letters) for letters in ("pq", "PQ", "rs", "tu", "vw", "xy")]
    pool = [kind * 7 + value * 7 for kind, value in zip("ABCDEF", values, strict=True)]
    return chat("?", "".join(values[:2]), draw.sample(pool, 6))


# The selector reads a piece's kind alone. If it saw the values, it could tell the generator one of
# them by leaving that piece out.
BLIND = [*PAPER_SHAPE, "encoder.tune=false", "encoder.pooling=mean", "encoder.max_tokens=8"]


def test_reward_alone_teaches_the_policy_to_pick_both_pieces(tmp_path):
    draw = random.Random(0)
    dataset = make_pools(tmp_path, [planted(draw) for _ in range(320)])
    settings = ["weak_weight=0", "batch=16", "min_steps=160", "max_steps=160", "validations=1"]
    settings += ["gains=true", "exploration=0.7", "policy_weight=0.02"]
    settings += ["lr=0.001", "pretrained_lr=0.005"]
    fresh = [planted(draw) for _ in range(30)]

    def both_picked(folder, *changes):
        trained = recipe(*settings, "reply_tokens=8", *changes, base=BLIND)
        pipeline = crs_core.load(train_here(trained, dataset, tmp_path / folder))
        answers = [pipeline.chat(m[:1], knowledge=m[1]["knowledge"]) for m in fresh]
        return sum({piece.text[0] for piece in a.knowledge} == {"A", "B"} for a in answers)

    assert both_picked("rewarded") >= 28
    assert both_picked("unrewarded", "policy_weight=0", "max_steps=5") <= 6


def test_gold_never_changes_training(tmp_path):
    golds = {
        "right": lambda pool, fact: pool.index(fact),
        "wrong": lambda *_: 0,
        "absent": lambda *_: None,
    }
    trained, labelled = [], []
    for name, gold in golds.items():
        chats = list(ordinary_chats(24, gold))
        dataset = make_pools(tmp_path / name, chats[:16], chats[16:])
        labelled.append(tuple(chat.messages[1].gold for chat in dataset.chats("train")))
        trained.append(weights(train_here(recipe("max_steps=4"), dataset, tmp_path / name)))
    assert len(set(labelled)) == 3
    for other in trained[1:]:
        torch.testing.assert_close(other, trained[0], atol=0, rtol=0)


ABLATIONS = [
    "selection=random",
    "selection=tfidf",
    "selection=tfidf-20",
    "selection=none",
    "weak_weight=0",
    "policy_weight=0",
    "alternate=1",
    "reward=episode",
]


def lessons(stage):
    return stage.examples(stage.recipe, stage.dataset)[0]


def gradients(dataset, trained, step=0):
    torch.manual_seed(0)
    stage = KnoformerStage(trained, dataset, Peers()).train()
    for parameter in stage.parameters():  # Off the zeros that would hide the other gradients.
        parameter.data += 0.01 * torch.randn_like(parameter)
    Engine(stage)
    totals = stage(lessons(stage)[:8], step)
    sum(total.weight * total.sum for total in totals.values()).backward()
    return {name: p.grad for name, p in stage.named_parameters() if p.requires_grad}


@pytest.fixture(scope="module")
def whole(pools):
    return gradients(pools, recipe("normalise=true", base=PAPER_SHAPE))


@pytest.mark.parametrize("ablation", ABLATIONS)
def test_each_ablation_is_one_option_that_changes_the_step(pools, whole, ablation):
    ablated = gradients(pools, recipe("normalise=true", ablation, base=PAPER_SHAPE))
    assert all(gradient.isfinite().all() for gradient in ablated.values())
    assert ablated.keys() != whole.keys() or any(
        not torch.allclose(ablated[name], whole[name]) for name in whole
    )


def test_recomputing_changes_no_gradient_even_with_dropout(pools):
    kept, recomputed = (
        gradients(pools, recipe("dropout=0.1", base=[*PAPER_SHAPE, f"engine.{flag}"]))
        for flag in ("recompute=false", "recompute=true")
    )
    torch.testing.assert_close(recomputed, kept)


def test_alternating_gives_each_part_its_own_steps(pools):
    for step, part in enumerate(["dialogue", "selector"]):
        moved = gradients(pools, recipe("alternate=1", base=PAPER_SHAPE), step)
        assert {name.split(".")[1] for name, gradient in moved.items() if gradient.any()} == {part}


@pytest.mark.parametrize("base", [[], PAPER_SHAPE], ids=["default", "paper"])
def test_every_parameter_gets_a_gradient_whatever_the_pool(pools, base):
    """Sharding breaks if one worker's batch leaves a parameter unused."""
    stage = KnoformerStage(recipe("picks=3", base=base), pools, Peers()).train()
    for lesson in lessons(stage)[17:]:
        stage.zero_grad()
        sum(total.weight * total.sum for total in stage([lesson], 0).values()).backward()
        trained = [p for p in stage.parameters() if p.requires_grad]
        assert all(p.grad is not None and p.grad.isfinite().all() for p in trained)


def test_without_a_catalogue_only_knoformer_is_planned(pools):
    assert [s.name for s in plan_stages(load_recipe("default"), pools).stages] == ["knoformer"]
    with pytest.raises(UserError, match="needs a catalogue"):
        plan_stages(load_recipe("recommender"), pools)


class Replayed(Peers):
    """Lets shares run one after another: the second time round, each sees what all have given."""

    def __init__(self):
        self.given = []

    def gather(self, value):
        self.given.append(value)
        return self.given


@pytest.mark.parametrize("base", [[], PAPER_SHAPE], ids=["default", "paper"])
def test_the_shares_gradients_add_up_to_the_batchs(pools, base):
    torch.manual_seed(0)
    trained = recipe(
        "prior=true", "stop=true", "picks=3", "guidance=0.3", base=["encoder.dropout=0", *base]
    )
    stage = KnoformerStage(trained, pools, Replayed()).train()
    for parameter in stage.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    batch, parameters = lessons(stage)[14:23], [*stage.model.selector.parameters()]

    def gradient(*shares):
        for _ in range(2):
            totals = [total for share in shares for total in stage(share, 0).values()]
        return torch.autograd.grad(sum(t.weight * t.sum for t in totals), parameters)

    split = gradient(batch[:4], batch[4:5], batch[5:])
    torch.testing.assert_close(split, gradient(batch), atol=1e-4, rtol=1e-3)
