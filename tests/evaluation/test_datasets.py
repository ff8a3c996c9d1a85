"""Datasets that the bundle wasn't trained on, and what the output says of them."""

from dataclasses import replace
from html.parser import HTMLParser

import pytest

import crs_core
from crs_core.data.dataset import Dataset, write_dataset
from crs_core.data.records import Catalog, Conversation, Item, Message
from crs_core.errors import UserError
from crs_core.evaluation.report.page import report_page
from crs_core.evaluation.scores import examine_bundle
from ray_jobs.cli.score_tables import score_tables

MARKUP = '<script>alert("&amp;")</script> {{ 7 * 7 }} <img src=x>'


class Page(HTMLParser):
    def __init__(self, findings):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(report_page(findings, MARKUP, "data"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def pipeline(recommender_bundle):
    return crs_core.load(recommender_bundle)


@pytest.fixture
def shop(dataset, tmp_path):
    def make(items, *chats):
        write_dataset(tmp_path, Catalog(items, ("maker",)), dataset.usage, chats)
        return Dataset.open(tmp_path)

    return make


def chat(named, offered):
    messages = Message("user", MARKUP, named), Message("assistant", "Try it.", offered)
    return Conversation("c", messages, "test")


def sentences(scores):
    return " ".join(part for part in score_tables(scores) if isinstance(part, str))


def test_a_catalogue_alone_is_scored_on_practice_chats(pipeline, dataset, shop, monkeypatch):
    monkeypatch.setattr("crs_core.evaluation.cases.PRACTICE_CHATS", 4)
    findings = examine_bundle(pipeline, shop(dataset.catalog.items), "test")
    assert findings.scores["synthetic"] is True
    assert findings.scores["recommendation"]["new"]["cases"] >= 4
    for output in (sentences(findings.scores), Page(findings).text):
        assert "made from the catalogue. The scores don't predict" in output
        assert "only the catalogue's order" in output


def test_removed_items_are_left_out_and_counted(pipeline, dataset, shop):
    items = (*dataset.catalog.items, Item("gone", "Onyx Ladle", attributes={"maker": ()}))
    chats = chat(("gone", "001"), ("002",)), chat(("003",), ("gone", "004")), chat((), ("gone",))
    findings = examine_bundle(pipeline, shop(items, *chats), "test")
    assert findings.scores["synthetic"] is False
    assert findings.scores["left_out"] == {"items": 1, "mentions": 3, "cases": 2}
    cases = [(case.turn.named, case.target) for case in findings.ranked.own]
    assert cases == [(("001",), "002"), (("003",), "004")]
    assert "left out: 3. Cases: 2." in sentences(findings.scores)

    page = Page(findings)
    assert page.text.count(MARKUP) == 4  # The title, the heading and two examples.
    assert "svg" in page.tags and not page.tags & {"script", "img", "link"}
    assert all(link.startswith("#") for link in page.links)


def test_another_catalogue_with_the_same_ids_is_refused(pipeline, dataset, shop):
    items = tuple(replace(item, title=f"Sofa {item.id}") for item in dataset.catalog.items)
    with pytest.raises(UserError, match="Only 0 of the dataset's 12 items are in the bundle"):
        examine_bundle(pipeline, shop(items, chat((), ("001",))), "test")


def test_chats_that_name_nothing_give_no_verdict(pipeline, dataset, shop):
    findings = examine_bundle(pipeline, shop(dataset.catalog.items, chat((), ())), "test")
    for output in (sentences(findings.scores), Page(findings).text):
        assert "new: no cases" in output and "This bundle" not in output


def test_a_missing_pretrained_encoder_costs_only_its_baseline(recommender_bundle, dataset, shop):
    pipeline = crs_core.load(recommender_bundle)
    pipeline.bundle.manifest["recipe"]["encoder"]["name"] = "./no/such/model"
    scores = examine_bundle(
        pipeline, shop(dataset.catalog.items, chat((), ("001",))), "test"
    ).scores
    assert list(scores["baselines"]) == ["popularity", "repeat", "co-occurrence", "bm25"]
    assert "The encoder baseline was skipped. Can't load" in sentences(scores)
