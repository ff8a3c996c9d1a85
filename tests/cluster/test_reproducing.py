"""Both papers as submitted jobs, at smoke size, with their results in the store."""

import pytest

from crs_core.data.dataset import DATASET
from tests.cluster.services import in_store
from tests.reproduce.here import make_splits
from tests.tracked import children, run_named

pytestmark = [pytest.mark.ray, pytest.mark.cluster]


def reproduced(head, tracking, paper, data, models):
    """The job's log, and how many figures of ours each table has."""
    out = in_store(paper)
    with head.crs("reproduce", paper, f"--data={data}", f"--out={out.location}", "--smoke") as run:
        for number in range(1, models + 1):  # Each wait has its own patience.
            run.wait_for(f"Model {number} of {models}")
        run.wait_for("Scoring 1 of")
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
    DATASET.upload(make_splits(tmp_path, ["train", "valid", "test"]).folder, wizard)
    log, figures = reproduced(head, tracking, "knoformer", f"wizard={wizard.location}", models=8)
    assert figures == [4 * 6, 0, 0, 5 * 3, 0]
    assert 'no chats in its "test-unseen" split' in log
