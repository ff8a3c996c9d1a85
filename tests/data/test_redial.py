"""The official layout, on made-up dialogues, and its download from a server on loopback."""

import io
import json
import zipfile

import pytest

from crs_core.data.formats import read_conversations, redial
from crs_core.data.records import Item, Message
from crs_core.errors import UserError

MOVIES = "movieId,movieName,nbMentions\n12,Amelie  (2001),1\n13,Heat,1\n14,,1\n"


def dialogue(number, *texts, mentions=()):
    return {
        "conversationId": number,
        "initiatorWorkerId": 7,
        "respondentWorkerId": 8,
        "movieMentions": dict(mentions) or [],
        "messages": [{"text": t, "senderWorkerId": 7 + n % 2} for n, t in enumerate(texts)],
    }


def archive(train=20):
    test = dialogue(99, "Like Heat &amp; co?", "See@12 or @13, @14", "", mentions={"14": None})
    dialogues = (json.dumps(dialogue(n, "Hi")) for n in range(train))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as file:
        file.writestr("train_data.jsonl", "\n".join(dialogues))
        file.writestr("test_data.jsonl", json.dumps(test))
        file.writestr("movies_with_mentions.csv", MOVIES)
    return data.getvalue()


WHOLE = archive()


def test_it_supplies_its_own_catalogue(write, prepared):
    dataset, report = prepared(catalog=None, chats=["redial:" + write("r.zip", WHOLE)])
    assert dataset.catalog.items == (Item("12", "Amelie", 2001), Item("13", "Heat"))
    assert dataset.chats("test")[0].messages == (
        Message("user", "Like Heat & co?", ()),
        Message("assistant", "See Amelie (2001) or Heat, @14", ("12", "13")),
    )
    assert [chat.id for chat in dataset.chats("valid")] == ["18", "19"]
    for loss in ("movies with no name: 1", "empty messages: 1", 'lacks: 1, such as "14"'):
        assert loss in report


def test_names_come_from_the_users_catalogue(write, prepared):
    dataset, _ = prepared(chats=["redial:" + write("r.zip", WHOLE)])
    assert "Amélie (2001)" in dataset.chats("test")[0].messages[1].content


def test_the_last_thousand_are_validation(write):
    chats = read_conversations("redial:" + write("r.zip", archive(10_020)))
    assert [int(c.id) for c in chats if c.split == "valid"] == list(range(9_020, 10_020))


def test_an_unpacked_folder_reads_the_same(write, tmp_path):
    zipfile.ZipFile(io.BytesIO(WHOLE)).extractall(tmp_path / "r")
    zipped = read_conversations("redial:" + write("r.zip", WHOLE))
    assert read_conversations(f"redial:{tmp_path / 'r'}") == zipped
    write("r/test_data.jsonl", [{"messages": [{"role": "user"}]}])
    with pytest.raises(UserError, match=r"test_data\.jsonl, line 1: this isn't a ReDial"):
        read_conversations(f"redial:{tmp_path / 'r'}")


@pytest.fixture
def answers(server, monkeypatch):
    url, queue = server
    monkeypatch.setattr(redial, "URL", url)
    monkeypatch.setattr(redial, "DIALOGUES", {"train_data.jsonl": 20, "test_data.jsonl": 1})
    return queue


def whole(body):
    return body, len(body)


BROKEN = {
    "cut off": (WHOLE[:200], len(WHOLE)),
    "short": whole(WHOLE[:200]),
    "changed": whole(WHOLE.replace(b'"Hi"', b'"Ho"', 1)),
    "too few": whole(archive(19)),
    "a web page": whole(b"<html>Sign in</html>"),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_download_is_tried_again_and_a_good_one_is_cached(kind, answers, tmp_path):
    answers += [BROKEN[kind], whole(WHOLE)]
    assert len(read_conversations("redial:")) == 21
    assert [file.read_bytes() for file in (tmp_path / "cache").iterdir()] == [WHOLE]
    assert not answers
    assert len(read_conversations("redial:")) == 21


def test_a_broken_cache_is_replaced(answers, write):
    write("cache/redial_dataset.zip", WHOLE[:200])
    answers.append(whole(WHOLE))
    assert redial.fetch().read_bytes() == WHOLE


def test_giving_up_leaves_nothing(answers, prepared, tmp_path):
    answers += [BROKEN["cut off"], BROKEN["changed"]]
    with pytest.raises(UserError, match=r"in 3 attempts \(HTTP 503\).*fetch it yourself"):
        prepared(chats=["redial:"])
    assert not list((tmp_path / "cache").iterdir())
    assert not (tmp_path / "out").exists()
