import pytest

import crs_core
from crs_core.data.records import Message
from crs_core.inference.briefing import brief, unranked
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import ChatQuery, ItemMention


def test_a_reply_rests_on_no_title_from_before_a_restart(recommender_bundle):
    texts = ("I loved Amber Kettle and Cobalt Kettle. Start over. I need a lamp", "I need a lamp")
    queries = [make_query(ChatQuery, text) for text in texts]
    (_, again), (_, new) = crs_core.load(recommender_bundle).trace_all(queries)
    assert again.situation == new.situation


def test_a_restart_ends_earlier_likes_and_dislikes():
    said = [("user", "I hate A"), ("assistant", "B?"), ("user", "Yes, B. Start over. A and C")]
    query = make_query(ChatQuery, [{"role": role, "content": text} for role, text in said])
    found = [
        ("A", 0, 7, "disliked"),
        ("B", 2, 5, "liked"),
        ("A", 2, 20, "neutral"),
        ("C", 2, 26, "liked"),
    ]
    mentions = [
        ItemMention(id=item, title=item, message=n, start=start, end=start + 1, stance=stance)
        for item, n, start, stance in found
    ]
    whole = brief(query, unranked("1").model_copy(update={"mentions": mentions}))
    assert (whole.taste.liked, whole.taste.disliked) == ({"B", "C"}, {"A"})
    rest = whole.since_restart()
    assert rest.messages == (Message("user", "A and C", ("A", "C")),)
    assert (rest.taste.liked, rest.taste.disliked) == ({"C"}, set())


@pytest.mark.parametrize(
    ("piece", "counts"), [(" \n", False), ("\u200b \ufeff\u200d\ufe0f", False), ("\u200b猫", True)]
)
def test_knowledge_must_have_something_to_read(piece, counts):
    query = ChatQuery(messages=[{"role": "user", "content": "Why?"}], knowledge=["", piece])
    assert query.has_knowledge == counts
