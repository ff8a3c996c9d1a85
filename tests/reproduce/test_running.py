"""The whole command, with Ray's part done in this process."""

import json
import re

import pytest
from typer.testing import CliRunner

import crs_core
from crs_core.errors import UserError
from crs_core.evaluation.scores import examine_bundle
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import ChatQuery
from ray_jobs.cli import app
from ray_jobs.reproduce.papers import load_paper
from ray_jobs.reproduce.study import Study
from tests.reproduce.here import make_splits, without_ray
from tests.tracked import children, client_in, run_named


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("reproduce"))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        yield folder


def reproduce(paper, data, out, before_stage=lambda job, planned: None):
    with pytest.MonkeyPatch.context() as patch:
        without_ray(patch, before_stage)
        command = ["reproduce", paper, f"--data={data}", f"--out={out}", "--smoke"]
        return CliRunner().invoke(app, command)


def rows(out, table):
    found = json.loads((out / "results.json").read_text())
    return {row["name"]: row for row in found["tables"][table]["rows"]}


def cells(printed, name):
    """Those of each table that has the row."""
    lines = re.findall(rf"^\| {re.escape(name)} +\|(.*)\|$", printed, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


@pytest.fixture(scope="module")
def click(home, dataset):
    trained = []
    run = reproduce("click", dataset.folder, "click", lambda _, planned: trained.append(planned))
    assert run.exit_code == 0, run.exception
    return run.stdout, trained


def test_clicks_tables_have_each_bundles_scores_beside_the_papers(click, home, dataset):
    printed, trained = click
    assert len(trained) == len(set(trained)) == 11
    sample = Study.of(load_paper("click"), [str(dataset.folder)], [], True).datasets["redial"]
    model = rows(home / "click", 0)["CLICK"]["model"]
    scores = examine_bundle(
        crs_core.load(home / "click/bundles" / model), sample, "test", 16
    ).scores
    ranking, replies = cells(printed, "CLICK")
    assert ranking[0] == f"{scores['recommendation']['standard']['recall@1']:.1f} (5.5)"
    assert ranking[4] == f"{scores['recommendation']['no_mention']['recall@10']:.1f} (14.9)"
    assert replies[1] == f"{scores['generation']['dist-2'] / 100:.3f} (0.380)"
    popular = scores["baselines"]["popularity"]["standard"]["recall@1"]
    assert cells(printed, "Popularity")[0][0] == f"{popular:.1f}"
    assert cells(printed, "REDIAL")[0][2:4] == ["- (29.7)", "-"]
    for table, columns in enumerate((7, 4)):
        own = [row["ours"] for row in rows(home / "click", table).values() if row["model"]]
        assert {len(figures) for figures in own} == {columns}
    assert "Smoke size" in printed and "doesn't say how it computes BLEU" in printed
    assert printed.strip() == (home / "click/tables.md").read_text().strip()


def test_the_papers_bundle_reads_no_wish_keeps_its_draft_and_has_no_int8(click, home, bundle):
    def traced(folder):
        query = make_query(ChatQuery, "I want something by Northforge")
        (answer, trace), *_ = crs_core.load(folder).trace_all([query])
        replaced = answer.reply.split() != trace.draft.text.split()
        return bool(answer.constraints), replaced, any(folder.rglob("*.onnx"))

    model = rows(home / "click", 0)["CLICK"]["model"]
    assert traced(home / "click/bundles" / model) == (False, False, False)
    assert traced(bundle) == (True, True, True)


def test_a_folder_is_for_one_paper_at_one_size(click, home, dataset):
    run = reproduce("knoformer", dataset.folder, "click")
    assert "is for `crs reproduce click --smoke`" in str(run.exception)
    run = reproduce("click", dataset.folder, dataset.folder)
    assert "is not a crs reproduction" in str(run.exception)


def test_after_a_crash_or_a_failure_only_what_is_left_is_done(home):
    data, out = f"holl-e={make_splits(home / 'pools').folder}", home / "holl-e"

    def attempt(selection=None, error=None):
        begun = []

        def before_stage(job, planned):
            begun.append(job.recipe.knoformer.selection)
            if begun[-1] == selection:
                raise error

        return reproduce("knoformer", data, out, before_stage), begun

    run, begun = attempt("tfidf-20", MemoryError())
    assert isinstance(run.exception, MemoryError) and begun == ["none", "tfidf-20"]

    run, begun = attempt("tfidf-20", UserError("It diverged."))
    assert begun == ["tfidf-20", "tfidf", "policy"]
    assert re.match("1 of 4 models failed.*holl-e-tfidf-20.*It diverged", str(run.exception))
    assert cells(run.stdout, "BART+TF-IDF")[0][0] == "- (27.8)"
    assert "BART+TF-IDF failed." in run.stdout and len(rows(out, 2)["Knoformer"]["ours"]) == 6

    run, begun = attempt()
    assert (run.exit_code, begun, run.stderr.count("Scoring")) == (0, ["tfidf-20"], 1)
    assert 'Scored on 7 replies of the "test" split' in run.stdout
    assert run.stdout.count("Not run. It needs --data wizard=DATASET.") == 4

    again, begun = attempt()
    assert (again.stdout, begun, again.stderr.count("Scoring")) == (run.stdout, [], 0)

    client = client_in(home)
    parent = run_named(client, "holl-e")
    tracked = {child.info.run_name: child for child in children(client, parent)}
    assert [each.info.status for each in (parent, *tracked.values())] == ["FINISHED"] * 5
    row = rows(out, 2)["Knoformer"]
    assert tracked[row["model"]].data.metrics["test/generation/div-1"] == row["ours"]["Div-1"]
    assert "knoformer/policy" in tracked[row["model"]].data.metrics
