import json
import re
import shutil

import pytest
import torch

import crs_core
from crs_core import UserError
from crs_core.data.records import Message
from crs_core.grounding.reasons import reasons
from crs_core.grounding.records import Draft
from crs_core.inference.briefing import Brief
from crs_core.inference.pipeline import make_query
from crs_core.inference.replying import Replier
from crs_core.inference.schema import ChatQuery
from tests.toy import IDS, name

LIKES = "I love my Amber Kettle"


@pytest.fixture(scope="module")
def pipeline(bundle):
    return crs_core.load(bundle)


def ids(result):
    return sorted(item.id for item in result.items)


def test_a_named_item_is_listed_and_left_out(pipeline):
    result = pipeline.recommend(LIKES, k=50)
    assert [(m.id, m.message, LIKES[m.start : m.end]) for m in result.mentions] == [
        ("000", 0, "Amber Kettle")
    ]
    assert ids(result) == IDS[1:]
    scores = [item.score for item in result.items]
    assert scores == sorted(scores, reverse=True)
    assert sum(scores) == pytest.approx(1)
    assert ids(pipeline.recommend(LIKES, k=50, exclude_mentioned=False)) == IDS


def test_items_replace_linking(pipeline):
    for items in ([], ["007"]):
        result = pipeline.recommend([{"role": "user", "content": LIKES, "items": items}])
        assert [mention.id for mention in result.mentions] == items


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"filters": {"maker": ["QUILLWORKS"], "year": {"min": 2007}}}, ["007", "009", "011"]),
        ({"filters": {"year": {"max": 2002}}, "exclude_ids": ["001", "gone"]}, ["000", "002"]),
        ({"filters": {"year": [2003, 2004]}}, ["003", "004"]),
        ({"filters": {"maker": ["nobody"]}}, []),
    ],
)
def test_filters_are_strict(pipeline, fields, expected):
    assert ids(pipeline.recommend("anything", **fields)) == expected


def test_with_nothing_left_the_reply_says_so(pipeline):
    answer = pipeline.chat(LIKES, exclude_ids=IDS)
    assert (answer.type, answer.generator) == ("question", "plain")
    assert answer.reply.startswith("Nothing in the catalogue is left")


@pytest.mark.parametrize(
    ("messages", "fields", "message"),
    [
        ([], {}, "messages"),
        ("x" * 20_001, {}, "at most 20000"),
        ("hi", {"k": 0}, "k: "),
        ("hi", {"filters": {"makr": ["x"]}}, 'Did you mean "maker"'),
        ([{"role": "user", "content": "", "items": ["7"]}], {}, '"7" is not in the catalogue'),
    ],
)
def test_a_bad_query_is_named(pipeline, messages, fields, message):
    with pytest.raises(UserError, match=message):
        pipeline.recommend(messages, **fields)


def test_split_and_merged_messages_rank_alike(pipeline):
    split = [{"role": "user", "content": text} for text in ("Hello.", LIKES)]
    assert pipeline.recommend(split).items == pipeline.recommend(f"Hello. {LIKES}").items


def offer(bundle, text="By Quillworks, please"):
    return Brief((Message("user", text, ()),), "recommendation", "003", bundle.version)


def test_a_bundle_without_a_generator_gives_its_reasons_plainly(recommender_bundle):
    bundle = crs_core.load(recommender_bundle).bundle
    (reply,) = Replier(bundle).reply([offer(bundle)])
    facts = "Its maker is Quillworks. A sturdy piece number 003."
    assert reply.text == f"You might like Cobalt Kettle (2003). {facts}"
    assert [piece.index for piece in reply.knowledge] == [0, 2]


