"""Stance, wishes and conversation sense, through the pipeline."""

from dataclasses import replace

import pytest

import crs_core
from crs_core.data.records import Catalog
from crs_core.inference.pipeline import Pipeline, make_query
from crs_core.inference.schema import ChatQuery
from tests.toy import IDS, name


@pytest.fixture(scope="module")
def pipeline(recommender_bundle):
    return crs_core.load(recommender_bundle)


def talk(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def ids(result):
    return [item.id for item in result.items]


def test_a_disliked_item_pushes_down_what_resembles_it(pipeline):
    def odds(text):
        """Of an item with Amber Kettle's colour and maker, against a stranger to it."""
        scores = {item.id: item.score for item in pipeline.recommend(text, k=12).items}
        return scores["002"] / scores["011"]

    # The model hears "I hated it" each time.
    assert odds("I hated Amber Kettle") < odds("I hated it") / 2
    assert odds("I hated Amber Kettle") < odds("I loved Amber Kettle") / 2
    answer = pipeline.recommend("loved amber kettle, hated jade teapot", k=12)
    assert [(m.id, m.stance) for m in answer.mentions] == [("000", "liked"), ("008", "disliked")]
    assert not {"000", "008"} & set(ids(answer))


def test_a_disliked_items_sequel_is_not_offered(pipeline):
    bundle, catalog = replace(pipeline.bundle), pipeline.bundle.catalog
    *items, last = catalog.items
    sequel = replace(last, title="Amber Kettle 2")
    vars(bundle)["catalog"] = Catalog((*items, sequel), catalog.attributes)
    recommend = Pipeline(bundle).recommend
    assert sequel.id in ids(recommend("I loved Amber Kettle", k=12))
    assert sequel.id not in ids(recommend("I hated Amber Kettle", k=12))
    assert sequel.id in ids(recommend("I hated Amber Kettle", k=12, exclude_mentioned=False))


def test_wishes_are_kept_obeyed_and_shown(pipeline):
    answer = pipeline.recommend(talk("One by Quillworks", "From when?", "after 2006"), k=12)
    assert sorted(ids(answer)[:3]) == ["007", "009", "011"]
    assert [c.model_dump(exclude_defaults=True) for c in answer.constraints] == [
        {"attributes": ["maker"], "wanted": True, "value": "quillworks"},
        {"attributes": ["year"], "wanted": True, "min": 2007},
    ]
    scores = [item.score for item in answer.items]
    assert scores == sorted(scores, reverse=True)


def test_a_wish_empties_no_list_and_yields_to_filters(pipeline):
    assert sorted(ids(pipeline.recommend("One from the 1950s", k=12))) == IDS
    answer = pipeline.recommend("no Quillworks", filters={"maker": ["Quillworks"]})
    assert sorted(ids(answer)) == IDS[1::2]


def test_of_two_wishes_that_conflict_the_later_wins(pipeline):
    answer = pipeline.recommend(talk("One by Quillworks", "From when?", "from 2004"))
    assert ids(answer)[0] == "004"


@pytest.mark.parametrize("reply", ["Yes", "No", "seen it", "something else"])
def test_an_offer_is_not_repeated(pipeline, reply):
    first = pipeline.chat("I need a kettle")
    messages = [*talk("I need a kettle"), first.as_message(), *talk(reply)]
    second = pipeline.chat(messages, k=12)
    assert (first.type, second.type) == ("recommendation", "recommendation")
    assert first.items[0].id not in ids(second)


def test_starting_over_forgets_what_came_before(pipeline):
    before = ("No Quillworks. I love Amber Kettle", f"Try {name('002')}.")
    again = pipeline.chat(talk(*before, "Start over. I need a lamp"))
    new = pipeline.chat("I need a lamp")
    assert (again.items, again.constraints, again.reply) == (new.items, [], new.reply)
    ((_, trace),) = pipeline.trace_all([make_query(ChatQuery, talk(*before, "start over"))])
    assert (trace.situation.type, trace.situation.pool) == ("question", ())


def test_titles_on_both_sides_of_a_restart_keep_their_stance(pipeline):
    answer = pipeline.recommend("I loved Amber Kettle. Start over. I hated Jade Teapot", k=12)
    assert [(m.id, m.stance) for m in answer.mentions] == [("000", "liked"), ("008", "disliked")]
    assert answer.items == pipeline.recommend("I hated Jade Teapot", k=12).items


def test_the_papers_recipes_read_no_stance_or_wishes(pipeline):
    manifest = pipeline.bundle.manifest
    recipe = manifest["recipe"] | {"chat": {"rules": False}}
    paper = Pipeline(replace(pipeline.bundle, manifest=manifest | {"recipe": recipe}))
    answer = paper.recommend("I hated Amber Kettle. No Quillworks", k=12)
    assert (answer.constraints, answer.mentions[0].stance) == ([], "neutral")
    assert min(item.score for item in answer.items) > 1e-9
