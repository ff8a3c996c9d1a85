"""cluster.yaml and runtime-env.yaml, checked with no cloud, no network and no Ray cluster."""

import json
import shutil
import socket
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml
from mlflow.server.security_utils import is_allowed_host_header
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from ray.autoscaler._private.util import prepare_config, validate_config
from ray.runtime_env import RuntimeEnv

from ray_jobs.cluster.autoscaler import possible_nodes
from ray_jobs.runtime import NO_TELEMETRY

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
# Outside the private ranges that MLflow allows unasked. A VPC may use it.
HEAD_IP = "100.64.0.7"
STAND_IN = f"""#!{sys.executable} -IS
import json, os, sys
words = [os.path.basename(sys.argv[0]), *sys.argv[1:]]
with open(os.environ["HOME"] + "/calls", "a") as log:
    print(json.dumps([words, dict(os.environ)]), file=log)
if words[0] == "hostname":
    print("{HEAD_IP} 172.17.0.1")
"""


@dataclass(frozen=True)
class Call:
    words: list[str]
    env: dict[str, str]

    def option(self, name):
        (value,) = [w.partition("=")[2] for w in self.words if w.startswith(f"{name}=")]
        return value


@dataclass(frozen=True)
class Node:
    home: Path
    calls: list[Call]

    def call(self, *words):
        (found,) = [call for call in self.calls if set(words) <= set(call.words)]
        return found


def rehearse(config, role, home, before_start):
    """Runs a node's commands as Ray's launcher does, where programs only record their calls."""
    programs = home / "programs"
    programs.mkdir()
    for name in ("curl", "hostname", "pip", "python3", "ray", "sudo", "uv"):
        (programs / name).write_text(STAND_IN)
        (programs / name).chmod(0o755)
    for name in ("cut", "grep"):
        (programs / name).symlink_to(shutil.which(name))
    (home / ".bashrc").touch()
    starts = [f"export {before_start}; {each}" for each in config[f"{role}_start_ray_commands"]]
    for command in config[f"{role}_setup_commands"] + starts:
        subprocess.run(
            [shutil.which("bash"), "--norc", "-c", f"source ~/.bashrc; ({command})"],
            env={"HOME": str(home), "PATH": str(programs)},
            cwd=home,
            check=True,
        )
    lines = (home / "calls").read_text().splitlines()
    return Node(home, [Call(*json.loads(line)) for line in lines])


@pytest.fixture(scope="module", autouse=True)
def offline():
    def refuse(*arguments, **options):
        pytest.fail(f"A check reached for the network: {arguments}")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        patch.setattr(socket, "getaddrinfo", refuse)
        yield


@pytest.fixture(scope="module")
def config():
    """With Ray's defaults for all that the file leaves out."""
    return prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))


@pytest.fixture(scope="module")
def head(config, tmp_path_factory):
    return rehearse(config, "head", tmp_path_factory.mktemp("head"), "RAY_USAGE_STATS_ENABLED=1")


@pytest.fixture(scope="module")
def worker(config, tmp_path_factory):
    return rehearse(config, "worker", tmp_path_factory.mktemp("worker"), f"RAY_HEAD_IP={HEAD_IP}")


@pytest.fixture
def runtime_env(monkeypatch):
    monkeypatch.chdir(ROOT)
    return RuntimeEnv(**yaml.safe_load((ROOT / "runtime-env.yaml").read_text()))


def requirements(lines):
    found = [Requirement(line) for line in lines if line and not line.startswith("#")]
    return {canonicalize_name(each.name): each for each in found}


def pinned(requirement):
    assert [each.operator for each in requirement.specifier] == ["=="], requirement
    assert "*" not in str(requirement) and not requirement.url
    return str(requirement.specifier).removeprefix("==")


def test_the_cluster_passes_rays_schema(config):
    validate_config(config)


def test_the_head_takes_no_training_worker_and_gpus_scale_from_zero(config):
    head, gpu = (config["available_node_types"][name] for name in (config["head_node_type"], "gpu"))
    assert head["resources"]["CPU"] == 0
    assert gpu["min_workers"] == 0 < gpu["max_workers"]


def test_every_node_has_an_image_and_a_role(config):
    """Left to Ray, the image is too old for torch, and workers can't reach the bucket."""
    for node in config["available_node_types"].values():
        assert {"ImageId", "IamInstanceProfile"} <= set(node["node_config"])


