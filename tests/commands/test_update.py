"""`crs update`, and going on from a bundle."""

import csv
from dataclasses import replace

import pytest
import torch

import crs_core
from crs_core import UserError
from crs_core.bundle.changes import Changes
from crs_core.bundle.continuing import continued
from crs_core.bundle.folder import Bundle
from crs_core.click.recommender.carrying import _expected
from crs_core.click.recommender.nodes import NodeIndex
from crs_core.data.dataset import Dataset
from crs_core.data.prepare import prepare
from crs_core.data.records import Catalog, Item
from crs_core.recipes import load_recipe
from crs_core.training.plan import plan_stages
from tests.toy import IDS, every_stage, train_here, weights, write_files

LIKES = "I love my Amber Kettle"
NEW = {"id": "099", "title": "Violet Spade", "description": "It digs deep.", "maker": "Delving Ltd"}


@pytest.fixture(scope="module")
def frozen(dataset, tmp_path_factory):
    """As in `default`, the encoder is not tuned."""
    recipe = load_recipe("smoke", ["encoder.tune=false", *every_stage("max_steps=3")])
    return train_here(recipe, dataset, tmp_path_factory.mktemp("frozen"))


@pytest.fixture
def rows(dataset):
    with (dataset.folder.parent / "catalog.csv").open() as file:
        return list(csv.DictReader(file))


def saved(rows, name="now.csv"):
    with open(name, "w", newline="") as file:  # noqa: PTH123
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return str(name)


def scores(bundle, text=LIKES):
    return {item.id: item.score for item in crs_core.load(bundle).recommend(text, k=99).items}


def test_the_same_catalogue_in_another_order_gives_the_same_scores(crs, frozen, rows):
    printed = crs("update", frozen, "--catalog", saved(rows[::-1]), "--out", "new")
    assert "Added: 0\nChanged: 0\nRemoved: 0\nWrote new" in printed
    for text in (LIKES, "Anything by Quillworks? I had a Jade Teapot"):
        assert scores("new", text) == pytest.approx(scores(frozen, text), abs=1e-5)


def test_items_are_added_changed_and_removed_at_once(crs, frozen, rows):
    rows[2] |= {"title": "Golden Samovar", "maker": "Quillworks"}
    printed = crs("update", frozen, "--catalog", saved([*rows[2:], NEW]), "--out", "new")
    assert 'Added: 1\n  099 "Violet Spade"' in printed
    assert '002 "Golden Samovar (2002)": title, maker' in printed
    assert 'Removed: 2\n  000 "Amber Kettle (2000)"' in printed

    pipeline = crs_core.load("new")
    assert set(scores("new")) == {*IDS[2:], "099"}
    assert not pipeline.recommend(LIKES).mentions
    named = pipeline.recommend("I own a Violet Spade and a Golden Samovar").mentions
    assert [mention.id for mention in named] == ["099", "002"]
    for generator in ("knoformer", "click", "plain"):
        answer = pipeline.chat("Recommend something by Delving Ltd", generator=generator)
        assert answer.items[0].id == "099" and "Violet Spade" in answer.reply
    assert "Delving Ltd" in answer.reply


def test_an_item_that_comes_back_has_the_text_vector_that_training_gave_it(crs, frozen, rows):
    crs("update", frozen, "--catalog", saved(rows[1:]), "--out", "new")
    crs("update", "new", "--catalog", saved(rows), "--out", "new", "--overwrite")
    before, after = (weights(Bundle.open(each).folder) for each in (frozen, "new"))
    key = ("nodes.safetensors", "text")
    torch.testing.assert_close(after[key], before[key], atol=0.03, rtol=0)  # bf16's precision
    assert not after["graph.safetensors", "residual"][0].any()
    assert after["preference.safetensors", "cues.assumed"].nonzero().tolist() == [[0]]


def test_a_conversation_outlives_the_items_that_it_named(crs, frozen, rows):
    crs("update", frozen, "--catalog", saved(rows[1:]), "--out", "new")
    crs("update", "new", "--catalog", saved(rows[2:]), "--out", "newer")
    pipeline = crs_core.load("newer")
    answer = pipeline.chat([{"role": "user", "content": "More?", "items": ["000", "001", "005"]}])
    assert [mention.id for mention in answer.mentions] == ["005"]
    with pytest.raises(UserError, match='"never" is not in the catalogue'):
        pipeline.recommend([{"role": "user", "content": "More?", "items": ["never"]}])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows[3:], "would remove 3 of the 12 items"),
        (
            lambda rows: [row | {"id": str(int(row["id"]))} for row in rows],
            'had "000", and has "0"',
        ),
        (
            lambda rows: [a | {"id": b["id"]} for a, b in zip(rows, rows[::-1], strict=True)],
            "another id",
        ),
        (lambda rows: [rows[0], *(r | {"description": ""} for r in rows[1:])], "1 of them still"),
    ],
)
def test_a_large_loss_needs_the_flag(crs, frozen, rows, tmp_path, change, message):
    command = ("update", frozen, "--catalog", saved(change(rows)), "--out", "new")
    assert message in crs(*command)
    assert not (tmp_path / "new").exists()
    assert crs(*command, "--allow-removals").endswith("Wrote new\n")


def test_a_price_that_would_break_range_filters_is_refused():
    def priced(*prices):
        items = (Item(str(n), f"T{n}", attributes={"price": (p,)}) for n, p in enumerate(prices))
        return Catalog(tuple(items), ("price",))

    Changes.between(priced("1", "2"), priced("3", "n/a")).check_losses()
    with pytest.raises(UserError, match='price "from 5" is not one clear number'):
        Changes.between(priced("1", "2"), priced("1", "from 5")).check_losses()


def test_a_new_item_is_taken_to_be_as_popular_as_those_with_its_values(dataset):
    index = NodeIndex(dataset.catalog)
    mentions, known = torch.tensor([0, 0, *[50, 2] * 5]).numpy(), (torch.arange(12) > 1).numpy()
    popular, obscure = _expected(mentions, known, index)[:2]
    assert 2 < obscure < 11 < popular < 50


def test_training_goes_on_from_the_bundles_weights_on_a_changed_catalogue(frozen, rows, tmp_path):
    sources = replace(
        write_files(tmp_path), catalog=saved([NEW | {"year": ""}, *rows[1:]], tmp_path / "now.csv")
    )
    prepare(sources, tmp_path / "data")
    dataset, still = Dataset.open(tmp_path / "data"), every_stage("lr=1e-9", "pretrained_lr=1e-9")
    recipe = continued(Bundle.open(frozen), None, ["seed=1", *still])
    assert [p.name for p in plan_stages(recipe, dataset).stages] == [
        "recommender",
        "explainer",
        "knoformer",
    ]
    child = train_here(recipe, dataset, tmp_path, parent=frozen)
    assert Bundle.open(child).removed == {"000"}
    before, after = weights(frozen), weights(child)
    key = ("graph.safetensors", "residual")
    torch.testing.assert_close(after[key][1:12], before[key][1:12])
    counted = ("residual", "nodes", "text", "shortlist", "cues.company", "cues.assumed")
    for key in (key for key in before if not key[1].startswith(counted)):
        torch.testing.assert_close(after[key], before[key], msg=str(key))


def test_going_on_refuses_other_models(crs, frozen, dataset):
    command = ("train", "default", "--from", frozen, "--data", dataset.folder, "--out", "out")
    assert "--from can't change encoder.name: the bundle has tiny" in crs(*command)
    assert "--from BUNDLE" in crs("train", *command[4:], "--set", "parent=x")
