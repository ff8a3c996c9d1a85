"""The official layout, on made-up chats."""

import json

import pytest

from crs_core.data.formats import read_conversations
from crs_core.errors import UserError

DOCUMENTS = {
    "plot": "Dr. Vole digs a tunnel. It floods at night. Everyone swims home.",
    "review": "A damp delight! It floods at night.",
    "comments": ["Loved the tunnel. Really.", ""],
    "fact_table": {
        "box_office": "$1,200",
        "awards": [],
        "taglines": ["Dig deep"],
        "similar_movies": ["Moles 2", "Moles"],
    },
}
POOL = (
    *("Dr. Vole digs a tunnel.", "It floods at night.", "Everyone swims home.", "A damp delight!"),
    *("Loved the tunnel. Really.", "$1,200", "Dig deep", "Moles 2", "Moles"),
)


def chats(span="", label=4, **changes):
    record = {
        "chat": ["Seen it?", "Twice.", "Oh"],
        "spans": ["", span, ""],
        "labels": [4, label, 4],
    }
    return json.dumps([{**record, "documents": DOCUMENTS, **changes}])


@pytest.mark.parametrize(
    ("span", "label", "gold"),
    [
        ("digs a TUNNEL", 0, (0,)),
        ("at night . Everyone swims", 0, (1, 2)),
        ("Everyone swam home", 0, (2,)),
        ("It floods", 1, (1,)),
        ("tunnel", 2, (4,)),
        ("$ 1,200", 3, (5,)),
        ("Moles", 3, (8,)),
        ("A song about something else", 0, ()),
        ("", 0, ()),
        ("Dig deep", 4, ()),
    ],
)
def test_gold_holds_the_span_and_the_pool_stays_the_same(span, label, gold, write):
    [chat] = read_conversations("holl-e:" + write("h.json", chats(span, label)))
    assert [(m.role, m.knowledge, m.gold) for m in chat.messages] == [
        ("user", (), ()),
        ("assistant", POOL, gold),
        ("user", (), ()),
    ]


def test_a_folder_keeps_its_splits(write, prepared, tmp_path):
    for name in ("train", "dev", "test"):
        write(f"holl/main_data/{name}_data.json", chats("Not there", 1, chat=[name, "Yes."]))
    dataset, report = prepared(catalog=None, chats=[f"holl-e:{tmp_path / 'holl'}"])
    firsts = [dataset.chats(split)[0].messages[0].content for split in ("train", "valid", "test")]
    assert firsts == ["train", "dev", "test"]
    assert "document lacks their span: 3" in report


def test_missing_facts_add_no_pieces(write):
    documents = DOCUMENTS | {"fact_table": {"box_office": float("nan"), "awards": None}}
    [chat] = read_conversations("holl-e:" + write("h.json", chats("Moles", 3, documents=documents)))
    assert (chat.messages[1].knowledge, chat.messages[1].gold) == (POOL[:5], ())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"labels": [4]}, "need an entry for each message"),
        ({"labels": [4, 9, 4]}, "isn't a Holl-E dialogue"),
        ({"chat": "Seen it?"}, "isn't a Holl-E dialogue"),
        ({"documents": {"plot": ""}}, "no 'fact_table'"),
    ],
)
def test_bad_chats(changes, message, write):
    with pytest.raises(UserError, match=f"h.json, entry 1: .*{message}"):
        read_conversations("holl-e:" + write("h.json", chats(**changes)))
