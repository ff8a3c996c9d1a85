from dataclasses import replace

import pytest
from hypothesis import given, settings, strategies

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import prepare
from crs_core.errors import UserError
from crs_core.recipes import load_recipe
from crs_core.sections import Schedule
from crs_core.training.batches import BatchPlan
from crs_core.training.plan import plan_stages
from tests.toy import write_files

ALL = ["contrastive", "recommender", "rationales", "explainer", "knoformer"]
BOTH = "generators=knoformer,click"


def fingerprints(dataset, *changes, recipe="default"):
    plan = plan_stages(load_recipe(recipe, [BOTH, *changes]), dataset)
    return {stage.name: stage.fingerprint for stage in plan.stages}


@pytest.mark.parametrize(
    ("ablation", "left_out"),
    [
        ("pretraining=false", ["contrastive", "rationales"]),
        ("contrastive.enabled=false", ["contrastive"]),
        ("rationales.enabled=false", ["rationales"]),
        ("generators=[]", ["rationales", "explainer", "knoformer"]),
        ("generators=[knoformer]", ["rationales", "explainer"]),
        ("generators=click", ["knoformer"]),
    ],
)
def test_one_option_leaves_stages_out(dataset, ablation, left_out):
    assert list(fingerprints(dataset, ablation)) == [s for s in ALL if s not in left_out]


@pytest.mark.parametrize(
    ("change", "affected"),
    [
        ("contrastive.loss=infonce", ["contrastive", "recommender"]),
        ("recommender.lr=0.5", ["recommender"]),
        ("click.cross_attention=false", ["rationales", "explainer"]),
        ("knoformer.picks=1", ["knoformer"]),
        ("seed=1", ALL),
        ("engine.zero=2", []),
    ],
)
def test_a_change_alters_the_fingerprints_that_depend_on_it(dataset, change, affected):
    before, after = fingerprints(dataset), fingerprints(dataset, change)
    assert [stage for stage in ALL if before[stage] != after[stage]] == affected


def test_without_requests_default_skips_pretraining_and_the_paper_refuses(tmp_path):
    prepare(replace(write_files(tmp_path), requests=[]), tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    assert list(plan_stages(load_recipe("default", [BOTH]), dataset).skipped) == ["rationales"]
    unpractised = load_recipe("default", [BOTH, "contrastive.practice=0"])
    assert list(plan_stages(unpractised, dataset).skipped) == ALL[:3:2]
    with pytest.raises(UserError, match="contrastive stage needs requests"):
        fingerprints(dataset, recipe="click-paper")


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(strategies.lists(strategies.integers(0, 50), min_size=1), strategies.integers(1, 9))
def test_each_epoch_holds_each_example_once_and_any_step_can_be_looked_up(lengths, size):
    plan = BatchPlan(lengths, Schedule(batch=size, epochs=2), seed=3)
    batches = [plan[step] for step in range(plan.steps)]
    for epoch in (batches[: plan.steps // 2], batches[plan.steps // 2 :]):
        assert sorted(n for batch in epoch for n in batch) == list(range(len(lengths)))
    assert BatchPlan(lengths, Schedule(batch=size), seed=3)[plan.steps - 1] == batches[-1]


def test_chats_that_name_no_item_are_refused_unless_practice_stands_in(tmp_path):
    sources = write_files(tmp_path)
    (tmp_path / "catalog.csv").write_text("id,title,maker\n1,Something Else,Nobody")
    prepare(replace(sources, requests=[], graph=None), tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    assert "recommender" in fingerprints(dataset)
    with pytest.raises(UserError, match="in which the assistant names a catalogue item"):
        fingerprints(dataset, "recommender.practice=0")
