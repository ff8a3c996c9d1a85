import random
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import typer
from typer.testing import CliRunner

from crs_core.data.dataset import Dataset, read_catalog
from crs_core.data.markdown import plain_text
from crs_core.data.prepare import Sources, prepare
from crs_core.data.records import Item, Message, Triple
from crs_core.errors import UserError
from ray_jobs.cli.prepare import prepare as command

HEADER = "conversation_id,role,content\n"
SPLITS = ("train", "valid", "test")


def chat(id, *texts):
    roles = ("user", "assistant")
    return {
        "id": id,
        "messages": [{"role": roles[n % 2], "content": t} for n, t in enumerate(texts)],
    }


def ids(dataset):
    return {split: [chat.id for chat in dataset.chats(split)] for split in SPLITS}


def suggestions(dataset):
    found = dataset.suggestions("train") + dataset.suggestions("valid")
    return sorted((s.request, s.item, s.score, s.rationale) for s in found)


def test_a_catalogue_alone_makes_a_whole_dataset_without_unnamed_columns(prepared):
    dataset, report = prepared()
    assert {name for name, count in dataset.counts.items() if count} == {"catalog"}
    assert dataset.chats("train") == dataset.explanations() == dataset.triples() == []
    catalog = read_catalog(dataset.folder / "catalog.parquet")
    assert catalog.attributes == ("genre",)
    assert catalog["007"].attributes == {"genre": ("horror", "sci-fi")}
    assert "SECRET" not in str(pq.read_table(dataset.folder / "catalog.parquet").to_pylist())
    assert 'Columns left out: cost. To add them: --attributes "genre,cost"' in report


def test_doubtful_catalogue_cells_are_reported(write, prepared):
    file = write("c.csv", 'id,title,year,genre\n1,A,1990s,"war, drama"\n')
    dataset, report = prepared(catalog=file, attributes=["genre"])
    assert dataset.catalog["1"] == Item("1", "A", None, "", {"genre": ("war, drama",)})
    assert 'unclear years: 1, such as row 2: "1990s"' in report
    assert 'only | separates values: 1, such as row 2: "war, drama"' in report


def test_chats_are_linked_and_losses_are_reported(write, prepared):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "I loved Alien and amelie"},
        {"role": "user", "content": " "},
        {"role": "user", "content": "Alien", "items": []},
        {"role": "assistant", "content": "This one", "items": ["13", "\x9b2J[red]99"]},
    ]
    folder = Path(write("chats/train.jsonl", [{"id": "a", "messages": messages}])).parent
    dataset, report = prepared(chats=[str(folder)])
    assert dataset.chats("train")[0].messages == (
        Message("user", "I loved Alien and amelie", ("007", "12")),
        Message("user", "Alien", ()),
        Message("assistant", "This one", ("13",)),
    )
    assert "Skipped, system messages: 1, such as line 1, message 1" in report
    assert "Skipped, empty messages: 1, such as line 1, message 3" in report
    assert 'catalogue lacks: 1, such as "\ufffd2J[red]99" in conversation "a"' in report


def test_splits_ignore_row_order_place_and_other_chats(write, prepared):
    asked = [f"{n},user,Question {n}\n" for n in range(1000)]
    answered = [f"{n},assistant,Answer {n}\n" for n in range(1000)]
    first, _ = prepared(chats=[write("a.csv", HEADER + "".join(asked + answered))])
    fewer, _ = prepared(chats=[write("b.csv", HEADER + "".join(asked[:99] + answered[:99]))])
    random.Random(0).shuffle(asked)
    moved, _ = prepared(chats=[write("x/b.csv", HEADER + "".join(asked + answered[::-1]))])
    assert moved.fingerprints == first.fingerprints
    assert fewer.fingerprints["chats"] != first.fingerprints["chats"]
    assert all(set(ids(fewer)[split]) <= set(ids(first)[split]) for split in SPLITS)
    sizes = [first.counts[f"chats.{split}"] for split in SPLITS]
    assert sizes == pytest.approx([800, 100, 100], abs=30)


def test_files_keep_their_own_ids_and_copies_share_a_split(write, prepared):
    chats = [chat(str(n), f"Question {n}") for n in range(40)]
    dataset, _ = prepared(chats=[write("a.jsonl", chats), write("b.jsonl", chats)])
    for names in ids(dataset).values():
        half = len(names) // 2
        assert half
        assert names[half:] == [f"{name}#2" for name in names[:half]]


