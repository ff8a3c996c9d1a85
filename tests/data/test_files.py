"""Files as people save them give the same result as a clean one, or one clear message."""

import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crs_core.data import limits
from crs_core.data.formats import read_conversations
from crs_core.data.records import Conversation, Item, Message
from crs_core.errors import UserError

ITEMS = (
    Item("007", "Amélie, Too", 1994, "One.\nTwo.", {"genre": ("comedy", "drama")}),
    Item("8", "Heat", None, "", {"genre": ()}),
)
CLEAN = (
    'id,title,year,description,genre\n007,"Amélie, Too",1994,"One.\nTwo.",comedy|drama\n8,Heat,,,\n'
)
SEMICOLONS = (
    'id;title;year;description;genre\n007;Amélie, Too;1994;"One.\nTwo.";comedy|drama\n8;Heat;;;\n'
)
ROWS = [
    {"id": "007", "title": "Amélie, Too", "year": 1994.0, "description": "One.\nTwo."}
    | {"genre": ["comedy", "drama"]},
    {"id": "8", "title": "Heat", "year": float("nan"), "description": None, "genre": None},
]
FORMS = {
    "clean.csv": CLEAN,
    "semicolons.csv": SEMICOLONS,
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "tabs.tsv": SEMICOLONS.replace(";", "\t"),
    "windows.CSV": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old-mac.csv": CLEAN.replace("\n", "\r"),
    "unicode-text.txt": SEMICOLONS.replace(";", "\t").replace("\n", "\r\n").encode("utf-16"),
    "padded.csv": CLEAN.replace("Heat", "Heat\0\0"),
    "empty-columns.csv": ',id,title,,year,description,genre,\n,007,"Amélie, Too",,1994,'
    '"One.\nTwo.",comedy|drama,\n,8,Heat,,,,,\n',
    "header-case.csv": CLEAN.replace("id,title", "ID, Title "),
    "title-rows.csv": "Our stock, May\n,,,,\n" + CLEAN + "\n,,,,\n",
    "float-year.csv": CLEAN.replace("1994", "1994.0"),
    "date-year.csv": CLEAN.replace("1994", "1994-05-01"),
    "year-in-title.csv": CLEAN.replace('Too",1994', 'Too (1994)",'),
    "decomposed.csv": CLEAN.replace("é", "e\u0301"),
    "invisible.csv": CLEAN.replace("Heat", "\x1b[32mHeat\u200b\x1b[0m"),
    "spaced-values.csv": CLEAN.replace("comedy|drama", "comedy | drama|comedy|"),
    "zipped.csv.gz": gzip.compress(CLEAN.encode()),
    "lines.jsonl": ROWS,
    "list.json": json.dumps(ROWS, indent=2),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_catalogue(name, write, prepared):
    dataset, _ = prepared(catalog=write(name, FORMS[name]), attributes=["genre"])
    assert dataset.catalog.items == ITEMS


def test_parquet(tmp_path, prepared):
    pq.write_table(pa.Table.from_pylist(ROWS), tmp_path / "c.parquet")
    dataset, _ = prepared(catalog=str(tmp_path / "c.parquet"), attributes=["genre"])
    assert dataset.catalog.items == ITEMS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16-le"])
def test_another_encoding_is_named_and_never_guessed(encoding, write, prepared):
    file = write("c.csv", CLEAN.encode(encoding))
    with pytest.raises(UserError, match=r"c\.csv, line \d: this isn't UTF-8.*--encoding"):
        prepared(catalog=file)
    assert prepared(catalog=file, attributes=["genre"], encoding=encoding)[0].catalog.items == ITEMS


@pytest.mark.parametrize("name", ["clean.csv", "windows.CSV", "unicode-text.txt"])
def test_an_encoding_that_is_named_for_another_file_does_no_harm(name, write, prepared):
    dataset, _ = prepared(catalog=write(name, FORMS[name]), attributes=["genre"], encoding="cp1252")
    assert dataset.catalog.items == ITEMS


def test_tsv_without_quoting(write, prepared):
    dataset, _ = prepared(catalog=write("c.tsv", 'id\ttitle\r\n1\t"Odd" Tales\r\n2\t12" Pan\r\n'))
    assert [item.title for item in dataset.catalog.items] == ['"Odd" Tales', '12" Pan']


def test_other_headers_are_mapped(write, prepared):
    file = write("c.csv", CLEAN.replace("id,title", "SKU,Name").replace("genre", "Kind"))
    columns = {"id": "sku", "title": "Name", "genre": "Kind"}
    dataset, _ = prepared(catalog=file, attributes=["genre"], columns=columns)
    assert dataset.catalog.items == ITEMS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "", r"c\.csv is empty"),
        ("c.csv", "id,title\n", "no rows of data"),
        ("c.csv", "id,titel\n1,A\n", 'no "title" column.*--column title=titel'),
        ("c.csv", "Stock ID,title\n1,A\n", "--column 'id=Stock ID'"),
        ("c.csv", "id,title,Title\n1,A,B\n", 'two columns called "title"'),
        ("c.csv", 'id,title\n1,"A\nB"\n\n1,C\n', 'row 4: the id "1" is also on row 2'),
        ("c.csv", "id,title\n1,\n", "row 2: the title is empty"),
        ("c.csv", "id,title\n1,A, B\n", "row 2: it has 3 cells and the header has 2"),
        ("c.csv", 'id,title\n1,A\n2,"B\n3,C\n', "row 3: a quote isn't closed"),
        ("c.csv", "id,title\n1," + "x" * 1001, "row 2: the title .* over 1,000 characters"),
        ("c.csv.gz", gzip.compress(CLEAN.encode())[:-9], "isn't a whole gzip file"),
        ("c.jsonl", '{"id": 1, "title": "A"}\n{"id": 2', "line 2: this isn't JSON"),
        ("c.jsonl", [{"id": 1, "title": {"en": "A"}}], "line 1: the title must be text"),
        ("c.jsonl", [{"id": 1, "title": "\ud83d"}], "line 1: the title holds half"),
        ("c.parquet", "id,title\n", "a whole Parquet file"),
        ("c.xlsx", "PK", "save it as CSV"),
        ("c.csv", b"PK\3\4\xff", "is a workbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_catalogue_gets_one_message_and_no_output(
    name, content, message, write, prepared, tmp_path
):
    with pytest.raises(UserError, match=message):
        prepared(catalog=write(name, content))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["title-rows.csv", "old-mac.csv", "lines.jsonl"])
