import json
import math

import pytest
from rich.console import Console

import crs_core
from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare
from crs_core.errors import UserError
from crs_core.evaluation import scores as all_scores
from crs_core.evaluation.replies import reply_scores
from crs_core.evaluation.report.page import report_page
from crs_core.evaluation.scores import examine_bundle
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import ChatQuery
from crs_core.recipes import load_recipe
from ray_jobs.cli.score_tables import score_tables
from tests.toy import train_here

FACTS = ["Owls hoot at night.", "Bees hum.", "Cats purr when fed.", "Dogs bark at the post."]


def chat(n):
    fact = FACTS[n % 4]
    question = {"role": "user", "content": f"{fact.split()[0]}{', please' * (n * 3 % 7)}? {n}"}
    reply = {"role": "assistant", "content": f"Well. {fact}", "knowledge": FACTS, "gold": [n % 4]}
    return {"id": f"c{n}", "messages": [question, reply]}


@pytest.fixture(scope="module")
def pools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pools")
    (folder / "chats").mkdir()
    for split, numbers in {"train": range(16), "valid": (16, 17), "test": range(20, 27)}.items():
        lines = (json.dumps(chat(n)) for n in numbers)
        (folder / "chats" / f"{split}.jsonl").write_text("\n".join(lines))
    prepare(Sources(chats=[str(folder / "chats")]), folder / "data")
    return Dataset.open(folder / "data")


@pytest.fixture(scope="module")
def pipeline(pools, tmp_path_factory):
    # Unchecked, so that a reply is the model's own, and tells its turn from the others.
    recipe = load_recipe("smoke", ["chat.check=false"])
    return crs_core.load(train_here(recipe, pools, tmp_path_factory.mktemp("knoformer")))


def printed(scores):
    console = Console(width=100, markup=False, highlight=False)
    with console.capture() as captured:
        console.print(*score_tables(scores), sep="\n")
    return " ".join(captured.get().split())


def test_evaluation_agrees_with_chatting_turn_by_turn(pipeline, pools, monkeypatch):
    model = pipeline.replier.writers["knoformer"]
    replies, said, hits, losses = [], [], [], []
    for question, reply in (chat(n)["messages"] for n in range(20, 27)):
        ((answer, trace),) = pipeline.trace_all(
            [make_query(ChatQuery, [question], knowledge=FACTS)]
        )
        replies.append(answer.reply)
        said.append(reply["content"])
        hits.append([piece.index in reply["gold"] for piece in answer.knowledge])
        losses.append(model.loss([trace.situation], [trace.draft], said[-1:]))
    monkeypatch.setattr("crs_core.evaluation.generation.REPLY_BATCH", 3)
    scores = examine_bundle(pipeline, pools, "test").scores
    generation, selection = scores["generation"], scores["selection"]
    assert (scores["recommendation"], scores["baselines"]) == ({}, {})
    assert "turn_type" not in scores
    assert reply_scores(replies, said).items() <= generation.items()
    assert generation["pieces"] == round(sum(map(len, hits)) / 7, 2) > 0
    loss, count = map(sum, zip(*losses, strict=True))
    assert generation["perplexity"] == pytest.approx(math.exp(loss / count), rel=1e-3)
    assert selection["first"] == round(100 * sum(any(row[:1]) for row in hits) / 7, 2)
    assert selection["any"] == round(100 * sum(map(any, hits)) / 7, 2)
    assert f"perplexity {generation['perplexity']:.1f}" in printed(scores)
    assert "random 25.0 50.0 tfidf 100.0 100.0" in printed(scores)


def test_only_a_recommender_samples_by_default(pipeline, pools, bundle, dataset, monkeypatch):
    monkeypatch.setattr(all_scores, "SAMPLE", 2)
    assert examine_bundle(pipeline, pools, "test").scores["generation"]["replies"] == 7
    assert examine_bundle(pipeline, pools, "test", replies=3).scores["selection"]["turns"] == 3
    scores = examine_bundle(crs_core.load(bundle), dataset, "test").scores
    assert scores["generation"]["replies"] == 2
    assert "recall@10" in printed(scores) and "replies: 2 knoformer" in printed(scores)


def test_without_a_recommender_a_dataset_with_items_will_do(pipeline, dataset):
    scores = examine_bundle(pipeline, dataset, "test", replies=12).scores
    assert (scores["generation"]["replies"], scores["selection"]) == (12, {})


def test_the_generator_can_be_chosen(bundle, dataset):
    click, plain = (
        examine_bundle(crs_core.load(bundle), dataset, "test", 4, name).scores["generation"]
        for name in ("click", "plain")
    )
    assert click["generator"] == "click" and "perplexity" not in click
    assert (plain["plain"], plain["f1_drafts"]) == (100, 0) and plain["f1"] > 0


def test_mistakes_name_the_choices(pipeline, pools):
    with pytest.raises(UserError, match=r'no "click"\. It has: knoformer, plain'):
        examine_bundle(pipeline, pools, "test", generator="click")
    with pytest.raises(UserError, match=r'"test-unseen" split.*one of: train, valid, test\.'):
        examine_bundle(pipeline, pools, "test-unseen")


def test_the_report_of_a_bundle_without_a_recommender_shows_replies(pipeline, pools):
    findings = examine_bundle(pipeline, pools, "test", replies=2)
    page = report_page(findings, "bundle", "data")
    assert page.count("<article>") == 2 and page.count("<svg") == 1
    assert "popularity" not in page
    chosen = [piece.text for each in findings.replied for piece in each.trace.draft.chosen]
    assert chosen and all(f'<li dir="auto">{text}' in page for text in chosen)
