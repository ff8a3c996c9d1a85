"""Starting and stopping `crs serve`."""

import shutil
import signal
import socket
from pathlib import Path

import httpx
import psutil
import pytest

from crs_core.errors import UserError
from ray_jobs.address import Address
from ray_jobs.runtime import cluster
from tests.processes import CRS, running
from tests.serving.servers import HELLO, serving
from tests.serving.traffic import damage


def refusal(*arguments):
    """The one line that the command prints instead of starting anything."""
    with running([*CRS, "serve", *arguments], {"CRS_API_KEY": ""}) as command:
        assert command.wait() == 1
        assert not command.seen
        assert command.stdout == ""
        (line,) = command.stderr.splitlines()
        return line


def test_a_taken_port_is_refused(bundle):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        assert f"Port {port} is taken" in refusal(bundle, "--port", str(port))


@pytest.mark.parametrize(
    ("option", "value", "expected"),
    [
        ("--host", "0.0.0.0", "Set CRS_API_KEY"),
        ("--host", "a..b", "is not an address"),
        ("--port", "70000", "is not a port"),
        ("--generators", "4-1", "--generators 4-1: Give a count"),
    ],
)
def test_a_bad_address_is_refused(bundle, option, value, expected):
    assert expected in refusal(bundle, option, value)


def test_a_folder_that_is_no_bundle_is_refused(tmp_path):
    assert "is not a bundle" in refusal(tmp_path)


def test_a_port_is_taken_before_its_server_listens():
    with (
        Address.resolve("localhost", 0).reserved() as first,
        pytest.raises(UserError, match="is taken"),
        first.reserved(),
    ):
        pass


def test_damaged_weights_are_refused(recommender_bundle, tmp_path):
    copy = shutil.copytree(recommender_bundle, tmp_path / "copy")
    damage(copy)
    assert ".safetensors is missing or damaged" in refusal(copy)


@pytest.mark.ray
def test_a_model_that_cannot_load_gets_one_message(recommender_bundle, tmp_path):
    copy = shutil.copytree(recommender_bundle, tmp_path / "copy")
    damage(copy, sealed=True)
    with running([*CRS, "serve", copy, "--port", "0"]) as command:
        assert command.wait() == 1
        assert command.stderr.startswith(f"Error: Can't load {copy}")
        assert command.stderr.count("\n") == 1
        assert not command.descendants()


@pytest.mark.ray
def test_a_key_guards_v1_and_a_hangup_leaves_nothing(recommender_bundle):
    key, host = {"CRS_API_KEY": "open-sesame"}, "127.0.0.2"
    with serving(recommender_bundle, key, options=["--host", host]) as server:
        sockets = [s for each in server.command.descendants() for s in each.net_connections()]
        listening = {tuple(s.laddr) for s in sockets if s.status == psutil.CONN_LISTEN}
        apart = {end for end in listening if not end[0].endswith("127.0.0.1")}
        assert apart == {(host, httpx.URL(server.url).port)}

        for header in ("Bearer wrong", "Basic open-sesame", "Bearer", "Bearer é".encode(), None):
            headers = {"Authorization": header} if header else {}
            for route in ("/v1/recommend", "/v1/chat"):
                response = server.client.post(route, json=HELLO, headers=headers)
                assert response.status_code == 401
                assert "Bearer" in response.json()["error"]["message"]
        assert server.client.get("/healthz").status_code == 200
        key = {"Authorization": "Bearer open-sesame"}
        answer = server.client.post("/v1/chat", json=HELLO, headers=key).json()
        assert answer["reply"] and answer["generator"] == "plain"
        assert "open-sesame" not in server.command.stdout

        assert server.command.stop(signal.SIGHUP) == 128 + signal.SIGHUP
        assert not server.command.descendants()


@pytest.mark.ray
def test_it_passes_by_an_http_proxy_and_sigkill_leaves_nothing(recommender_bundle):
    with (
        Address.resolve("127.0.0.1", 0).reserved() as dead,
        serving(recommender_bundle, {"http_proxy": dead.url, "https_proxy": dead.url}) as server,
    ):
        assert server.client.post("/v1/recommend", json=HELLO).status_code == 200
        server.command.stop(signal.SIGKILL)
        assert not server.command.survivors()
    with Address.resolve("127.0.0.1", httpx.URL(server.url).port).reserved():
        pass


@pytest.mark.ray
@pytest.mark.filterwarnings("ignore::pydantic.PydanticDeprecatedSince20")  # Serve's own
def test_a_shared_cluster_is_left_as_it_was_found(recommender_bundle):
    with Address.resolve("127.0.0.1", 0).reserved() as address, cluster():
        import ray
        from ray import serve

        serve.start(http_options={"host": "127.0.0.1", "port": address.port})
        neighbour = serve.deployment(lambda: "hello", name="Neighbour")
        serve.run(neighbour.bind(), name="neighbour")

        joining = {"RAY_ADDRESS": ray.get_runtime_context().gcs_address}
        with serving(recommender_bundle, joining) as server:
            assert server.url == f"{address.url}/crs"
            assert server.client.post("/v1/chat", json=HELLO).json()["reply"]
            assert server.command.stop(signal.SIGTERM) == 128 + signal.SIGTERM
            assert server.said_nothing_more

        assert list(serve.status().applications) == ["neighbour"]
        assert httpx.get(address.url, trust_env=False).text == "hello"
        serve.shutdown()


@pytest.mark.ray
@pytest.mark.cluster
def test_a_replica_that_cannot_return_is_reported_and_a_dead_node_ends_it(recommender_bundle):
    with serving(recommender_bundle) as server:
        command = server.command
        logs = Path(command.wait_for(r"logged under (\S+)\. ")[1])
        (copy,) = logs.parent.glob("crs/*/*/bundle/usage.json")
        copy.unlink()
        command.named("ServeReplica:crs:Recommender")[0].kill()
        command.wait_for(r"A replica is failing: .*usage\.json is missing")
        command.process.send_signal(signal.SIGUSR1)
        command.wait_for("Still serving")
        assert server.client.post("/v1/recommend", json=HELLO).status_code == 200

        next(process for process in command.descendants() if process.name() == "raylet").kill()
        assert command.wait() != 0
        assert not command.survivors()
