"""The private cluster: isolated while it runs, and gone however its command ends."""

import json
import signal
import sys
from pathlib import Path

import psutil
import pytest

from tests.processes import running

REPORT = """
import json, os, sys, time
from ray_jobs.runtime import cluster

def surroundings():
    print("a worker's chatter")
    return {name: os.environ[name] for name in ("HOME", "COLOUR", "MLFLOW_DISABLE_TELEMETRY")}

with cluster({"COLOUR": "red"}, workers=(os.cpu_count() or 1) + 3):
    import ray
    first = ray.get(ray.remote(surroundings).remote())
    ray.wait([ray.remote(max_retries=0)(lambda: os._exit(1)).remote()])
    time.sleep(1)  # for Ray's report of the crash to arrive
    cpus = ray.cluster_resources()["CPU"]
with cluster({"COLOUR": "blue"}):
    second = ray.get(ray.remote(surroundings).remote())
    print(json.dumps([first, second, cpus, os.environ["HOME"]]), flush=True)
    while not os.path.exists(sys.argv[1]):
        time.sleep(0.1)
    sys.exit("failed")
"""

BUSY = """
import os, signal, sys
from ray_jobs.runtime import cluster

class Worker:
    def load(self):
        import torch
        self.matrix = torch.eye(2000)

    def spin(self):
        while True:
            self.matrix @ self.matrix

try:
    with cluster():
        import ray
        worker = ray.remote(Worker).remote()
        ray.get(worker.load.remote())
        work = worker.spin.remote()
        print("busy with", os.environ["RAY_AUTH_TOKEN_PATH"], flush=True)
        ray.get(work)
except KeyboardInterrupt:
    sys.exit(128 + signal.SIGINT)
finally:
    print("unwound")
"""

ISOLATE = """
import os, sys
from ray_jobs.runtime import isolate
isolate()
assert not {"ray", "torch", "mlflow"} & set(sys.modules)
print(os.environ["RAY_USAGE_STATS_ENABLED"], os.environ.get("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"))
"""


@pytest.mark.parametrize(("address", "expected"), [("", "0 0"), ("auto", "0 None")])
def test_only_a_private_cluster_is_held_to_loopback(address, expected, monkeypatch):
    monkeypatch.delenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", raising=False)
    with running([sys.executable, "-c", ISOLATE], {"RAY_ADDRESS": address}) as command:
        assert command.wait() == 0, command.stderr
        assert command.stdout.strip() == expected


@pytest.mark.ray
def test_clusters_are_quiet_private_and_gone_after_an_error(tmp_path):
    home, go_on = tmp_path / "home", tmp_path / "go-on"
    home.mkdir()
    with running([sys.executable, "-c", REPORT, go_on], {"HOME": str(home)}) as command:
        command.wait_for(r"\]\n")
        assert command.is_on_loopback()
        go_on.touch()

        assert command.wait() == 1
        assert not command.descendants()
        assert command.stderr == "failed\n"
        common = {"HOME": str(home), "MLFLOW_DISABLE_TELEMETRY": "true"}
        first, second = {**common, "COLOUR": "red"}, {**common, "COLOUR": "blue"}
        assert json.loads(command.stdout) == [first, second, psutil.cpu_count() + 3, str(home)]
    assert not list(home.iterdir())


@pytest.mark.ray
@pytest.mark.parametrize(
    ("number", "group"), [(signal.SIGINT, False), (signal.SIGTERM, False), (signal.SIGKILL, True)]
)
def test_a_busy_worker_ends_with_its_command(number, group):
    with running([sys.executable, "-c", BUSY]) as command:
        folder = Path(command.wait_for(r"busy with (.+)/\.ray/")[1])
        status = command.stop(number, group)

        assert not command.survivors()
        assert not folder.exists()
        assert command.stderr == ""
        if number != signal.SIGKILL:
            assert status != 0
            assert "unwound" in command.stdout


@pytest.mark.ray
def test_a_cluster_that_is_still_starting_ends_with_its_command():
    with running([sys.executable, "-c", BUSY]) as command:
        while command.process.poll() is None and len(command.descendants()) < 4:
            pass
        assert command.stop(signal.SIGKILL) == -signal.SIGKILL
        assert not command.survivors()
