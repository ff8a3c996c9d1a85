"""`crs train` as a user runs it, on real Ray and MLflow, and what its bundle is then used for."""

import json
import signal

import pytest
import torch
from safetensors.torch import load_file

import ray_jobs
from crs_core.errors import UserError
from crs_core.evaluation.scores import examine_bundle
from crs_core.recipes import load_recipe
from tests.exact import CLOSE, EXACT
from tests.processes import CRS, running, sets
from tests.serving.servers import serving
from tests.toy import train_here, weights
from tests.tracked import client_in, run_named

pytestmark = pytest.mark.ray


def training(out, *settings):
    return [*CRS, "train", "smoke", "--data=data", f"--out={out}", *sets(settings)]


@pytest.fixture(scope="module")
def trained(home):
    with running([*training("one", *EXACT), "--register=shop@live"]) as run:
        assert run.wait() == 0, run.stderr
        assert not run.survivors()
        yield run


def test_the_command_trains_what_the_plain_loop_does(home, trained, dataset, tmp_path):
    plain = weights(train_here(load_recipe("smoke", EXACT), dataset, tmp_path))
    torch.testing.assert_close(weights(home / "one"), plain, **CLOSE)


def test_the_run_is_shown_and_tracked(home, trained):
    assert "Wrote one\nOn validation chats: This bundle " in trained.stdout
    assert "ndcg" in trained.stdout and "_per_s" not in trained.stdout
    assert "recommender: validation at step 10" in trained.stderr
    assert not (home / "one.checkpoints").exists()
    run = run_named(client := client_in(home), "one")
    assert (run.info.status, run.data.params["recommender.batch"]) == ("FINISHED", "7")
    assert run.data.metrics["recommender/turns_per_s"] > 0
    assert {"recommender/valid/recall_10", "explainer/best/reply"} <= set(run.data.metrics)
    logged = ("reward", "advantage_spread", "entropy", "pieces")
    assert {f"knoformer/{metric}" for metric in logged} <= set(run.data.metrics)
    losses = client.get_metric_history(run.info.run_id, "explainer/reply")
    assert sorted(loss.step for loss in losses) == list(range(1, 11))


@pytest.mark.parametrize("address", ["models:/shop@live", "models:/shop/1", "models:/shop/latest"])
def test_the_registry_holds_the_bundle(trained, address):
    assert "Registered as models:/shop/1 and models:/shop@live" in trained.stderr
    assert ray_jobs.load(address).bundle.version == ray_jobs.load("one").bundle.version


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("models:/shop@gone", "Can't find models:/shop@gone"),
        ("models:/other@live", "Can't find models:/other@live"),
        ("models:/shop", "neither models:/NAME@ALIAS"),
    ],
)
def test_a_wrong_address_in_the_registry_is_named(trained, address, message):
    with pytest.raises(UserError, match=message):
        ray_jobs.load(address)


def test_what_was_registered_is_served(trained):
    question = {"messages": [{"role": "user", "content": "I love my Jade Teapot"}], "k": 3}
    with serving("models:/shop@live") as server:
        answer = server.client.post("/v1/chat", json=question).json()
    assert [mention["id"] for mention in answer["mentions"]] == ["008"]
    assert len(answer["items"]) == 3
    assert answer["reply"]


def test_two_workers_evaluate_as_one_process_does(trained, dataset):
    command = [*CRS, "evaluate", "one", "--data=data", "--replies=20", "--json", "--workers=2"]
    with running(command) as run:
        alone = examine_bundle(ray_jobs.load("one"), dataset, "test", 20).scores
        assert run.wait() == 0, run.stderr
        assert json.loads(run.stdout) == alone


def test_a_nan_loss_gives_one_message_and_no_bundle(home):
    with running([*training("nan", "recommender.lr=1e30"), "--workers=2"]) as run:
        assert run.wait() == 1
        assert run.stderr.splitlines()[-1].startswith("Error: The recommender loss turned NaN")
        assert "Traceback" not in run.stderr
    assert not (home / "nan").exists()
    assert run_named(client_in(home), "nan").info.status == "FAILED"
    (kept,) = (home / "nan.checkpoints").glob("contrastive-*/weights-*")
    assert all(value.isfinite().all() for value in load_file(kept).values())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP])
def test_no_process_outlives_training(home, number):
    endless = ["recommender.min_steps=1000000", "recommender.max_steps=null"]
    with running(training("stopped", *endless)) as run:
        run.wait_for(r"recommender: step \d+/1000000, (\d+ days?, )?[\d:]+ left")
        assert len(run.descendants()) > 3
        assert run.is_on_loopback()
        # While Ray waits for the workers, it hides which signal came.
        assert run.stop(number, group=number == signal.SIGINT) in (130, 128 + number)
        assert not run.survivors()
        assert "Traceback" not in run.stderr
    assert not (home / "stopped").exists()
    assert run_named(client_in(home), "stopped").info.status == "KILLED"
    assert any((home / "stopped.checkpoints").glob("contrastive-*/step-*.json"))
