"""Users' chats with knowledge, and datasets with no catalogue."""

import csv
import io
import json
import random
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crs_core.data import limits
from crs_core.data.chat_parquet import read_chats, write_chats
from crs_core.data.formats import read_conversations
from crs_core.data.records import SPLITS, Conversation, Message
from crs_core.errors import UserError

POOL = ["Owls hunt at night.", 'They say "hoo", mostly.', "Some dig burrows."]


def chat(number=1, **reply):
    asked = {"role": "user", "content": f"Owl {number}?"}
    return {"id": number, "messages": [asked, {"role": "assistant", "content": "Yes.", **reply}]}


def rows(knowledge, gold):
    text = io.StringIO()
    csv.writer(text).writerows(
        [
            ["conversation_id", "role", "content", "knowledge", "gold"],
            [1, "user", "Owl 1?", "", ""],
            [1, "assistant", "Yes.", knowledge, gold],
        ]
    )
    return text.getvalue()


def parquet(records):
    sink = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(records), sink)
    return sink.getvalue()


def flat(**reply):
    asked, answer = chat(**reply)["messages"]
    return [
        {"conversation_id": 1, **dict.fromkeys(reply), **asked},
        {"conversation_id": 1, **answer},
    ]


FILES = {
    "lines.jsonl": [chat(knowledge=POOL, gold=[2, 0])],
    "rows.jsonl": flat(knowledge=POOL, gold=[2, 0]),
    "lines.parquet": parquet([chat(knowledge=POOL, gold=[2, 0])]),
    "rows.parquet": parquet(flat(knowledge=POOL, gold=[2, 0])),
    "list.csv": rows(json.dumps(POOL), "[2, 0]"),
    "padded.csv": rows(json.dumps(POOL) + " \n", "[2, 0] "),
    "lines.csv": rows("\r\n".join(POOL), "2|0"),
    "bars.csv": rows(" | ".join(POOL), "2.0|0.0"),
}


@pytest.mark.parametrize("name", FILES)
def test_every_file_type_gives_the_same_pool(name, write):
    [read] = read_conversations(write(name, FILES[name]))
    assert [(m.knowledge, m.gold) for m in read.messages] == [((), ()), (tuple(POOL), (2, 0))]


@pytest.mark.parametrize(
    ("gold", "read"), [(0, (0,)), (1.0, (1,)), (None, ()), ([], ()), ("n/a", ())]
)
def test_gold_is_one_position_or_none(gold, read, write):
    [found] = read_conversations(write("c.jsonl", [chat(knowledge=POOL, gold=gold)]))
    assert found.messages[1].gold == read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("train.jsonl", [chat(knowledge=[None, "a", " ", "a ", "b|c"], gold=[4, 3, 1])]),
        ("train.csv", rows("\na\n \na \nb|c", "4|3|1")),
    ],
)
def test_gold_follows_its_piece_past_blanks_and_repeats(name, content, write, prepared, tmp_path):
    write(f"chats/{name}", content)
    dataset, report = prepared(catalog=None, chats=[str(tmp_path / "chats")])
    reply = dataset.chats("train")[0].messages[1]
    assert (reply.knowledge, reply.gold) == (("a", "b|c"), (1, 0))
    assert "blank pieces: 1" in report and "repeated pieces: 1" in report
    assert ("knowledge with both: 1" in report) == (name == "train.csv")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ({"knowledge": POOL, "gold": 3}, 'the gold "3" .* from 0 to 2'),
        ({"knowledge": POOL, "gold": [0, -1]}, 'the gold "-1"'),
        ({"knowledge": POOL, "gold": 0.5}, 'the gold "0.5"'),
        ({"knowledge": POOL, "gold": True}, 'the gold "True"'),
        ({"knowledge": POOL, "gold": POOL[0]}, "the gold .* isn't a position"),
        ({"knowledge": ["", "a"], "gold": 0}, "the gold .* a blank piece"),
        ({"gold": 0}, "the gold .* has none"),
        ({"knowledge": ["a", 7]}, "knowledge piece 1 .* isn't text"),
        ({"knowledge": [{"text": "a"}]}, "knowledge piece 0 .* isn't text"),
        ({"knowledge": {"a": "b"}}, "knowledge piece 0 .* isn't text"),
        ({"knowledge": "[a, b]"}, "the knowledge cell isn't a JSON list"),
        ({"knowledge": list(map(str, range(5_001)))}, "the knowledge has 5,001 .* up to 5,000"),
    ],
)
def test_bad_knowledge(reply, message, write):
    with pytest.raises(UserError, match=f"c.jsonl, line 1, message 2: {message}"):
        read_conversations(write("c.jsonl", [chat(**reply)]))


