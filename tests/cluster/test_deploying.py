"""`serve deploy` of the shipped config, on a head and a second node."""

import shutil
from contextlib import suppress

import httpx
import pytest
import yaml

from crs_core.bundle.folder import BUNDLE, Bundle
from ray_jobs.registry import register
from ray_jobs.tracking import Tracker
from tests.cluster.services import BIN, free_port, in_store
from tests.processes import running
from tests.serving.servers import HELLO, logged
from tests.serving.traffic import assert_right, damage, publish_renamed, traffic
from tests.test_wheel import ROOT

pytestmark = [pytest.mark.ray, pytest.mark.cluster]


class Deploying:
    def __init__(self, cluster, folder):
        self.cluster, self.file = cluster, folder / "serve.yaml"
        self.config = yaml.safe_load((ROOT / "serve.yaml").read_text())
        self.config["proxy_location"] = "HeadOnly"  # The nodes share this machine's ports.
        self.config["http_options"]["port"] = port = free_port()
        (self.application,) = self.config["applications"]
        self.url, self.api = f"http://127.0.0.1:{port}", cluster.env["RAY_API_SERVER_ADDRESS"]
        self.key = {"Authorization": f"Bearer {cluster.env['CRS_API_KEY']}"}

    def serve(self, *arguments):
        command = [BIN / "serve", *arguments, "--address", self.api]
        with running(command, self.cluster.env) as run:
            assert run.wait() == 0, run.stderr

    def deploy(self, **arguments):
        """The application's status and message, once it has settled."""
        self.application["args"].update(arguments)
        self.file.write_text(yaml.safe_dump(self.config))
        self.serve("deploy", self.file)
        self.cluster.keeper.until(lambda: self.status()[0] != "DEPLOYING", pause=1)
        return self.status()

    def status(self):
        token = {"Authorization": f"Bearer {(self.cluster.home / 'token').read_text()}"}
        with suppress(httpx.TimeoutException):
            got = httpx.get(f"{self.api}/api/serve/applications/", headers=token, trust_env=False)
            found = got.json()["applications"]["crs"]
            return found["status"], found["message"]
        return "DEPLOYING", ""

    def chat(self, headers):
        url = f"{self.url}/v1/chat"
        return httpx.post(url, json=HELLO, headers=headers, timeout=120, trust_env=False)


@pytest.fixture
def deploying(head, tmp_path):
    yield (made := Deploying(head, tmp_path))
    made.serve("shutdown", "--yes")


def test_bundles_roll_in_from_a_store_and_the_registry(
    second, deploying, bundle, tracking, tmp_path
):
    cluster, session = deploying.cluster, deploying.cluster.home / "ray" / "session_latest"
    BUNDLE.upload(bundle, stored := in_store("deployed"))
    new = publish_renamed(bundle, tmp_path / "new")
    register(new, "deployed@live", Tracker(tracking.tracking_uri).started("deployed", {}))
    damage(broken := shutil.copytree(new, tmp_path / "broken"))

    assert deploying.deploy(bundle=stored.location) == ("RUNNING", "")
    with traffic(deploying.url, deploying.key) as asked:
        status, message = deploying.deploy(bundle=str(broken))
        assert (status, "is missing or damaged" in message) == ("DEPLOY_FAILED", True)
        assert deploying.deploy(bundle="models:/deployed@live") == ("RUNNING", "")
    assert_right(asked, bundle, new)

    def copies():
        return [folder.name.partition("-")[0] for folder in session.glob("crs/*/*")]

    # The second node has fetched its copy from the head, and both have dropped the old one.
    cluster.keeper.until(lambda: copies() == [Bundle.open(new).version] * 2)


def test_an_open_proxy_needs_a_key(deploying, recommender_bundle):
    deploying.config["http_options"]["host"] = "0.0.0.0"
    deploying.application["runtime_env"] = {"env_vars": {"CRS_API_KEY": ""}}
    status, message = deploying.deploy(bundle=str(recommender_bundle))
    assert (status, "Set CRS_API_KEY" in message) == ("DEPLOY_FAILED", True)
    assert deploying.chat({}).status_code == 404

    del deploying.application["runtime_env"]
    assert deploying.deploy() == ("RUNNING", "")
    assert [deploying.chat(key).status_code for key in ({}, deploying.key)] == [401, 200]
    text = logged(deploying.cluster.home / "ray" / "session_latest")
    assert b"Ingress" in text
    assert deploying.cluster.env["CRS_API_KEY"].encode() not in text
