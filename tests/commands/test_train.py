"""`crs train` as a user runs it, on real Ray, DeepSpeed and MLflow."""

import signal
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
import torch
from mlflow import MlflowClient
from safetensors.torch import load_file

from crs_core.recipes import load_recipe
from tests import pools
from tests.pools import make_pools, odd_chats, ordinary_chats
from tests.processes import CRS, running
from tests.serving.servers import serving
from tests.toy import every_stage, train_here, weights, write_files

pytestmark = pytest.mark.ray

# No dropout, which is each worker's own. Adam's coupled decay makes the result depend on the
# gradient's scale. Odd batches split unevenly, and a batch of one leaves a worker with nothing.
# A key's bias has no gradient but rounding noise, which Adam's usual eps would turn into steps.
EXACT = [
    "encoder.dropout=0",
    "recommender.dropout=0",
    "engine.zero=2",
    "engine.precision=fp32",
    *every_stage("optimizer=adam", "weight_decay=0.1", "eps=1e-4", "batch=7", "validation_size=8"),
    "rationales.batch=1",
    "knoformer.guidance=0.3",
    "knoformer.lr=1e-3",  # At its own, rounding noise alone moves the selector by 1e-5.
]


@dataclass
class Trained:
    folder: Path
    stdout: str
    stderr: str

    @property
    def client(self):
        return MlflowClient(f"sqlite:///{self.folder}/mlflow.db")


