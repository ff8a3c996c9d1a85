"""The real decoders, made to write a given text a byte at a time."""

from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import crs_core
from crs_core.bundle.folder import Bundle
from crs_core.data.records import Message
from crs_core.inference.briefing import Brief
from crs_core.inference.pipeline import make_query
from crs_core.inference.replying import Replier
from crs_core.inference.schema import ChatQuery
from tests.toy import IDS, name

NAME = name("003")
ROOM = 60


class Dictation:
    """`batches` has the number of rows in each step so far. "@" is the item's slot."""

    def __init__(self, bundle, generator, patch):
        self.replier, self.batches = Replier(bundle), []
        asked = (Message("user", "By Quillworks, please", ()),)
        self.brief = Brief(asked, "recommendation", "003", bundle.version, generator=generator)
        writer = self.replier.writers[generator]
        if generator == "click":
            model = writer._generator
            self._slot, self._end, self._width = [model.slot], model.end, model.slot + 1
            model.shortlist.fill_(True)
            model.logits = lambda states, *_: self._logits(len(states))
            patch.setattr("crs_core.click.generator.decoding._banned", lambda *_: [])
        else:
            model = writer.dialogue
            self._slot, self._end = model.tokenizer.encode("@").ids[1:], model.prompter.end
            self._width = model.tokenizer.get_vocab_size()
            rules = lambda *_: lambda ids, _: self._logits(len(ids))  # noqa: E731
            patch.setattr("crs_core.knoformer.decoding.Rules", rules)
        model.options = model.options.model_copy(update={"reply_tokens": ROOM})
        self._tokenizer = model.tokenizer

    def dictate(self, text):
        first, *rest = (self._tokenizer.encode(part).ids[1:] for part in text.split("@"))
        self._ids = [*first, *(n for part in rest for n in self._slot + part), self._end]
        self.batches.clear()

    def _logits(self, rows):
        self.batches.append(rows)
        return torch.eye(self._width)[[self._ids[len(self.batches) - 1]] * rows]

    def stream(self, text, brief=None):
        """Each part, and how many steps had been decoded when it came."""
        self.dictate(text)
        return [(part, len(self.batches)) for _, part in self.replier.stream([brief or self.brief])]


@pytest.fixture(scope="module", params=["knoformer", "click"])
def dictation(bundle, request):
    with pytest.MonkeyPatch.context() as patch:
        yield Dictation(Bundle.open(bundle), request.param, patch)


def test_a_sentence_leaves_with_the_first_token_of_the_next(dictation):
    *sentences, (reply, _) = dictation.stream("Try @. It is by Quillworks. Enjoy.")
    assert sentences == [(f"Try {NAME}.", 8), ("It is by Quillworks.", 29), ("Enjoy.", 35)]
    assert reply.text == f"Try {NAME}. It is by Quillworks. Enjoy."
    assert reply.generator == dictation.brief.generator


def test_decoding_ends_at_the_sentence_that_fails(dictation):
    *sentences, (reply, steps) = dictation.stream("Try @. It is from 1999. Enjoy it all day.")
    assert steps == len("Try @. It is from 1999. E")
    assert reply.text == " ".join(text for text, _ in sentences)
    assert ("1999" in reply.text, reply.generator) == (False, "plain")


def test_a_reply_that_runs_out_of_tokens_loses_its_unfinished_sentence(dictation):
    *_, (reply, steps) = dictation.stream('Try @. It is "sturdy." ' + "So " * ROOM)
    assert (reply.text, steps) == (f"Try {NAME}.", ROOM)


def test_an_unwanted_row_leaves_the_batch(dictation):
    dictation.dictate("Try @. Enjoy.")
    wanted = [lambda: False, lambda: True, lambda: len(dictation.batches) < 3]
    parts = list(dictation.replier.stream([dictation.brief] * 3, lambda row: wanted[row]()))
    assert dictation.batches == [2] * 3 + [1] * 11
    assert [row for row, _ in parts] == [1, 1, 1]


WORDS = ["Try", "it is", "Dr.", "Quillworks", "1999", "(", '"', "é", "。", ". ", ". ", *".!? \n"]
TEXTS = st.lists(st.sampled_from(WORDS), max_size=12).map("".join)


@settings(derandomize=True, deadline=None, max_examples=6, database=None)
@given(TEXTS, TEXTS)
def test_the_stream_says_what_checking_the_whole_draft_would(dictation, before, after):
    *sentences, (reply, _) = dictation.stream(f"{before} @{after}")
    dictation.dictate(f"{before} @{after}")
    (trace,) = dictation.replier.trace([dictation.brief])
    assert reply == trace.reply
    assert " ".join(text for text, _ in sentences) == reply.text