def test_a_dataset_needs_no_catalogue(write, prepared, tmp_path):
    opening = {"role": "assistant", "content": "Hello", "knowledge": ["Hi."]}
    misplaced = {"role": "user", "content": "Hm", "knowledge": ["Hi."], "items": ["007"]}
    largest = list(map(str, range(limits.POOL_PIECES)))
    lines = [chat(1, knowledge=largest), chat(2), chat(3), {"messages": [opening, misplaced]}]
    write("chats/train.jsonl", lines)
    dataset, report = prepared(catalog=None, chats=[str(tmp_path / "chats")])
    assert (dataset.counts["replies"], dataset.counts["knowledge"]) == (3, 2)
    assert dataset.chats("train")[0].messages[1].knowledge == tuple(largest)
    assert not dataset.catalog.items and dataset.linker.link("I loved Alien") == []
    assert 'item ids that need a --catalog: 1, such as "007"' in report
    assert "knowledge on a user's message" in report
    assert not any(word in report for word in ("Linked", "Triples", "unseen"))


@pytest.mark.parametrize("option", ["requests", "graph", "attributes"])
def test_options_that_need_a_catalogue_say_so(option, write, prepared):
    file = write("c.jsonl", [chat()])
    with pytest.raises(UserError, match=f"--{option} .* Pass --catalog too"):
        prepared(catalog=None, chats=[file], **{option: file if option == "graph" else [file]})


def test_a_folder_may_hold_unseen_splits_and_no_training(write, prepared, tmp_path):
    for number, name in enumerate(["test", "valid-unseen", "Test_Unseen"]):
        write(f"chats/{name}.jsonl", [chat(number, knowledge=POOL)])
    dataset, report = prepared(catalog=None, chats=[str(tmp_path / "chats")])
    ids = [[c.id for c in dataset.chats(split)] for split in SPLITS]
    assert ids == [[], [], ["0"], ["1"], ["2"]]
    assert dataset.counts["chats.test-unseen"] == 1 and dataset.counts["knowledge"] == 0
    assert "1 test, 1 valid-unseen, 1 test-unseen" in report and "evaluation only" in report


def test_gold_changes_nothing_else(write, prepared):
    def without_gold(chats):
        return [[replace(message, gold=()) for message in chat.messages] for chat in chats]

    results = []
    for gold in (None, 0, [3, 1]):
        lines = [chat(n, knowledge=[*POOL, POOL[0]], gold=gold) for n in range(60)]
        copies = write("e.jsonl", [chat(n, knowledge=POOL, gold=2) for n in range(60)])
        dataset, _ = prepared(catalog=None, chats=[write("c.jsonl", lines)], explanations=[copies])
        parts = [*map(dataset.chats, SPLITS), dataset.explanations()]
        results.append((dataset.counts, list(map(without_gold, parts))))
    assert results[0] == results[1] == results[2]
    assert 0 < dataset.counts["explanations"] < 60


def test_a_piece_is_stored_once_and_shared_on_reading(tmp_path):
    draw = random.Random(0)
    # More than Parquet's usual dictionary holds, and too random to compress below half.
    pieces = [draw.randbytes(150).hex() for _ in range(8_000)]
    pools = [tuple(draw.sample(pieces, 60)) for _ in range(1_500)]
    chats = [
        Conversation(str(n), (Message("assistant", "Yes.", (), pool, (n % 60,)),))
        for n, pool in enumerate(pools)
    ]
    write_chats(tmp_path / "chats.parquet", chats)
    read = read_chats(tmp_path / "chats.parquet", "train")
    assert read == chats
    assert (tmp_path / "chats.parquet").stat().st_size < sum(map(len, pieces))
    assert len({id(piece) for chat in read for piece in chat.messages[0].knowledge}) <= len(pieces)
