"""The verbs that start no Ray, and the mistakes that stop `train` before it starts any."""

import json
import subprocess
import sys

import pytest

import crs_core
from crs_core.inference.pipeline import Pipeline
from crs_core.pretrained import load_pretrained, save_pretrained
from crs_core.recipes import load_recipe
from tests.toy import train_here


def test_recommend_prints_what_python_returns(crs, bundle):
    expected = crs_core.load(bundle).recommend("I love my Jade Teapot", k=2)
    printed = json.loads(crs("recommend", bundle, "I love my Jade Teapot", "--k", 2, "--json"))
    assert printed == expected.model_dump() | {"request_id": printed["request_id"]}
    assert (
        expected.items[0].title in crs("recommend", bundle, "I love my Jade Teapot").split("\n")[0]
    )


def test_recommend_answers_each_conversation_of_a_file(crs, bundle, tmp_path):
    rows = (
        "conversation_id,role,content\nb,user,my Jade Teapot\na,user,hi\nb,assistant,Amber Kettle?"
    )
    (tmp_path / "chats.csv").write_text(rows)
    lines = crs("recommend", bundle, "--input", "chats.csv", "--json").splitlines()
    named = [[mention["id"] for mention in json.loads(line)["mentions"]] for line in lines]
    assert named == [["008", "000"], []]
    assert "either" in crs("recommend", bundle)


def test_chat_remembers_until_told_to_start_over(crs, recommender_bundle):
    wish = "I love my Jade Teapot\n"
    first, second, third = crs(
        "chat", recommender_bundle, typed=f"{wish}{wish}/new\n{wish}"
    ).splitlines()
    assert first.startswith("You might like")
    assert first == third != second


def test_chat_sends_the_lines_of_a_knowledge_file(crs, bundle, tmp_path, monkeypatch):
    (tmp_path / "notes.txt").write_text("\ufeffPost is free.\r\n\r\nWe close at six.\r\n")
    sent, real = [], Pipeline.chat

    def chat(self, messages, **fields):
        sent.append(fields["knowledge"])
        return real(self, messages, **fields)

    monkeypatch.setattr(Pipeline, "chat", chat)
    assert crs("chat", bundle, "--knowledge", tmp_path / "notes.txt", typed="When?\n")
    assert sent[-1] == ["Post is free.", "We close at six."]


def test_evaluate_prints_json_or_tables(crs, bundle, dataset, tmp_path):
    command = ("evaluate", bundle, "--data", dataset.folder, "--replies", 2)
    scores = json.loads(crs(*command, "--json", "--report", "new/report.html"))
    page = (tmp_path / "new" / "report.html").read_text(encoding="utf-8")
    assert f"new: {scores['recommendation']['new']['cases']} cases" in page
    assert page.count("<svg") == 4 and "Example replies" in page
    assert "is a folder" in crs("evaluate", "nowhere", "--data", "nowhere", "--report", "new")
    assert set(scores["recommendation"]) == {"standard", "no_mention", "new"}
    assert {"f1", "bleu", "dist-2"} < set(scores["generation"])
    assert scores["baselines"]["popularity"]["new"]["recall@50"] == 100
    assert f"new: {scores['recommendation']['new']['cases']} cases" in crs(*command)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "encoder.nmae=x"], 'Did you mean "encoder.name"'),
        (
            ["--set", "click.name=./no/such/model"],
            'Can\'t load click.name "./no/such/model"',
        ),
        (["--set", "encoder.max_tokens=9999"], "reads at most 512 tokens"),
        (["--data", "nowhere"], "nowhere does not exist"),
        (["--out", "/"], "is not a crs bundle"),
    ],
)
def test_a_mistake_stops_training_and_leaves_nothing(crs, dataset, tmp_path, arguments, message):
    error = crs("train", "smoke", "--data", dataset.folder, "--out", "out", *arguments)
    assert message in error
    assert "\n" not in error
    assert not list(tmp_path.iterdir())


def test_models_load_from_folders_that_the_bundle_then_does_without(dataset, tmp_path):
    settings = []
    for kind in ("encoder", "click", "knoformer"):
        save_pretrained(*load_pretrained("tiny", kind, None), tmp_path / "models" / kind)
        settings.append(f"{kind}.name={tmp_path}/models/{kind}")
    bundle = train_here(load_recipe("smoke", [*settings, "pretraining=false"]), dataset, tmp_path)
    (tmp_path / "models").rename(tmp_path / "gone")
    assert crs_core.load(bundle).chat("hello").reply


def test_inference_imports_none_of_the_training_libraries(bundle):
    program = (
        "import sys, crs_core, ray_jobs.cli; assert 'torch' not in sys.modules;"
        f"crs_core.load({str(bundle)!r}).chat('hi');"
        "print(sorted({'ray', 'deepspeed', 'mlflow', 'torch_geometric'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[]\n"