@pytest.mark.parametrize("dictation", ["knoformer"], indirect=True)
def test_a_slot_with_no_item_to_fill_it_fails_its_sentence(dictation):
    asking = replace(dictation.brief, type="question")
    *_, (reply, _) = dictation.stream("Hello. Have you seen @?", asking)
    assert reply.text == "Hello. What are you looking for?"


@pytest.mark.parametrize("generator", ["knoformer", "click"])
def test_unchecked_an_empty_draft_stays_empty(bundle, generator, monkeypatch):
    opened = Bundle.open(bundle)
    opened.manifest["recipe"]["chat"]["check"] = False
    dictation = Dictation(opened, generator, monkeypatch)
    asking = replace(dictation.brief, type="question")
    ((reply, _),) = dictation.stream("", asking)
    assert (reply.text, reply.generator) == ("", generator)
    *_, (reply, _) = dictation.stream("", replace(asking, generator="plain"))
    assert (reply.text, reply.generator) == ("What are you looking for?", "plain")


def test_unchecked_click_still_leaves_a_question_to_plain_sentences(bundle):
    opened = Bundle.open(bundle)
    opened.manifest["recipe"]["chat"]["check"] = False
    asked = (Message("user", f"Who is the maker of {NAME}?", ("003",)),)
    brief = Brief(asked, "chit-chat", None, opened.version, generator="click")
    (reply,) = Replier(opened).reply([brief])
    assert "Quillworks" in reply.text and reply.generator == "plain"


def test_beams_end_once_no_row_is_wanted(bundle):
    replier = Replier(opened := Bundle.open(bundle, fp32=True))
    dialogue, passes = replier.writers["knoformer"].dialogue, []
    dialogue.options = dialogue.options.model_copy(update={"beams": 2, "min_reply_tokens": 8})
    dialogue.model.register_forward_hook(lambda *_: passes.append(1))
    briefs = [Brief((Message("user", "Hi", ()),), "recommendation", "003", opened.version)] * 2
    assert list(replier.stream(briefs, lambda _: len(passes) < 2)) == []
    assert len(passes) == 2
    *_, last = replier.stream(briefs, lambda row: row == 1 or len(passes) < 4)
    assert last == (1, replier.trace(briefs[:1])[0].reply)


@pytest.fixture(scope="module")
def pipeline(bundle):
    return crs_core.load(bundle)


def test_python_streams_the_items_then_plain_sentences_then_the_whole(pipeline):
    fields = {"generator": "plain", "exclude_ids": IDS[:3] + IDS[4:]}
    ranked, *sentences, whole = pipeline.stream("By Quillworks, please", **fields)
    assert sentences == [
        f"You might like {NAME}.",
        "Its maker is Quillworks.",
        "A sturdy piece number 003.",
    ]
    assert (whole.items, whole.reply) == (ranked.items, " ".join(sentences))


def test_a_mixed_batch_gives_each_row_what_it_gets_alone(pipeline):
    """Unlike in length, options, generator and pool, so that every model has to pad."""
    long = [
        {"role": role, "content": "I love my Jade Teapot"} for role in ["assistant", "user"] * 30
    ]
    talks = ["", "👋🏽🎬", "أريد إبريقًا", "zzzz " * 3000, "Anything but Northforge", long]
    fields = [
        {},
        {"generator": "click", "k": 2},
        {"knowledge": ["We ship to Peru.", "Returns are free " * 40], "exclude_ids": ["001"]},
        {"generator": "plain", "filters": {"year": {"min": 2005}}},
        {"filters": {"maker": ["nobody"]}},
    ]
    queries = [make_query(ChatQuery, talks[n % 6], **fields[n % 5]) for n in range(12)]
    for query, (answer, trace) in zip(queries, pipeline.trace_all(queries), strict=True):
        ((alone, own),) = pipeline.trace_all([query])
        scores = {item.id: pytest.approx(item.score, abs=1e-5) for item in alone.items}
        assert [(item.id, item.score) for item in answer.items] == list(scores.items())
        assert (answer.type, answer.constraints) == (alone.type, alone.constraints)
        assert trace == own
        assert trace.reply.text
    replies = [trace.reply.text for _, trace in pipeline.trace_all(queries)]
    assert [answer.reply for answer in pipeline.chat_all(queries)] == replies
