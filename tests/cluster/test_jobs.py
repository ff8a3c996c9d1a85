"""Jobs on two Ray nodes, with an MLflow server and an S3-compatible store."""

import json
import re

import pytest
import torch

import ray_jobs
from crs_core.evaluation.scores import examine_bundle
from crs_core.recipes import load_recipe
from ray_jobs.sweep import SWEEP
from tests.cluster.services import in_store, store
from tests.exact import CLOSE, EXACT
from tests.processes import sets
from tests.toy import train_here, weights
from tests.tracked import children, run_named

pytestmark = [pytest.mark.ray, pytest.mark.cluster]


def training(data, out, *options):
    return ["train", "smoke", f"--data={data}", f"--out={out}", *options]


def refusal(job):
    """The job fails with one message."""
    with job as run:
        assert run.wait() == 1, run.stdout
        assert "Traceback" not in run.stdout
        return re.search("^Error: .*", run.stdout, re.MULTILINE)[0]


def test_more_workers_than_the_cluster_can_have_are_refused(head, second, data):
    job = head.crs(*training(data, in_store("many").location, "--workers=3"))
    assert "needs 3 CPUs, and the cluster can have at most 2" in refusal(job)
    assert not in_store("many.checkpoints").files()


def test_a_dataset_in_the_working_folder_is_not_uploaded(head):
    with head.submit("ls", "-R") as run:
        assert run.wait() == 0, run.stdout
        assert "dataset.py" in run.stdout and ".parquet" not in run.stdout
    job = head.crs(*training("my-data", in_store("lost").location))
    assert "a job doesn't upload datasets" in refusal(job)


def test_a_bundle_that_ray_would_delete_is_refused(head, data):
    assert "which Ray deletes" in refusal(head.crs(*training(data, "bundle")))


def test_the_doctor_finds_all_well(head, second):
    with head.crs("doctor", "--recipe=smoke", f"--storage={in_store('any').location}") as run:
        assert run.wait() == 0, run.stdout
        assert "gloo, among 2" in run.stdout
        assert run.stdout.count("one step at ZeRO 3") == 5
        assert run.stdout.count("read and written") == run.stdout.count(" reached") == 2


def test_a_job_waits_for_a_node_that_an_autoscaler_may_start(head, data):
    """The test stands in for the autoscaler."""
    nodes = {"head": {"resources": {"CPU": 1}}, "more": {"resources": {"CPU": 1}, "max_workers": 1}}
    config = head.home / "autoscaler.json"
    config.write_text(json.dumps({"head_node_type": "head", "available_node_types": nodes}))
    env = [f"CRS_CLUSTER_CONFIG={config}", "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S=20"]
    command = training(data, in_store("scaled").location, "--workers=2", "--set=generators=[]")
    with head.submit("env", *env, "python", "-m", "ray_jobs", *command) as run:
        run.wait_for("waiting for room")
        head.add_node()
        assert run.wait() == 0, run.stdout
        assert "Workers: 1" not in run.stdout and "was lost" not in run.stdout


def test_storage_that_a_node_does_not_share_is_an_error_at_the_start(head, data):
    with store() as other:
        head.add_node(AWS_ENDPOINT_URL=other)
        message = refusal(head.crs(*training(data, in_store("apart").location)))
        with head.crs("doctor", "--recipe=smoke", "--storage=s3://bucket/any") as run:
            assert run.wait() == 1
            assert re.search("ok +storage", run.stdout) and re.search("FAILED +storage", run.stdout)
    assert re.search("Node .* can't use s3://bucket/data: .* Put --data in", message)


def test_a_job_outlives_a_node(head, second, data, tracking, dataset, tmp_path, monkeypatch):
    out, checkpoints = in_store("bundle"), in_store("bundle.checkpoints")
    settings = sets([*EXACT, "engine.zero=3", "engine.checkpoint_minutes=0"])
    command = training(data, out.location, "--workers=2", "--register=shop@live", *settings)
    with head.crs(*command) as run:
        run.wait_for("Workers: 2")
        assert "Another run is writing s3://bucket/bundle." in refusal(head.crs(*command))
        run.until(lambda: any(re.match(r"explainer.*step-[3-9]", f) for f in checkpoints.files()))
        head.lose_node()
        assert run.wait() == 0, run.stdout
        assert re.search(r"(?s)A worker was lost.*Workers: 1.*explainer: resumed", run.stdout)
    assert not checkpoints.files()
    assert run_named(tracking, "bundle").info.status == "FINISHED"

    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking.tracking_uri)
    registered, stored = ray_jobs.load("models:/shop@live"), ray_jobs.load(out.location)
    assert registered.bundle.version == stored.bundle.version
    unbroken = weights(train_here(load_recipe("smoke", EXACT), dataset, tmp_path))
    torch.testing.assert_close(weights(stored.bundle.folder), unbroken, **CLOSE)

    head.add_node()
    scoring = ["evaluate", "models:/shop@live", f"--data={data}", "--replies=20", "--workers=2"]
    with head.crs(*scoring, "--json") as run:
        assert run.wait() == 0, run.stdout
        scores = json.loads(re.search(r"(?ms)^\{$.*^\}$", run.stdout)[0])
    assert scores == examine_bundle(stored, dataset, "test", 20).scores


def test_a_sweep_outlives_a_node(head, second, data, tracking):
    out = in_store("sweep")
    options = [f"--data={data}", f"--out={out.location}", "--workers=2", "--trials=2"]
    with head.crs("sweep", "smoke", *options, "--set=engine.checkpoint_minutes=0") as run:
        files = in_store("sweep.checkpoints/trial-1").files
        run.until(lambda: any(re.search(r"step-[2-9]\.", file) for file in files()))
        head.lose_node()
        assert run.wait() == 0, run.stdout
    trials = (out / "trials.json").read_json()
    assert trials[0]["state"] == "finished" and trials[1]["state"] != "failed"
    assert SWEEP.manifest(out.location)["best"] in (1, 2)
    assert ray_jobs.load((out / "best").location).chat("Hello").reply
    parent = run_named(tracking, "sweep")
    assert parent.info.status == "FINISHED"
    assert [child.data.metrics["score"] for child in children(tracking, parent)] == [
        trial["score"] for trial in trials
    ]
