import math

import pytest
import torch

from crs_core.click.losses import candidate_loss, contrastive_loss
from crs_core.click.relevance import normalise_relevance
from crs_core.recipes.options import Relevance

COSINES = torch.tensor([[0.8, 0.5, 0.1, -0.2]])
POSITIVE = torch.tensor([[True, True, False, False]])
RELEVANCE = torch.tensor([[0.5, 0.25, 0.0, 0.0]])


@pytest.mark.parametrize(
    ("form", "temperature", "expected"),
    [
        # The negatives: e^0.1 + e^-0.2 = 1.92390. With margins: e^0.3 = 1.34986, e^0.25 = 1.28403.
        ("paper", 1, -math.log(1.34986 / 3.27376 + 1.28403 / 3.20793)),
        # The negatives: e^0.2 + e^-0.4 = 1.89172. The positives: e^1.6 = 4.95303, e^1 = 2.71828.
        ("infonce", 0.5, (math.log(6.84475 / 4.95303) + math.log(4.61000 / 2.71828)) / 2),
        ("weighted", 0.5, (2 * math.log(6.84475 / 4.95303) + math.log(4.61000 / 2.71828)) / 3),
    ],
)
def test_contrastive_loss_equals_the_value_worked_out(form, temperature, expected):
    loss = contrastive_loss(COSINES, POSITIVE, RELEVANCE, form, temperature)
    assert loss.item() == pytest.approx(expected, abs=1e-4)


def pulls(form, temperature):
    """On two equally similar positives, of relevance 0.25 and 0.5, among many negatives."""
    cosines = torch.zeros(1, 100_002, requires_grad=True)
    positive = torch.arange(100_002)[None] < 2
    relevance = torch.zeros(1, 100_002)
    relevance[0, :2] = torch.tensor([0.25, 0.5])
    contrastive_loss(cosines, positive, relevance, form, temperature).sum().backward()
    return (-cosines.grad[0, :2]).tolist()


def test_more_votes_pull_harder_by_default():
    assert pulls("weighted", 1) == pytest.approx([1 / 3, 2 / 3], abs=1e-3)


def test_the_printed_equation_pulls_fewer_votes_harder():
    assert pulls("paper", 1) == pytest.approx([0.56, 0.44], abs=0.01)
    assert pulls("paper", 0.05) == pytest.approx([19.87, 0.13], abs=0.01)


def test_plain_infonce_ignores_votes():
    assert pulls("infonce", 1) == pytest.approx([0.5, 0.5], abs=1e-3)


@pytest.mark.parametrize("form", ["weighted", "paper", "infonce"])
def test_a_request_with_no_negatives_pulls_nothing(form):
    cosines = COSINES.clone().requires_grad_()
    contrastive_loss(cosines, torch.ones(1, 4, dtype=bool), RELEVANCE, form, 0.1).sum().backward()
    assert cosines.grad.tolist() == [[0, 0, 0, 0]]


def test_candidate_loss_equals_the_value_worked_out():
    logits = torch.tensor([[1.0, 2.0, 5.0], [3.0, 0.0, 1.0]]).log()
    losses = candidate_loss(logits, torch.tensor([0, 0, 1]), torch.tensor([2, 0, 2]))
    assert losses.tolist() == pytest.approx([math.log(8 / 5), math.log(8), math.log(4)])


@pytest.mark.parametrize(
    ("method", "scope", "expected"),
    [
        ("none", "request", [[0, 9, 99], [9, 0.375]]),
        ("min-max", "request", [[0.25, 0.25 + 0.25 / 11, 0.5], [0.375, 0.375]]),
        ("log", "request", [[0.25, 0.375, 0.5], [0.375, 0.375]]),
        ("rank", "request", [[0.25, 0.375, 0.5], [0.375, 0.375]]),
        ("min-max", "global", [[0.25, 0.25 + 0.25 / 11, 0.5], [0.25 + 0.25 / 11, 0.375]]),
    ],
)
def test_votes_become_relevance(method, scope, expected):
    found = normalise_relevance([[0, 9, 99], [9, None]], Relevance(method=method, scope=scope))
    assert found == [pytest.approx(row) for row in expected]


def test_rank_ignores_distances_and_log_takes_downvotes():
    ranked = normalise_relevance([[1, 2, 1000, 2]], Relevance(method="rank", range=(0, 1)))
    assert ranked == [[0, 0.5, 1, 0.5]]
    assert normalise_relevance([[-9, 0, 9]], Relevance()) == [pytest.approx([0.25, 0.375, 0.5])]
