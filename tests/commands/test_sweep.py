"""`crs sweep` as a user runs it: killed after a trial has failed, and then run again."""

import json
import signal

import pytest

import ray_jobs
from crs_core.recipes import load_recipe
from tests.processes import CRS, running, sets
from tests.tracked import children, client_in, run_named

pytestmark = pytest.mark.ray

# The first trial is the base recipe, and the only other one turns the loss into NaN.
SPACE = "recipe: smoke\noptions:\n  recommender.lr: [2e-3, 1e+30]\n"
SWEEP = [*CRS, "sweep", "space.yaml", "--data=data", "--out=swept", *sets(["generators=[]"])]


def test_a_sweep_outlives_a_failed_trial_and_its_own_driver(home):
    (home / "space.yaml").write_text(SPACE)
    with running(SWEEP) as run:
        run.wait_for("Trial 2: recommender.lr=1e")
        assert "Trial 1: finished" in run.stderr and "Training contrastive." in run.stderr
        run.stop(signal.SIGKILL)
        assert not run.survivors()
    with running([*SWEEP, "--register=swept"]) as run:
        assert run.wait() == 0, run.stderr
        assert "Trial 1" not in run.stderr and "Training contrastive" not in run.stderr
        assert "Traceback" not in run.stderr
        assert (home / "swept/trials.md").read_text() in run.stdout

    good, bad = json.loads((home / "swept/trials.json").read_text())
    assert (good["settings"], good["state"]) == ({"recommender.lr": 2e-3}, "finished")
    assert (bad["score"], bad["state"], "NaN" in bad["error"]) == (None, "failed", True)
    bundle = ray_jobs.load("swept/best").bundle
    assert (
        load_recipe("swept/best.yaml") == bundle.recipe == load_recipe("smoke", ["generators=[]"])
    )
    assert bundle.version == ray_jobs.load("models:/swept/1").bundle.version
    assert (home / "swept/scores.png").read_bytes().startswith(b"\x89PNG")
    assert not (home / "swept.checkpoints").exists()

    parent = run_named(client := client_in(home), "swept")
    first, second = children(client, parent)
    assert [each.info.status for each in (parent, first, second)] == ["FINISHED"] * 2 + ["FAILED"]
    assert first.data.metrics["recommender/best/ndcg"] == pytest.approx(good["score"])
