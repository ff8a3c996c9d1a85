"""Both papers as submitted jobs, at smoke size, with their results in the store."""

import pytest

from crs_core.data.dataset import DATASET
from tests.cluster.services import in_store
from tests.reproduce.here import make_splits
from tests.tracked import children, run_named

pytestmark = [pytest.mark.ray, pytest.mark.cluster]


def ended(run):
    return run.process.poll() is not None


def reproduced(head, tracking, paper, data, models):
    """The job's log, and how many figures of ours each table has."""
    out = in_store(paper)
    with head.crs("reproduce", paper, f"--data={data}", f"--out={out.location}", "--smoke") as run:
        while not ended(run):  # It takes long, so only silence counts as a hang.
            run.until(lambda so_far=run.stdout: run.stdout != so_far or ended(run), pause=1)
        assert run.wait() == 0, run.stdout
        log = run.stdout
    print(log)
    with (out / "tables.md").reading() as file:
        assert file.read_text() in log
    parent = run_named(tracking, paper)
    statuses = [each.info.status for each in (parent, *children(tracking, parent))]
    assert statuses == ["FINISHED"] * (1 + models)
    tables = (out / "results.json").read_json()["tables"]
    return log, [sum(len(row["ours"]) for row in table["rows"]) for table in tables]


def test_one_job_fills_clicks_tables(head, data, tracking):
    log, figures = reproduced(head, tracking, "click", data, models=5)
    assert figures == [6 * 7, 4 * 4]
    assert log.count("recommender: trained already") == 2


def test_one_job_fills_those_of_knoformers_tables_that_it_has_data_for(head, tracking, tmp_path):
    wizard = in_store("wizard")
    DATASET.upload(make_splits(tmp_path, ["train", "valid"]).folder, wizard)
    log, figures = reproduced(head, tracking, "knoformer", f"wizard={wizard.location}", models=5)
    assert figures == [0, 0, 0, 5 * 3, 0]
    assert 'no chats in its "test-unseen" split' in log
