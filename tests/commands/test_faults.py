"""One run that loses a worker, then a checkpoint's writer, and then its driver, each to SIGKILL."""

import re
import signal

import pytest
import torch

from crs_core.recipes import load_recipe
from tests.exact import CLOSE, EXACT
from tests.processes import CRS, running, sets
from tests.toy import train_here, weights
from tests.tracked import client_in, run_named

pytestmark = [pytest.mark.ray, pytest.mark.cluster]

TRAIN = [*CRS, "train", "smoke", "--data=data", "--out=broken", *sets(EXACT)]
WORKER = "ray::RayTrainWorker"


def past_step_three(run, folder, stage):
    run.until(lambda: any(folder.glob(f"{stage}-*/step-[3-9].json")), pause=0.002)


def caught_writing(run, workers, folder, stage):
    """Whether the workers now stand still, with a file that is not yet in its place."""

    def unplaced():
        try:
            return any(folder.glob(f"{stage}-*/.crs-*/*"))
        except FileNotFoundError:
            return False

    if not unplaced():
        return False
    for worker in workers:
        worker.suspend()
    run.until(lambda: all(worker.status() == "stopped" for worker in workers), pause=0.002)
    if unplaced():
        return True
    for worker in workers:
        worker.resume()
    return False


def test_a_run_that_is_killed_three_times_equals_an_unbroken_one(home, dataset, tmp_path):
    folder = home / "broken.checkpoints"
    with running([*TRAIN, "--workers=2", "--set=engine.checkpoint_minutes=0"]) as run:
        run.until(lambda: len(run.named(WORKER)) == 2)
        first = run.named(WORKER)
        past_step_three(run, folder, "contrastive")
        first[1].kill()

        run.wait_for("contrastive: resumed after step")
        second = run.named(WORKER)
        assert len(second) == 2 and not {*first} & {*second}
        past_step_three(run, folder, "recommender")
        run.until(lambda: caught_writing(run, second, folder, "recommender"), pause=0)
        for worker in second:
            worker.kill()

        run.wait_for("recommender: resumed after step")
        past_step_three(run, folder, "explainer")
        run.process.send_signal(signal.SIGKILL)
        assert not run.survivors()
        assert run.stderr.count("A worker was lost") == 2
    assert not (home / "broken").exists()

    with running([*TRAIN, "--workers=1"]) as run:
        assert run.wait() == 0, run.stderr
        assert "recommender: finished in an earlier run" in run.stderr
        assert re.search("explainer: resumed after step [3-9]", run.stderr)
    unbroken = weights(train_here(load_recipe("smoke", EXACT), dataset, tmp_path))
    torch.testing.assert_close(weights(home / "broken"), unbroken, **CLOSE)
    tracked = run_named(client_in(home), "broken")
    assert tracked.info.status == "FINISHED"
    assert {"contrastive/contrastive", "knoformer/reply"} <= set(tracked.data.metrics)
