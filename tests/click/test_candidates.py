"""Training on a sample of a large catalogue."""

import pytest
import torch
from scipy.sparse import random_array

from crs_core.click.recommender.candidates import Candidates, sampling_chances
from crs_core.click.recommender.dialogues import Dialogue, collate
from crs_core.click.recommender.incidence import times
from crs_core.click.recommender.lessons import Lesson
from crs_core.understanding.turns import Turn, turn_types
from tests.click.test_recommender import TURNS, build, predict

CPU = torch.device("cpu")


def test_chances_follow_the_weights_until_they_are_certain():
    chances = sampling_chances(torch.tensor([1.0, 90, 2, 1, 4]), 2)
    assert chances.tolist() == [0.125, 1, 0.25, 0.125, 0.5]


def test_a_samples_sum_is_the_wholes_on_average_and_leaves_out_other_dialogues_items():
    chances, values = torch.tensor([0.2, 0.5, 1, 0.3, 0.5, 0.6]), torch.arange(1.0, 7)
    sums = []
    for seed in range(1500):
        sample = Candidates.sampled(chances, [[4], [0, 3]], seed, CPU)
        sums.append(sample.offsets.exp() @ sample.of(values))
    assert torch.stack(sums).mean(0).tolist() == pytest.approx([21, 21], rel=0.03)


def test_candidates_get_the_scores_that_they_have_among_all_items(dataset):
    stage = build(dataset, "recommender.cues=[popularity, text, values, likeness, company]")
    stage.preference.cues.company.count([[3, 7], [4, 8], [4, 9, 1]])
    some = Candidates(torch.tensor([1, 3, 4, 5, 8, 10]))
    batch = collate([Dialogue(TURNS, [3, 5])], stage.index, CPU)
    scores, _ = stage.preference(batch, stage.graph(batch.nodes, some), torch.arange(2), some)
    whole = predict(stage, Dialogue(TURNS, [3, 5]))
    torch.testing.assert_close(scores, whole[:, some.rows], atol=1e-4, rtol=1e-4)


def test_a_sampled_loss_is_the_same_whoever_shares_the_batch(dataset):
    quiet = ("encoder.dropout=0", "recommender.dropout=0")
    stage = build(dataset, "recommender.candidates=3", *quiet).train()
    other = [Turn("user", "hi", ("010",)), Turn("assistant", "this", ("011",))]
    lessons = [Lesson(turns, [1], turn_types(turns)) for turns in (TURNS, other)]
    apart = sum(stage([lesson], 4)["items"].sum for lesson in lessons)
    torch.testing.assert_close(stage(lessons, 4)["items"].sum, apart)
    whole = build(dataset, *quiet).train()(lessons, 4)["items"].sum
    assert not torch.isclose(apart, whole), "or nothing was sampled"


def test_a_sparse_product_has_the_dense_ones_value_and_gradient():
    table = random_array((4, 9), density=0.3, format="csr", dtype="float32", rng=0)
    weights, pull = torch.randn(3, 4, requires_grad=True), torch.randn(3, 9)
    products = times(weights, table), weights @ torch.from_numpy(table.toarray())
    torch.testing.assert_close(*products)
    torch.testing.assert_close(*(torch.autograd.grad(each, weights, pull) for each in products))