def test_only_ssh_is_open(config, head):
    """Ray's own security group admits its members and port 22. These keys would change that."""
    assert "security_group" not in config["provider"]
    for node in config["available_node_types"].values():
        others = {"SecurityGroupIds", "SecurityGroups", "NetworkInterfaces", "LaunchTemplate"}
        assert not others & set(node["node_config"])
    assert head.call("ray", "start").option("--dashboard-host") == "127.0.0.1"


def test_every_node_asks_for_the_token(config, head, worker):
    assert config["auth_mode"] == "token"
    for node in (head, worker):
        assert node.call("ray", "start").env.get("RAY_AUTH_MODE", "token") == "token"


def test_no_node_sends_statistics(head, worker):
    assert NO_TELEMETRY.items() <= worker.call("ray", "start").env.items()
    start = head.call("ray", "start", "--disable-usage-stats")
    assert NO_TELEMETRY.items() - start.env.items() <= {("RAY_USAGE_STATS_ENABLED", "0")}
    file = head.home / "crs.env"
    assert f"--property=EnvironmentFile={file}" in head.call("systemd-run").words
    assert {f"{k}={v}" for k, v in NO_TELEMETRY.items()} <= set(file.read_text().splitlines())


def test_jobs_and_tunnels_reach_mlflow(head, worker):
    server = head.call("systemd-run", "server")
    port, allowed = server.option("--port"), server.option("--allowed-hosts").split(",")
    for node in (head, worker):
        assert node.call("ray", "start").env["MLFLOW_TRACKING_URI"] == f"http://{HEAD_IP}:{port}"
    assert server.option("--host") == "0.0.0.0"
    for host in (HEAD_IP, "localhost", "127.0.0.1"):
        assert is_allowed_host_header(allowed, f"{host}:{port}")
    assert not is_allowed_host_header(allowed, f"example.com:{port}")
    assert server.option("--default-artifact-root").startswith("s3://")


def test_the_head_installs_pins_and_no_nightly_ray(config, head):
    installs = [call.words for call in head.calls if "install" in call.words]
    (*_, uv), (*_, option, file, ray) = installs
    assert pinned(Requirement(uv))
    assert pinned(Requirement(ray)) in requirements(PROJECT["dependencies"])["ray"].specifier
    mounted = config["file_mounts"][file.replace(str(head.home), "~")]
    assert (option, mounted) == (
        "-r",
        yaml.safe_load((ROOT / "runtime-env.yaml").read_text())["pip"],
    )
    venv = head.call("uv", "venv").words
    python = venv[venv.index("--python") + 1]
    assert python.count(".") == 2 and python in SpecifierSet(PROJECT["requires-python"])


def test_workers_install_what_the_head_has(config, worker):
    (synced,) = config["cluster_synced_files"]
    assert config["head_setup_commands"][-1] == f"uv pip freeze > {synced}"
    _, install = [call.words for call in worker.calls if "install" in call.words]
    assert install == ["uv", "pip", "install", "-r", synced.replace("~", str(worker.home))]


def test_every_dependency_is_pinned_within_its_range(runtime_env):
    listed = requirements(runtime_env["pip"]["packages"])
    wanted = requirements(PROJECT["dependencies"])
    assert listed.pop("ray") == wanted.pop("ray"), "A pin would try to replace the cluster's Ray."
    assert not set(wanted) - set(listed), "Pin these in cluster-requirements.txt."
    versions = {name: pinned(requirement) for name, requirement in listed.items()}
    for name, requirement in wanted.items():
        assert versions[name] in requirement.specifier, name
        assert listed[name].extras == requirement.extras, name


def test_a_job_sends_no_statistics(runtime_env):
    assert NO_TELEMETRY.items() <= runtime_env["env_vars"].items()


def test_a_job_learns_how_far_the_cluster_can_grow(config, tmp_path, monkeypatch):
    """From the file as `ray up` leaves it on the head."""
    types = config["available_node_types"]
    types = types | {"gpu": types["gpu"] | {"resources": {"CPU": 48, "GPU": 4}}}
    left = json.dumps(config | {"available_node_types": types})
    (tmp_path / "ray_bootstrap_config.yaml").write_text(left)
    monkeypatch.setenv("HOME", str(tmp_path))
    assert possible_nodes() == []  # A private Ray on that machine has no autoscaler.
    monkeypatch.setenv("RAY_ADDRESS", f"{HEAD_IP}:6379")
    assert [(node.cpus, node.gpus) for node in possible_nodes()] == [(0, 0), *[(48, 4)] * 4]
