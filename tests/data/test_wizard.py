"""The official layout, on made-up dialogues, and its download from a server on loopback."""

import gzip
import hashlib
import io
import json
import tarfile

import pytest

from crs_core.data import json_list, limits
from crs_core.data.formats import read_conversations, wizard
from crs_core.data.records import SPLITS
from crs_core.errors import UserError

NAMES = [
    "train",
    "valid_random_split",
    "test_random_split",
    "valid_topic_split",
    "test_topic_split",
]


def dialogue(*checked, topic="Owl"):
    """A turn for each of `checked`: the apprentice's where it is None. Turn n retrieves "Rn."."""
    turns = [
        {
            "speaker": "0_Apprentice" if sentence is None else "1_Wizard",
            "text": f"{topic} {n}",
            "retrieved_passages": [{f"Page {n}": [f"R{n}."]}, {topic: ["T1."]}],
            **({"checked_sentence": {"chosen_Owl_0": sentence}} if sentence else {}),
        }
        for n, sentence in enumerate(checked)
    ]
    return {"chosen_topic": topic, "chosen_topic_passage": ["T0.", "T1."], "dialog": turns}


FILES = {f"{name}.json": json.dumps([dialogue(None, "R0.", topic=name)]) for name in NAMES}


def archive():
    sink = io.BytesIO()
    with tarfile.open(fileobj=sink, mode="w") as tar:
        for name, text in reversed({**FILES, "data.json": "unread"}.items()):
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return gzip.compress(sink.getvalue(), compresslevel=0)


WHOLE = archive()


def test_a_pool_is_the_topic_and_the_two_turns_before(write, prepared):
    record = dialogue("T1.", None, "R0.", None, "R4.", None, "no_passages_used", None, "")
    file = write("train.json", json.dumps([record]))
    dataset, report = prepared(catalog=None, chats=[f"wizard:{file}"])
    [chat] = dataset.chats("train")
    assert [m.role for m in chat.messages] == ["user", "assistant"] * 5
    assert [m.content for m in chat.messages[:3]] == ["Owl", "Owl 0", "Owl 1"]
    assert [(m.knowledge, m.gold) for m in chat.messages[1::2]] == [
        (("T0.", "T1."), (1,)),
        (("T0.", "T1.", "R1.", "R0."), (3,)),
        (("T0.", "T1.", "R3.", "R2."), ()),
        (("T0.", "T1.", "R5.", "R4."), ()),
        (("T0.", "T1.", "R7.", "R6."), ()),
    ]
    assert "pool lacks their sentence: 1, such as train.json, entry 1" in report


def test_the_archive_and_its_folder_give_the_five_splits(write, prepared, tmp_path):
    for name, text in FILES.items():
        write(f"sets/wizard_of_wikipedia/{name}.gz", gzip.compress(text.encode()))
    packed, report = prepared(catalog=None, chats=["wizard:" + write("w.tgz", WHOLE)])
    firsts = [chat.messages[0].content for split in SPLITS for chat in packed.chats(split)]
    assert firsts == [f"{name} 0" for name in NAMES]
    assert '1, such as "data.json"' in report
    for folder in ("sets", "sets/wizard_of_wikipedia"):
        unpacked, _ = prepared(catalog=None, chats=[f"wizard:{tmp_path / folder}"])
        assert unpacked.fingerprints == packed.fingerprints


@pytest.mark.parametrize("chunk", [7, 1 << 20])
def test_any_other_file_is_streamed_and_split_by_content(chunk, write, monkeypatch):
    monkeypatch.setattr(json_list, "CHUNK", chunk)
    monkeypatch.setattr(limits, "FILE_BYTES", 100)
    topics = [f'"Owl" ]}}, é{n}' for n in range(40)]
    text = json.dumps([dialogue(None, "T0.", topic=topic) for topic in topics], indent=2)
    chats = read_conversations("wizard:" + write("data.json", "\ufeff" + text))
    assert [chat.messages[1].content for chat in chats] == [f"{topic} 1" for topic in topics]
    assert {chat.split for chat in chats} == {"train", "valid", "test"}


OWN = {"id": 1, "messages": [{"role": "user", "content": "Hi"}]}
ONE = FILES["train.json"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("own/train.jsonl", [OWN], 'has none of train.json, .* leave out "wizard:"'),
        ("own/train.json", json.dumps([OWN]), "entry 1: .*no 'dialog'.* leave out \"wizard:\""),
        ("own.jsonl", [OWN], 'isn\'t a JSON list.* leave out "wizard:"'),
        ("w.json", ONE.replace('["T0.", "T1."]', '"T0."'), "entry 1: this isn't a Wizard"),
        ("w.json", ONE[:-9], "entry 1: this isn't a whole JSON object"),
        ("w.json", ONE[:-1], "entry 2: this isn't a whole JSON object"),
        ("w.json", ONE + ONE, "goes on after the end"),
        ("w.json", " ", "is empty"),
        ("w.json", "[]", "has no dialogues"),
        ("w.json", ONE.encode("utf-16"), "isn't UTF-8"),
        ("w.tgz", WHOLE[:3000], "damaged or cut off"),
        ("w.tgz", WHOLE.replace(b"train 1", b"train 2"), "damaged or cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_bad_files(name, content, message, write, tmp_path):
    write(name, content)
    with pytest.raises(UserError, match=message):
        read_conversations(f"wizard:{tmp_path / name.partition('/')[0]}")


def test_a_download_must_match_the_checksum(server, monkeypatch, tmp_path):
    url, answers = server
    monkeypatch.setattr(wizard, "URL", url)
    monkeypatch.setattr(wizard, "SHA256", hashlib.sha256(WHOLE).hexdigest())
    repacked = gzip.compress(gzip.decompress(WHOLE))
    answers += [(repacked, len(repacked)), (WHOLE, len(WHOLE))]
    assert len(read_conversations("wizard:")) == 5
    assert [file.read_bytes() for file in (tmp_path / "cache").iterdir()] == [WHOLE]
