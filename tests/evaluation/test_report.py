import math
from types import SimpleNamespace

import pytest

from crs_core.errors import UserError
from crs_core.evaluation.recall import Case, lead
from crs_core.evaluation.report.destination import report_place
from crs_core.evaluation.report.examples import bad_cases, good_cases
from crs_core.evaluation.report.plots import bands
from crs_core.evaluation.summary import verdict


def cases(ranks):
    return [Case(SimpleNamespace(conversation=n), "1", rank, []) for n, rank in enumerate(ranks)]


def finding(found):
    return cases([10] * found + [11] * (40 - found))


@pytest.mark.parametrize(
    ("popularity", "bm25", "outcome", "headline"),
    [
        (14, 2, "ahead", "beats popularity. It beats bm25."),
        (14, 30, "level", "beats popularity. It loses to bm25."),
        (19, 2, "level", "is not clearly better or worse than popularity. It beats bm25."),
        (26, 2, "behind", "loses to popularity. It beats bm25."),
    ],
)
def test_the_verdict_needs_a_clear_lead_on_the_same_cases(popularity, bm25, outcome, headline):
    found = {"popularity": popularity, "repeat": popularity, "encoder": 0, "bm25": bm25}
    scores = {
        "recommendation": {"new": {"cases": 40, "recall@10": 50}},
        "baselines": {name: {"new": {"recall@10": 2.5 * n}} for name, n in found.items()},
        "leads": {name: lead(finding(20), finding(n)) for name, n in found.items()},
    }
    judged = verdict(scores)
    assert (judged.outcome, judged.headline) == (outcome, f"This bundle {headline}")
    assert f"lead is {50 - 2.5 * popularity:+.1f} points" in judged.detail


def test_counts_fall_in_their_bands():
    expected = [("0", [1]), ("1–2", [2, 4]), ("10+", [0, 3])]
    assert list(bands([10, 0, 2, 99, 1], (0, 1, 3, 10)).items()) == expected


def test_examples_are_parted_at_the_top_ten():
    ranked = cases([1, 11, 10, math.inf])
    assert {case.rank for case in good_cases(ranked)} == {1, 10}
    assert {case.rank for case in bad_cases(ranked)} == {11, math.inf}


def test_the_page_replaces_only_a_page(tmp_path):
    for name in ("chats.csv", "old.HTML"):
        (tmp_path / name).write_text("text")
    assert report_place(tmp_path / "old.HTML").local == tmp_path / "old.HTML"
    with pytest.raises(UserError, match=r"exists and is not an \.html file"):
        report_place(tmp_path / "chats.csv")
    with pytest.raises(UserError, match=r"can't write in .*chats\.csv: Not a directory"):
        report_place(tmp_path / "chats.csv" / "new" / "report.html")
