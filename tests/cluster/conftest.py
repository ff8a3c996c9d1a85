import os
import secrets
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from mlflow import MlflowClient

from crs_core.data.prepare import prepare
from tests.cluster.services import (
    AWS,
    BIN,
    Cluster,
    free_port,
    in_store,
    kill,
    mlflow_server,
    store,
)
from tests.processes import running
from tests.test_wheel import PACKAGES, ROOT
from tests.toy import write_files


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """The toy dataset's URI, in a store that this process and its children use."""
    with store() as url, pytest.MonkeyPatch.context() as patch:
        for name, value in {**AWS, "AWS_ENDPOINT_URL": url}.items():
            patch.setenv(name, value)
        prepare(write_files(tmp_path_factory.mktemp("files")), in_store("data").location)
        yield in_store("data").location


@pytest.fixture(scope="session")
def tracking(data, tmp_path_factory):
    with mlflow_server(tmp_path_factory.mktemp("mlflow")) as url:
        yield MlflowClient(url, url)


@pytest.fixture(scope="session")
def cluster(tracking, dataset):
    # Not pytest's folder, whose path is too long for Ray's sockets.
    with tempfile.TemporaryDirectory(prefix="crs-", dir="/tmp") as folder:
        home, port = Path(folder), free_port()
        (home / "ray_bootstrap_config.yaml").write_text("{}")
        (home / "token").write_text(secrets.token_hex(32))
        for package in PACKAGES:
            shutil.copytree(ROOT / package, home / "checkout" / package)
        shutil.copytree(dataset.folder, home / "checkout" / "my-data")
        env = {
            "HOME": folder,
            "RAY_TMPDIR": folder,
            "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
            "RAY_AUTH_TOKEN_PATH": str(home / "token"),
            "RAY_API_SERVER_ADDRESS": f"http://127.0.0.1:{port}",
            "MLFLOW_TRACKING_URI": tracking.tracking_uri,
            "CRS_API_KEY": secrets.token_hex(16),
        }
        script = Path(__file__).with_name("nodes.py")
        with running([sys.executable, "-P", script, str(port)], env) as keeper:
            keeper.wait_for("The head is up")
            try:
                yield Cluster(keeper, home, env, home / "checkout")
            finally:
                kill(keeper.descendants())


@pytest.fixture
def head(cluster):
    """The cluster with its head alone, as long as a test adds one node at a time."""
    yield cluster
    if cluster.nodes:
        cluster.lose_node()
        cluster.wait_for_the_loss()


@pytest.fixture
def second(head):
    head.add_node()
