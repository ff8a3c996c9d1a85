import pytest

import crs_core
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import ChatQuery

KETTLES = "Amber Kettle and Cobalt Kettle"  # One from each maker.


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([f"I loved {KETTLES}. Start over. "], "I need a lamp"),
        ([f"I hated {KETTLES}.", "Sorry.", "Start over. "], f"I have {KETTLES}. What else?"),
    ],
)
def test_a_reply_rests_on_nothing_from_before_a_restart(recommender_bundle, before, after):
    texts = [*before[:-1], before[-1] + after]
    chat = [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]
    queries = [make_query(ChatQuery, chat), make_query(ChatQuery, after)]
    (_, again), (_, new) = crs_core.load(recommender_bundle).trace_all(queries)
    assert again.situation == new.situation
