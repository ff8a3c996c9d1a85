"""Space files, and what they mean for a recipe and a dataset."""

import math

import pytest

from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.errors import UserError
from crs_core.recipes import load_recipe
from crs_core.training.plan import plan_stages
from ray_jobs.sweep.design import Design
from tests.pools import make_pools, ordinary_chats
from tests.toy import write_files
from tune_spaces import Span, load_space, shipped_spaces


@pytest.fixture
def space(tmp_path):
    def load(text):
        (file := tmp_path / "space.yaml").write_text(text)
        return load_space(str(file))

    return load


def trained_once(space, dataset):
    design = Design.of(space, recipe := load_recipe("smoke"), dataset)
    return [p.name for p in plan_stages(recipe, dataset).stages if p.fingerprint in design.shared]


def test_the_shipped_spaces_train_once_what_they_do_not_touch(dataset):
    once = {name: trained_once(load_space(name), dataset) for name in shipped_spaces()}
    assert (
        once["selection"]
        == once["smoke"]
        == ["contrastive", "recommender", "rationales", "explainer"]
    )
    assert "knoformer" in once["relevance"] and "recommender" not in once["relevance"]
    assert not {"contrastive", "recommender", "knoformer"} & {*once["all"]}


def test_keys_may_be_nested_and_numbers_written_as_people_do(space):
    text = "\ufeffoptions:\r\n  recommender:\r\n    lr: {low: 1e-4, high: 1e-2, log: yes}\r\n"
    loaded = space(text + "    batch: [8, 16]\r\njudges: recommender\r\n")
    assert loaded.options == {
        "recommender.lr": Span(low=0.0001, high=0.01, log=True),
        "recommender.batch": [8, 16],
    }
    assert loaded.judges == ("recommender",)


def test_choices_are_read_as_the_recipe_reads_them(space, dataset):
    """YAML takes 1e-3 for text."""
    text = "options: {recommender.lr: [1e-3, 0.001, 2e-3], knoformer.weak_weight: [0, 1]}"
    design = Design.of(space(text), load_recipe("smoke"), dataset)
    assert design.options["recommender.lr"] == [0.001, 0.002]
    assert all(value in design.options[key] for key, value in design.base().items())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: [1, 2]", 'no "options"'),
        ("options: {seed: [1, 2]}\ntrails: 3", 'Did you mean "trials"'),
        ("options: {seed: 1}", "seed: there is nothing to search"),
        ("options: {seed: {low: 3, high: 1}}", "low must be below high"),
        ("options: {seed: {min: 1, max: 3}}", "seed: low: Field required"),
        ("options: {recommender.lrr: [1, 2]}", 'Did you mean "recommender.lr"'),
        ("options: {knoformer.picks: {low: 0, high: 3}}", "knoformer.picks: .* greater than"),
        ("options: {engine.zero: [1, 2]}", "changes nothing that this recipe trains"),
        ("options: {recommender.lr: [0.1]}\njudges: [knoformer]", "no stage that judges"),
        ("options: {seed: [1, 2]}\njudges: [recommender, knoformr]", 'Did you mean "knoformer"'),
    ],
)
def test_a_mistake_is_named(space, dataset, text, message):
    with pytest.raises(UserError, match=message):
        Design.of(space(text), load_recipe("smoke"), dataset)


def test_a_space_whose_stage_has_no_data_is_refused(tmp_path):
    files = write_files(tmp_path)
    prepare(Sources(catalog=files.catalog, chats=files.chats), tmp_path / "plain")
    with pytest.raises(UserError, match="the dataset has no requests"):
        Design.of(load_space("relevance"), load_recipe("smoke"), Dataset.open(tmp_path / "plain"))


def test_a_generator_alone_has_no_relevance_to_search(tmp_path):
    dataset = make_pools(tmp_path, ordinary_chats(3), ordinary_chats(2))
    with pytest.raises(UserError, match="changes nothing that this recipe trains"):
        Design.of(load_space("relevance"), load_recipe("knoformer"), dataset)


def test_several_judges_give_their_geometric_mean(dataset):
    design = Design.of(load_space("all"), load_recipe("smoke"), dataset)
    metrics = {"recommender": {"ndcg": 16}, "knoformer": {"reply": math.log(25)}}
    assert design.score(metrics) == pytest.approx(8)
