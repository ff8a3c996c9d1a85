import math

import pytest

from crs_core.evaluation.replies import f1_interval, reply_scores, tokens


def test_tokens_split_off_every_full_stop_and_clitic():
    assert tokens("I don't know. It's $3.50, Bob!") == [
        *("i", "do", "n't", "know", "."),
        *("it", "'s", "$", "3.50", ",", "bob", "!"),
    ]


def test_reply_metrics_equal_the_values_worked_out():
    scores = reply_scores(["The cat sat.", "the cat ran"], ["A cat sat.", "dogs bark loud"])
    assert scores == pytest.approx(
        {
            "f1": 100 * 2 * 3 / 14,
            "f1_parlai": 50,
            "bleu-1": 100 * 3 / 7,
            "bleu-2": 100 * (3 / 7 * 2 / 5) ** (1 / 2),
            "bleu-3": 100 * (3 / 7 * 2 / 5 * 1 / 3) ** (1 / 3),
            "bleu": 0,
            "div-1": 100 * 5 / 7,
            "div-2": 80,
            "dist-2": 75,
            "dist-3": 100,
            "dist-4": 0,
        },
        abs=0.01,
    )


def test_bleu_penalises_a_short_reply():
    scores = reply_scores(["a b c d"], ["a b c d e f"])
    assert scores["bleu"] == pytest.approx(100 * math.exp(1 - 6 / 4), abs=0.01)


def test_empty_replies_score_nothing():
    assert set(reply_scores(["", ""], ["Hello there.", "?"]).values()) == {0}


def test_the_interval_resamples_conversations_and_not_turns():
    replies, references = ["yes"] * 40, ["yes", "no"] * 20
    assert f1_interval(replies, references, [n // 2 for n in range(40)]) == [50, 50]
    assert f1_interval(replies, references, [n % 2 for n in range(40)]) == [0, 100]