def test_a_folder_keeps_its_splits_and_only_training_text_is_learnt(write, prepared, tmp_path):
    write("f/train.jsonl", [chat("a", "an alien")])
    write("f/valid.csv", HEADER + "b,user,such heat")
    write("f/test.jsonl", [chat("c", "more heat, and Amélie (2001)")])
    write("f/notes.txt", "x")
    dataset, report = prepared(chats=[str(tmp_path / "f")])
    assert ids(dataset) == {"train": ["a"], "valid": ["b"], "test": ["c"]}
    assert (dataset.usage.plain, dataset.usage.popularity) == ({"alien": 1}, {})
    assert '"notes.txt"' in report


def test_a_copy_in_another_split_is_dropped(write, prepared, tmp_path):
    asked = [f"Question {n}, from 415-555-0142" for n in range(30)]
    again = [f"question  {n} from (212) 555 0199!" for n in range(30)]
    write("f/train.jsonl", [chat("t0", again[0]), chat("t1", again[1]), chat("t2", again[2])])
    write("f/valid.jsonl", [chat("v0", asked[0]), chat("v1", asked[1])])
    write("f/test.jsonl", [chat(f"e{n}", asked[n]) for n in (0, *range(3, 30))])
    loose = write("more.jsonl", [chat(f"m{n}", text) for n, text in enumerate(again)])
    dataset, report = prepared(chats=[loose, str(tmp_path / "f")])
    found = {split: {int(name[1:]) for name in names} for split, names in ids(dataset).items()}
    assert found == {"train": {2}, "valid": {1}, "test": {0, *range(3, 30)}}
    assert sum(name[0] == "e" for name in ids(dataset)["test"]) == 28
    assert 'in another split: 3, such as "t0" in train, of "e0" in test' in report


def test_the_report_has_the_linked_share_and_the_commonest_unlinked_titles(write, prepared):
    said = ["I loved Alien", "I loved Alien", "I loved Heat", "I loved Amelie", "I loved Heat"]
    said += ["I loved Dark Star"] * 3 + ['See "The Fog", said by Ann Lee'] * 2
    _, report = prepared(
        chats=[write("c.jsonl", [chat(str(n), text) for n, text in enumerate(said)])],
        requests=[write("r.csv", "request,item\na,Solaris\nb,Stalker\nc,Stalker\nd,Heat")],
    )
    assert "in 5 conversations (50.0%)" in report
    assert 'like titles, by conversations: "Dark Star" 3, "The Fog" 2\n' in report
    assert 'Unlinked items, by rows: "Stalker" 2, "Solaris" 1\n' in report


def test_explanations_that_copy_held_out_chats_are_dropped(write, prepared, tmp_path):
    hello = "Hello there, how are you?"
    write("f/train.jsonl", [chat("a", hello, "Fine")])
    write("f/valid.jsonl", [chat("b", "Hi", "Yo")])
    write("f/test.jsonl", [chat("c", hello, "Good", "I want something in space", "Alien")])
    explained = [
        chat("copy", "hi!", "Yo"),
        chat("rewritten", hello, "Good", "I want something in space", "Alien, as it is tense"),
        chat("kept", hello, "Watch Heat (1995) for the chase"),
    ]
    dataset, report = prepared(
        chats=[str(tmp_path / "f")], explanations=[write("e.jsonl", explained)]
    )
    assert [(c.id, c.messages[1].items) for c in dataset.explanations()] == [("kept", ("13",))]
    assert 'copies of validation or test chats: 2, such as "copy", from "b"' in report


def test_requests_name_items_by_id_title_or_rationale(write, prepared):
    rows = (
        "request,item,score,rationale\n"
        "space,007,3,\nsweet,amelie (2001),,Warm\nodd,Alien (2020),1,\nnone,,1,No idea\n"
        "both,,2,See [Alien](http://example.com/a_(b)) or **Heat**\n"
    )
    dataset, report = prepared(requests=[write("r.csv", rows)])
    assert suggestions(dataset) == [
        ("both", "007", 2, "See Alien or Heat"),
        ("both", "13", 2, "See Alien or Heat"),
        ("space", "007", 3, ""),
        ("sweet", "12", None, "Warm"),
    ]
    assert 'the catalogue lacks: 1, such as row 4: "Alien (2020)"' in report
    assert 'name no catalogue item: 1, such as row 5: "No idea"' in report


def test_a_request_stays_in_one_split(write, prepared):
    rows = "".join(f"wish {n},007\nWish {n}!,12\n" for n in range(300))
    dataset, _ = prepared(requests=[write("r.csv", "request,item\n" + rows)])
    valid = dataset.suggestions("valid")
    assert 40 < len(valid) < 80
    assert [s.request.capitalize() + "!" for s in valid[::2]] == [s.request for s in valid[1::2]]


