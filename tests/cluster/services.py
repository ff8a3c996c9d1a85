"""Ray nodes, an MLflow server and S3-compatible stores, all on loopback."""

import json
import socket
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil

from crs_core.places import Place
from tests.processes import Command, running

BIN = Path(sys.executable).parent
BUCKET = "bucket"
AWS = {
    "AWS_ACCESS_KEY_ID": "key",
    "AWS_SECRET_ACCESS_KEY": "secret",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success


@contextmanager
def store():
    """Yields the endpoint of a store with one empty bucket."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    with running([BIN / "moto_server", "--host=127.0.0.1", f"--port={port}"]) as server:
        server.until(lambda: answers(url))
        httpx.put(f"{url}/{BUCKET}", trust_env=False).raise_for_status()
        yield url
        server.process.terminate()


def in_store(name):
    return Place.of(f"s3://{BUCKET}/{name}?region=us-east-1")


@contextmanager
def mlflow_server(folder):
    """As cluster.yaml runs it: clients read and write the artifacts in the store."""
    url = f"http://127.0.0.1:{(port := free_port())}"
    options = ["--host=127.0.0.1", f"--port={port}", "--workers=1", "--no-serve-artifacts"]
    options += [f"--backend-store-uri=sqlite:///{folder}/mlflow.db"]
    options += [f"--default-artifact-root=s3://{BUCKET}/mlflow"]
    env = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with running([BIN / "mlflow", "server", *options], env) as server:
        server.until(lambda: answers(f"{url}/health"))
        yield url
        kill(server.descendants())


@dataclass
class Cluster:
    """Each node has one CPU. `env` is what the cluster and its clients share."""

    keeper: Command
    home: Path
    env: dict[str, str]
    working_dir: Path
    nodes: list[list[psutil.Process]] = field(default_factory=list)

    def add_node(self, **env):
        number = len(self.nodes)
        Place.of(self.home / f"node-{number}.json").write_json(env)
        pids = json.loads(self.keeper.wait_for(rf"Node {number} is (\[.*\])\.")[1])
        self.nodes.append([psutil.Process(pid) for pid in pids])

    def lose_node(self):
        """The newest, as a power cut would: all of its processes at once."""
        self.keeper.descendants()
        alive = [process for process in self.nodes[-1] if process.is_running()]
        kill([each for process in alive for each in (process, *process.children(recursive=True))])

    def wait_for_the_loss(self):
        """Ray lists a dead node for a while."""
        url, token = self.env["RAY_API_SERVER_ADDRESS"], (self.home / "token").read_text()
        headers = {"Authorization": f"Bearer {token}"}

        def alone():
            listed = httpx.get(f"{url}/api/v0/nodes", headers=headers, trust_env=False).json()
            return [node["state"] for node in listed["data"]["result"]["result"]].count(
                "ALIVE"
            ) == 1

        self.keeper.until(alone, pause=0.5)

    def submit(self, *command):
        job = [BIN / "ray", "job", "submit", "--working-dir", self.working_dir, "--"]
        return running([*job, *command], self.env)

    def crs(self, *arguments):
        return self.submit("python", "-m", "ray_jobs", *arguments)


def kill(processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
