"""The benchmarks' own rules. Spans stand in for the NER model, which would need a download."""

import pytest

from benchmarks.grounded_replies.catalog import Catalog
from benchmarks.grounded_replies.reading import Reading
from benchmarks.grounded_replies.scores import score
from benchmarks.speed.bench import CHAT_SETTINGS
from benchmarks.speed.results import Ratio
from benchmarks.speed.training import KNOFORMER
from crs_core.recipes import load_recipe

CATALOG = """id,title,year,description,genre,star
1,Harbour War,1990,A pilot called Ned guides smugglers home. Storms follow.,war|drama,Ada Vell
2,It,2001,,horror,Bo Marsh|Cy Tarn
3,Harbour War,2015,,comedy,Di Quill
4,Ada,,,comedy,Eli Roke
"""


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    path = tmp_path_factory.mktemp("films") / "catalog.csv"
    path.write_text(CATALOG)
    return Catalog(path, ["genre", "star"], ["star"])


def answer(reply, top="1", **fields):
    usual = {"request": "I like Flo Dunn", "type": "recommendation", "generator": "knoformer"}
    return {**usual, "reply": reply, "items": [{"id": top}], **fields}


@pytest.mark.parametrize(
    ("reply", "top", "names", "fact"),
    [
        ("Try Harbour War (1990).", "1", True, False),
        ("Harbour War is about war.", "1", True, True),
        ("Try Harbour War (2015), a comedy.", "1", False, False),
        ("In Harbour War, a pilot is home.", "1", True, False),
        ("In Harbour War, a pilot brings smugglers home.", "1", True, True),
        ("It is horror.", "2", False, True),
        ("Try It (2001).", "2", True, False),
        ("Try one with Ada Vell.", "4", False, False),
    ],
)
def test_naming_and_facts(catalog, reply, top, names, fact):
    scores = score([answer(reply, top)], [[]], catalog)
    assert (scores["name_top_item"], scores["give_true_fact"]) == (100 * names, 100 * fact)


@pytest.mark.parametrize(
    ("reply", "tagged", "invented"),
    [
        ("Ada Vell's Ned will please fans of Flo Dunn.", ["Ada Vell's", "Ned", "Flo Dunn"], []),
        ("It stars Bo Marsh.", [], ["Bo Marsh"]),
        ("Like It (2001), with Bo Marsh.", [], []),
        ("Harbour War (1990) has di quill.", [], ["di quill"]),
        ("With Ada Vell and Eli Roke.", [], ["Eli Roke"]),
        ("With Ada Zorn.", ["Ada Zorn"], ["Ada Zorn"]),
    ],
)
def test_invented_people(catalog, reply, tagged, invented):
    spans = [(reply.index(name), reply.index(name) + len(name)) for name in tagged]
    assert Reading(answer(reply), spans, catalog).invented() == invented


def test_shares_and_patterns(catalog):
    plot = "A pilot called Ned guides smugglers home. Storms follow."
    answers = [
        answer(f"You may like Harbour War (1990), with Ada Vell. {plot}"),
        answer("You may like Harbour War, with Ada Vell. A pilot called Ned."),
        answer("You may like It (2001), with Bo Marsh and Cy Tarn. Enjoy!", "2"),
        answer("You may like Ada.", "4", generator="plain"),
        answer("What do you like?", type="question"),
    ]
    scores = score(answers, [[]] * 5, catalog)
    assert [scores[key] for key in ("recommend", "give_true_fact", "plain")] == [80, 75, 20]
    assert scores["commonest_pattern"] == {
        "reply": {"share": 50, "pattern": "you may like <title>, with <value>. <description>."},
        "first_sentence": {"share": 75, "pattern": "you may like <title>, with <value>."},
        "first_three_words": {"share": 100, "pattern": "you may like"},
    }


def test_the_knoformer_job_does_all_the_work_of_the_baseline():
    recipe = load_recipe("knoformer-paper-seen", KNOFORMER)
    encoder, model = recipe.encoder, recipe.knoformer
    assert (encoder.tune, encoder.pooling, encoder.max_tokens) == (True, "cls", 64)
    assert (model.name, model.tune_embeddings) == ("facebook/bart-base", True)
    assert (model.picks, model.stop, model.reply_passes, model.batch) == (2, False, "all", 8)
    assert (model.context_tokens, model.reply_tokens) == (384, 48)
    assert encoder.dropout is model.dropout is None


def test_the_chat_job_picks_and_writes_as_much_as_the_baseline():
    model = load_recipe("knoformer", CHAT_SETTINGS).knoformer
    assert (model.name, model.picks, model.stop) == ("facebook/bart-base", 2, False)
    assert (model.context_tokens, model.min_reply_tokens, model.reply_tokens) == (384, 24, 24)


def test_a_ratio_is_to_the_baselines_faster_mode():
    ratio = Ratio("Work", "a second", 3, [8, 9, 20], {"fp32": [1, 1, 9], "bf16": [4, 3, 4]})
    assert "3x (2 to 5)" in str(ratio) and "met: 9 against 4 a second (bf16)" in str(ratio)