def training(data, out, *settings, workers=1):
    options = [word for setting in settings for word in ("--set", setting)]
    return [
        *CRS,
        "train",
        "smoke",
        "--data",
        data,
        "--out",
        out,
        "--workers",
        str(workers),
        *options,
    ]


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder that the commands run in, with a dataset from `crs prepare`."""
    folder = tmp_path_factory.mktemp("commands")
    write_files(folder)
    files = "--catalog catalog.csv --chats chats.jsonl --requests requests.csv --graph graph.tsv"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        with running([*CRS, "prepare", *files.split(), "--attributes=maker", "--out=data"]) as run:
            assert run.wait() == 0, run.stderr
        yield folder


@pytest.fixture(scope="module")
def trained(home):
    with running(training("data", "one", *EXACT)) as run:
        assert run.wait() == 0, run.stderr
        assert not run.survivors()
        return Trained(home, run.stdout, run.stderr)


def test_two_zero_2_workers_equal_one_and_plain_torch(trained, dataset, tmp_path):
    with running(training("data", "two", *EXACT, workers=2)) as run:
        assert run.wait() == 0, run.stderr
        assert "Workers: 2" in run.stderr
    plain = weights(train_here(load_recipe("smoke", EXACT), dataset, tmp_path))
    for bundle in ("one", "two"):
        torch.testing.assert_close(weights(trained.folder / bundle), plain, atol=1e-5, rtol=1e-4)


def test_two_workers_share_a_frozen_encoder_and_may_have_nothing_to_rank(home, dataset, tmp_path):
    settings = [*EXACT, "encoder.tune=false", "generators=[]", "recommender.batch=2"]
    settings += ["recommender.min_steps=30", "recommender.max_steps=30"]
    with running(training("data", "frozen", *settings, workers=2)) as run:
        assert run.wait() == 0, run.stderr
    plain = weights(train_here(load_recipe("smoke", settings), dataset, tmp_path))
    torch.testing.assert_close(weights(home / "frozen"), plain, atol=1e-5, rtol=1e-4)


def test_odd_pools_train_on_two_workers_as_on_one_and_are_served(home, tmp_path):
    """The last batch has one turn, so one worker has none. Picks outnumber most pools."""
    dataset = make_pools(tmp_path, [*ordinary_chats(3), *odd_chats()], odd_chats())
    settings = [*EXACT, *pools.ALONE, *pools.PAPER_SHAPE, "knoformer.prior=true"]
    settings += ["encoder.recompute=true", "knoformer.recompute=true"]
    settings += [f"knoformer.{s}" for s in ("stop=true", "picks=3", "batch=2", "validations=1")]
    with running(training(str(dataset.folder), "pools", *settings, workers=2)) as run:
        assert run.wait() == 0, run.stderr
    plain = weights(train_here(load_recipe("smoke", settings), dataset, tmp_path))
    torch.testing.assert_close(weights(home / "pools"), plain, atol=1e-5, rtol=1e-4)

    messages = [*pools.LONG_HISTORY, {"role": "user", "content": "And owls?"}]
    with serving(home / "pools") as server:
        for pool in pools.ODD_POOLS.values():
            body = {"messages": messages, "knowledge": pool}
            answer = server.client.post("/v1/chat", json=body).raise_for_status().json()
            chosen = [(piece["text"], piece["source"]) for piece in answer["knowledge"]]
            assert chosen == [(pool[piece["index"]], "request") for piece in answer["knowledge"]]
            assert len(set(chosen)) == len(chosen) >= min(len(pool), 1)
            assert (bool(answer["reply"]), answer["items"]) == (True, [])
        refused = server.client.post("/v1/recommend", json={"messages": messages})
        assert (refused.status_code, "no recommender" in refused.text) == (422, True)
        assert server.client.get("/healthz").is_success


def test_the_run_is_shown_and_tracked(trained):
    assert trained.stdout.endswith("Wrote one\n")
    assert "recommender: validation at step 10" in trained.stderr
    assert not (trained.folder / "one.checkpoints").exists()
    experiment = trained.client.get_experiment_by_name("crs").experiment_id
    (run,) = trained.client.search_runs([experiment], "run_name = 'one'")
    assert (run.info.status, run.data.params["recommender.batch"]) == ("FINISHED", "7")
    assert run.data.metrics["recommender/turns_per_s"] > 0
    assert {"recommender/valid/recall_10", "explainer/best/reply"} <= set(run.data.metrics)
    logged = ("reward", "advantage_spread", "entropy", "pieces")
    assert {f"knoformer/{metric}" for metric in logged} <= set(run.data.metrics)
    losses = trained.client.get_metric_history(run.info.run_id, "explainer/reply")
    assert sorted(loss.step for loss in losses) == list(range(1, 11))


def test_what_was_prepared_and_trained_is_served(trained):
    question = {"messages": [{"role": "user", "content": "I love my Jade Teapot"}], "k": 3}
    with running([*CRS, "serve", "one", "--port", "0"]) as run:
        url = run.wait_for(r"http://127\.0\.0\.1:\d+")[0]
        answer = httpx.post(f"{url}/v1/chat", json=question, timeout=120, trust_env=False).json()
    assert [mention["id"] for mention in answer["mentions"]] == ["008"]
    assert len(answer["items"]) == 3
    assert answer["reply"]


def test_a_nan_loss_gives_one_message_and_no_bundle(home):
    with running(training("data", "nan", "recommender.lr=1e30", workers=2)) as run:
        assert run.wait() == 1
        assert run.stderr.splitlines()[-1].startswith("Error: The recommender loss turned NaN")
        assert "Traceback" not in run.stderr
    assert not (home / "nan").exists()
    (kept,) = (home / "nan.checkpoints").glob("recommender-*.safetensors")
    assert all(value.isfinite().all() for value in load_file(kept).values())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGHUP, signal.SIGKILL])
def test_no_process_outlives_training(home, number):
    endless = ["recommender.min_steps=1000000", "recommender.max_steps=null"]
    with running(training("data", "stopped", *endless)) as run:
        run.wait_for(r"recommender: step \d+/1000000, [\d:]+ left")
        assert len(run.descendants()) > 3
        assert run.stop(number, group=number == signal.SIGINT) != 0
        assert not run.survivors()
        assert "Traceback" not in run.stderr
    assert not (home / "stopped").exists()
    assert any((home / "stopped.checkpoints").glob("contrastive-*.json"))
