"""Practice chats, and training that has little else."""

from collections import Counter
from dataclasses import replace

import pytest

import crs_core
from crs_core.click.recommender.lessons import lessons
from crs_core.data.dataset import Dataset
from crs_core.data.popularity import prior_mentions
from crs_core.data.prepare import Sources, prepare
from crs_core.data.records import Catalog, Item
from crs_core.evaluation import closing
from crs_core.evaluation.closing import closing_words
from crs_core.practice.chats import practice_chats
from crs_core.recipes import load_recipe
from tests.toy import train_here

TINTS = ["Ochre", "Teal", "Mauve", "Umber", "Sepia"]


def shelf(**fields):
    items = (Item(str(n), f"No{n}", attributes={"tint": (TINTS[n % 5],)}) for n in range(40))
    return Catalog(
        tuple(replace(i, **{k: f(i) for k, f in fields.items()}) for i in items), ("tint",)
    )


def offers(chats):
    return [m.items[0] for c in chats for m in c.messages if m.role == "assistant" and m.items]


def test_the_first_offer_fits_the_request_and_none_is_repeated():
    catalog, checked = shelf(), 0
    for chat in practice_chats(catalog, 200, 0):
        assert len(set(offers([chat]))) == len(offers([chat])) > 0
        n, offer = next((n, m) for n, m in enumerate(chat.messages) if m.role != "user" and m.items)
        asked = chat.messages[n - 1]
        tints = {tint.lower() for tint in TINTS if tint in asked.content}
        tints |= {catalog[item].values[0] for item in asked.items}
        assert tints <= set(catalog[offer.items[0]].values)
        checked += len(tints)
    assert checked > 150


def test_items_without_attributes_go_together_by_their_words():
    catalog = shelf(description=lambda item: f"Quite {item.values[0]}ish", attributes=lambda _: {})
    asked = [
        (message.items[0], answer.items[0])
        for chat in practice_chats(replace(catalog, attributes=()), 100, 0)
        for message, answer in zip(chat.messages, chat.messages[1:], strict=False)
        if message.role == "user" and message.items
    ]
    assert len(asked) > 20 and all(int(liked) % 5 == int(offer) % 5 for liked, offer in asked)


def test_popular_items_are_offered_more_and_an_empty_cell_gets_the_median():
    catalog = shelf(popularity=lambda item: {"0": None, "1": 41**2}.get(item.id, 1))
    assert prior_mentions(catalog)[:3].tolist() == pytest.approx([1.5, 61.5, 1.5])
    (first, often), (_, next_most) = Counter(offers(practice_chats(catalog, 200, 0))).most_common(2)
    assert first == "1" and often > 3 * next_most


def test_practice_makes_up_for_few_chats_but_is_never_counted_or_validated_on(dataset):
    def practice(split, recommendations):
        counts = dataset.counts | {"recommendations": recommendations}
        found = lessons(load_recipe("smoke"), replace(dataset, counts=counts), split)
        return [lesson for lesson in found if lesson.chat < 0]

    assert [len(practice("train", count)) for count in (0, 500, 1000)] == [40, 20, 0]
    assert not any(lesson.counted for lesson in practice("train", 0))
    assert not practice("valid", 0)


def test_a_catalogue_alone_makes_a_bundle_that_recommends_and_explains(tmp_path, monkeypatch):
    rows = (f"{n},Vase{n},{TINTS[n % 5]},{900 if n == 7 else 1}" for n in range(40))
    (tmp_path / "shop.csv").write_text("\n".join(["id,title,tint,popularity", *rows]))
    prepare(Sources(catalog=str(tmp_path / "shop.csv"), attributes=["tint"]), tmp_path / "data")
    dataset = Dataset.open(tmp_path / "data")
    recipe = load_recipe("smoke", ["encoder.tune=false", "knoformer.max_steps=2"])
    pipeline = crs_core.load(train_here(recipe, dataset, tmp_path))
    assert pipeline.recommend("What would you recommend?").items[0].id == "7"
    answer = pipeline.chat(
        "I loved Vase3. What would you recommend?", filters={"tint": ["umber", "teal"]}
    )
    assert int(answer.items[0].id) % 5 == 3
    assert answer.items[0].title in answer.reply
    assert pipeline.bundle.manifest["synthetic"]
    monkeypatch.setattr(closing, "MOST_CHATS", 20)
    assert next(closing_words(pipeline, dataset)).startswith("On practice chats (synthetic): ")


def test_training_says_plainly_that_it_lost(recommender_bundle, dataset, monkeypatch):
    pipeline = crs_core.load(recommender_bundle)
    answers = pipeline.recommend_all
    monkeypatch.setattr(
        pipeline,
        "recommend_all",
        lambda queries: (a.model_copy(update={"items": a.items[-2:]}) for a in answers(queries)),
    )
    first, *_, last = closing_words(pipeline, dataset)
    assert "loses to popularity" in first and last.startswith("It lost.")