def test_the_limit_on_items(name, write, prepared, monkeypatch):
    monkeypatch.setattr(limits, "ITEMS", limits.Limit(2, "items"))
    assert len(prepared(catalog=write(name, FORMS[name]))[0].catalog) == 2
    monkeypatch.setattr(limits, "ITEMS", limits.Limit(1, "items"))
    with pytest.raises(UserError, match="there are 2 items, and the limit is 1"):
        prepared(catalog=write(name, FORMS[name]))


def test_the_limit_on_messages_counts_all_files(write, prepared, monkeypatch):
    monkeypatch.setattr(limits, "MESSAGES", limits.Limit(3, "messages"))
    lines = [{"messages": [{"role": "user", "content": "Hi"}] * 2}]
    with pytest.raises(UserError, match=r"b\.jsonl: there are 4 messages, and the limit is 3"):
        prepared(chats=[write("a.jsonl", lines)], explanations=[write("b.jsonl", lines)])


def test_the_size_limit_counts_unpacked_bytes(write, prepared, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 1000)
    with pytest.raises(UserError, match="the limit for one file"):
        prepared(catalog=write("c.csv.gz", gzip.compress(CLEAN.encode() * 100)))


def test_chat_rows_are_grouped_by_id_and_keep_the_files_order(write):
    rows = "Conversation ID,Role,Content,Items\nb,User,Hi,\na,user,Yo,\nb,ASSISTANT,See it,007|12\n"
    assert read_conversations(write("c.csv", rows)) == [
        Conversation("b", (Message("user", "Hi"), Message("assistant", "See it", ("007", "12")))),
        Conversation("a", (Message("user", "Yo"),)),
    ]


def test_a_help_desks_roles_are_read_and_reported(write, prepared):
    file = write("c.csv", "conversation_id,role,content\n1,Customer,Hi\n1,Agent,Yo\n1,bot,Bye\n")
    [chat] = read_conversations(file)
    assert [message.role for message in chat.messages] == ["user", "assistant", "assistant"]
    assert "Read as user, customer messages: 1, such as row 2" in str(prepared(chats=[file])[1])


def test_chat_lines_keep_items_knowledge_and_gold(write):
    messages = [
        {"role": "user", "content": "Hi", "items": []},
        {"role": "assistant", "content": "Yo", "items": [12], "knowledge": ["a", "b"], "gold": [1]},
    ]
    assert read_conversations(write("c.jsonl", [{"id": 5, "messages": messages}])) == [
        Conversation(
            "5", (Message("user", "Hi", ()), Message("assistant", "Yo", ("12",), ("a", "b"), (1,)))
        )
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.csv", "conversation_id,role,content\n1,Sam,Hi\n", 'row 2: the role is "Sam"'),
        ("c.csv", "conversation_id,role,content\n,user,Hi\n", "row 2: the conversation_id is"),
        ("c.csv", "conversation_id,role,text\n1,user,Hi\n", 'no "content" column'),
        ("c.jsonl", [{"messages": "Hi"}], 'line 1: "messages" must be a list'),
        ("c.jsonl", [{"messages": [{"role": "user"}]}], 'line 1, message 1: it has no "content"'),
        ("c.jsonl", [{"messages": [{"role": "user", "content": "a", "gold": 0}]}], "the gold"),
    ],
)
def test_bad_chats(name, content, message, write):
    with pytest.raises(UserError, match=message):
        read_conversations(write(name, content))


@pytest.mark.parametrize(
    ("written", "score"), [("-2", -2), ("3,5", 3.5), ("1e3", 1000), ("NaN", None)]
)
def test_scores(written, score, write, prepared):
    dataset, _ = prepared(requests=[write("r/train.csv", f"request;item;score\nx;12;{written}")])
    assert [s.score for s in dataset.suggestions("train") + dataset.suggestions("valid")] == [score]


@pytest.mark.parametrize("written", ["1,200", "1.200", "many", "1e999"])
def test_an_unclear_score_is_refused(written, write, prepared):
    with pytest.raises(UserError, match=f'row 2: the score "{written}"'):
        prepared(requests=[write("r.csv", f"request;item;score\nx;12;{written}")])