def test_reddit(write, prepared):
    rows = (
        "query,relevant_response,relevance_score,last_response_id,subreddit\n"
        "Scary? [UTTERANCE_SEP] In space,Try *Alien* &amp; hide,12,a1,MovieSuggestions\n"
    )
    dataset, _ = prepared(requests=["reddit:" + write("dialogues.csv", rows)])
    assert suggestions(dataset) == [("Scary?\nIn space", "007", 12, "Try Alien & hide")]


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("* One\n* ~~Two~~\n\n> 3 * 4", "One\nTwo\n3 * 4"),
        ("See [it] (https://example.com/x) now", "See it now"),
        ("Good (www.example.com/x), see https://example.com/a_(b)", "Good, see"),
        ("He >!dies!< at <last>", "He dies at <last>"),
        ("Stream:\n\nA | B\n---|---\n1 | 2", "Stream:"),
    ],
)
def test_markup_is_removed(text, plain):
    assert plain_text(text) == plain


def test_graph(write, prepared):
    rows = "head\trelation\ttail\n007\tby\tScott\n007\tby\tScott\n12\tby\t\nScott\tfrom\tUK\n"
    dataset, report = prepared(graph=write("g.tsv", rows))
    assert dataset.triples() == [Triple("007", "by", "Scott"), Triple("Scott", "from", "UK")]
    assert "Linked: 1 items" in report
    assert "repeated triples: 1, such as row 3" in report
    assert "empty head, relation or tail: 1, such as row 4" in report


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ({"catalog": None}, "nothing to prepare"),
        ({"graph": "absent.tsv"}, "absent.tsv does not exist"),
        ({"chats": ["redail:x.zip"]}, 'Did you mean "redial"'),
        ({"requests": ["reddit:"]}, "needs a file"),
        ({"attributes": ["genres"]}, 'no "genres" column'),
        ({"attributes": ["year"]}, "always read"),
        ({"columns": {"titel": "Name"}}, 'Did you mean "title"'),
        ({"columns": {"description": "Plot"}}, 'has a column "Plot"'),
        ({"encoding": "klingon"}, "is unknown"),
    ],
)
def test_bad_options(sources, message, prepared):
    with pytest.raises(UserError, match=message):
        prepared(**sources)


def test_overwrite_is_needed_and_a_failure_keeps_the_old_dataset(write, tmp_path):
    out = tmp_path / "data"
    one, two = (Sources(write(f"{n}.csv", f"id,title\n{n},A")) for n in (1, 2))
    prepare(one, out)
    with pytest.raises(UserError, match="--overwrite"):
        prepare(two, out)
    with pytest.raises(UserError, match="is empty"):
        prepare(Sources(write("bad.csv", "")), out, overwrite=True)
    assert "1" in Dataset.open(out).catalog
    prepare(two, out, overwrite=True)
    assert "2" in Dataset.open(out).catalog


def test_a_damaged_dataset_is_named(prepared):
    dataset, _ = prepared()
    (dataset.folder / "graph.parquet").write_bytes(b"x")
    with pytest.raises(UserError, match=r"graph\.parquet is damaged"):
        dataset.triples()
    (dataset.folder / "chats.parquet").unlink()
    with pytest.raises(UserError, match=r"lacks chats\.parquet"):
        Dataset.open(dataset.folder)


def test_the_command_passes_its_options_and_prints_the_report(write, tmp_path):
    app = typer.Typer()
    app.command()(command)
    file = write("c.csv", "id,Name,a,b\n1,Café,x,y".encode("cp1252"))
    options = ["--attributes", "a, b", "--column", "title=Name", "--encoding", "cp1252"]
    result = CliRunner().invoke(app, ["--catalog", file, *options, "--out", str(tmp_path / "d")])
    assert "Items: 1, of which with year 0, description 0, a 1, b 1" in result.stdout
    assert Dataset.open(tmp_path / "d").catalog["1"].title == "Café"


def test_a_mistake_ends_the_program_with_one_line(write, tmp_path):
    file = write("c.csv", "id,title\n1,A\n1,B\n")
    arguments = ["-m", "ray_jobs", "prepare", "--catalog", file, "--out", tmp_path / "d"]
    run = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr == (
        f'Error: {file}, row 3: the id "1" is also on row 2. Give each item its own id.\n'
    )
