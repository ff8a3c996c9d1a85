"""Replies that own up to missing the request, and requests for one title."""

import pytest

import crs_core
from crs_core.grounding.plain import NOTHING_FITS
from tests.toy import name

IMPOSSIBLE = "One by Northforge from 2011"


@pytest.fixture(scope="module")
def pipeline(bundle):
    return crs_core.load(bundle)


@pytest.mark.parametrize("generator", ["plain", "click", "knoformer"])
def test_a_miss_is_said_first_and_once(pipeline, generator):
    ranked, *sentences, answer = pipeline.stream(IMPOSSIBLE, generator=generator)
    assert ranked.nothing_fits and sentences[0] == NOTHING_FITS
    assert " ".join(sentences) == answer.reply and answer.reply.count(NOTHING_FITS) == 1
    assert name(answer.items[0].id) in answer.reply


@pytest.mark.parametrize(
    ("texts", "fields", "missed"),
    [
        (["One by Quillworks from 2011"], {}, False),
        (["One by Quillworks from 2011"], {"exclude_ids": ["011"]}, True),
        (["Nothing by Quillworks"], {"filters": {"maker": ["Quillworks"]}}, True),
        ([IMPOSSIBLE, f"Try {name('010')}.", "Something else"], {}, False),
    ],
)
def test_only_a_miss_of_the_last_message_is_said(pipeline, texts, fields, missed):
    talk = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    reply = pipeline.chat(talk, generator="plain", **fields).reply
    assert reply.startswith(NOTHING_FITS if missed else "You might like")


@pytest.mark.parametrize("generator", ["plain", "click", "knoformer"])
def test_asking_for_a_title_is_answered_about_it(pipeline, generator):
    reply = pipeline.chat("Do you have the Jade Teapot?", generator=generator).reply
    assert reply == f"{name('008')} is in the catalogue. A sturdy piece number 008."


@pytest.mark.parametrize("text", ["anything like Jade Teapot", "any Jade Teapot rivals"])
def test_asking_for_its_like_is_still_a_request(pipeline, text):
    assert pipeline.recommend(f"Do you have {text}?").type == "recommendation"