def test_a_moved_bundle_answers_alike_and_holds_no_pickle(pipeline, bundle, tmp_path):
    shutil.copytree(bundle, tmp_path / "copy")
    torch.manual_seed(123)
    copied = crs_core.load(f"file://{tmp_path}/copy").chat(LIKES)
    assert (copied.reply, copied.items) == (pipeline.chat(LIKES).reply, pipeline.chat(LIKES).items)
    kinds = {file.suffix or file.name for file in bundle.rglob("*") if file.is_file()}
    assert kinds == {".json", ".onnx", ".parquet", ".safetensors", ".rayignore"}


def test_a_damaged_newer_or_wrong_folder_is_refused(bundle, dataset, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "copy")
    (copy / "recommender" / "nodes.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match=r"nodes\.safetensors is missing or damaged"):
        crs_core.load(copy)
    (copy / "manifest.json").write_text(json.dumps({"crs": "bundle", "format_version": 99}))
    with pytest.raises(UserError, match="Upgrade crs"):
        crs_core.load(copy)
    with pytest.raises(UserError, match="is a dataset, not a bundle"):
        crs_core.load(dataset.folder)


PLAIN = "Its maker is Quillworks. A sturdy piece number 003."
OFFER = f"Try {name('003')}"


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (f"{OFFER}, by Quillworks. It really is a sturdy piece.", None),
        ("", f"You might like {name('003')}. {PLAIN}"),
        ("Well now.", f"Well now. You might like {name('003')}. {PLAIN}"),
        (f"{OFFER}, by Northforge.", f"You might like {name('003')}. {PLAIN}"),
        (f"{OFFER} or the Jade Teapot.", f"You might like {name('003')}. {PLAIN}"),
        (f"{OFFER}. It is a \ufffd", f"{OFFER}. {PLAIN}"),
        (f"{OFFER}. It is from 1999. Enjoy.", f"{OFFER}. {PLAIN}"),
    ],
)
def test_a_failing_sentence_ends_the_reply_plainly(pipeline, monkeypatch, draft, expected):
    def write(situations, wanted):
        return enumerate(Draft(draft, reasons(situation)) for situation in situations)

    monkeypatch.setattr(pipeline.replier.writers["knoformer"], "write", write)
    (reply,) = pipeline.replier.reply([offer(pipeline.bundle)])
    assert (reply.text, reply.generator) == (
        expected or draft,
        "plain" if expected else "knoformer",
    )


def test_a_request_picks_among_the_bundles_generators(pipeline, recommender_bundle):
    names = [None, "knoformer", "click", "plain"]
    queries = [make_query(ChatQuery, LIKES, generator=generator) for generator in names]
    drafts = [trace.draft.text for _, trace in pipeline.trace_all(queries)]
    assert drafts[0] == drafts[1]
    assert len(set(drafts)) == 3
    with pytest.raises(UserError, match=r'has no "click"\. It has: plain'):
        crs_core.load(recommender_bundle).chat(LIKES, generator="click")


def test_a_question_about_the_offered_item_gets_the_catalogues_answer(bundle):
    """The tiny generator writes noise, and its selector has hardly learnt."""
    turns = [("user", LIKES), ("assistant", f"{OFFER}."), ("user", "Who made it?")]
    messages = [{"role": role, "content": content} for role, content in turns]
    for excluded in ([], IDS):
        answer = crs_core.load(bundle).chat(messages, exclude_ids=excluded)
        assert re.search(r"maker (of Cobalt Kettle \(2003\) )?is Quillworks", answer.reply)
        assert ("catalog", "003", 0) in [(k.source, k.item, k.index) for k in answer.knowledge]
        assert answer.type == "chit-chat"


def test_a_refused_value_goes_to_the_back(pipeline):
    for maker, first in (("Northforge", IDS[1::2]), ("Quillworks", IDS[::2])):
        result = pipeline.recommend(f"Anything but {maker}", k=12)
        assert sorted(item.id for item in result.items[:6]) == first
        assert len(result.items) == 12
        assert [(c.value, c.wanted) for c in result.constraints] == [(maker.lower(), False)]
