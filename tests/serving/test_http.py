"""One `crs serve` process, used as clients use it."""

import json
import re
import shlex
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest

import crs_core
from crs_core.bundle.folder import Bundle
from tests.api.local import events
from tests.processes import CRS, running
from tests.serving.servers import HELLO, serving

pytestmark = pytest.mark.ray

JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(bundle):
    with serving(bundle) as server:
        yield server
        # Stopping is tested here, to save starting another server.
        assert server.command.stop(signal.SIGINT, group=True) == 128 + signal.SIGINT
        assert not server.command.descendants()
        assert server.said_nothing_more


@pytest.fixture(scope="module")
def queries(bundle):
    """Conversations of unlike lengths and options, so that a batch needs padding."""
    items = Bundle.open(bundle).catalog.items
    made = []
    for number, item in enumerate(items[:12]):
        messages = [{"role": "user", "content": "Hello 👋 שלום"}] * (number % 4)
        messages.append({"role": "user", "content": f"I loved {item.title}." + " So." * number})
        made.append({"messages": messages, "k": 1 + number % 5, "exclude_ids": [items[-1].id]})
    return made


def comparable(answer):
    items = [{**item, "score": pytest.approx(item["score"], abs=1e-4)} for item in answer["items"]]
    return {**answer, "items": items, "request_id": None}


def with_fields(**fields):
    return json.dumps({**HELLO, **fields})


def saying(content, **fields):
    return with_fields(messages=[{"role": "user", "content": content, **fields}])


@pytest.mark.parametrize("clients", [1, 12])
@pytest.mark.parametrize("verb", ["recommend", "chat"])
def test_answers_equal_the_pipelines(server, bundle, queries, verb, clients):
    in_process = getattr(crs_core.load(bundle), verb)
    expected = [comparable(in_process(**query).model_dump(mode="json")) for query in queries]

    with ThreadPoolExecutor(clients) as pool:
        responses = list(pool.map(lambda q: server.client.post(f"/v1/{verb}", json=q), queries))

    assert [{**response.json(), "request_id": None} for response in responses] == expected
    assert len({response.json()["request_id"] for response in responses}) == len(queries)


def test_a_stream_passes_through_the_replicas(server, queries):
    whole = server.client.post("/v1/chat", json=queries[1]).json()
    (name, _), *sentences, _ = events(
        server.client.post("/v1/chat", json={**queries[1], "stream": True})
    )
    assert (name, " ".join(data["text"] for _, data in sentences)) == ("items", whole["reply"])
    completion = server.client.post("/v1/chat/completions", json=queries[1]).json()
    assert completion["choices"][0]["message"]["content"] == whole["reply"]


def test_health_gives_the_version(server, bundle):
    version = Bundle.open(bundle).version
    assert server.client.get("/healthz").json() == {"status": "ok", "bundle_version": version}


def test_the_printed_curl_command_is_a_good_request(server):
    _, url, _, header, _, body = shlex.split(server.command.stdout.splitlines()[2])
    response = server.client.post(url, content=body, headers=[header.split(": ")])
    assert response.json()["reply"]


@pytest.mark.parametrize(
    ("method", "route", "content", "status", "expected"),
    [
        ("GET", "/v2/chat", None, 404, "/v1/recommend"),
        ("GET", "/v1/chat", None, 405, "POST"),
        ("POST", "/v1/chat", with_fields(), 422, "application/json"),
        pytest.param("POST", "/v1/chat", b" " * (2**20 + 1), 413, "1048576", id="large"),
        pytest.param("POST", "/v1/chat", [b" " * 2**16] * 17, 413, "1048576", id="chunked"),
    ],
)
def test_other_errors_are_json(server, method, route, content, status, expected):
    headers = {"Content-Type": "text/plain"}
    response = server.client.request(method, route, content=content, headers=headers)
    assert response.status_code == status
    assert expected in response.json()["error"]["message"]


def test_conversations_and_requests_are_not_logged(server):
    for body in (saying("my-secret-words"), saying("my-secret-words", role="robot")):
        server.client.post("/v1/chat", content=body, headers=JSON)
    (keeper,) = psutil.Process(server.command.process.pid).children()
    logs = Path(keeper.environ()["HOME"], "session_latest", "logs")
    text = b"".join(file.read_bytes() for file in logs.rglob("*") if file.is_file())
    assert b"Recommender" in text
    assert b"my-secret-words" not in text
    assert b"POST /v1/chat" not in text
    proxy = b"".join(file.read_bytes() for file in logs.parents[1].glob("*/*.log"))
    assert b"haproxy" in proxy and b"/v1/chat" not in proxy
    (settings,) = logs.parents[1].glob("*/haproxy.cfg")
    assert set(re.findall(r"(?m)^ *log (\S+)", settings.read_text())) == {"stderr", "global"}


def test_the_ingress_and_the_command_load_no_torch(server):
    command = psutil.Process(server.command.process.pid)
    (ingress,) = (p for p in server.command.descendants() if ":Ingress" in " ".join(p.cmdline()))
    for process in (command, ingress):
        assert not any("libtorch" in mapped.path for mapped in process.memory_maps())


def test_every_socket_is_on_loopback(server):
    processes = [psutil.Process(server.command.process.pid), *server.command.descendants()]
    sockets = [s for process in processes for s in process.net_connections()]
    assert sum(s.status == psutil.CONN_LISTEN for s in sockets) > 10
    assert all(end.ip.endswith("127.0.0.1") for s in sockets for end in (s.laddr, s.raddr) if end)


def test_a_second_server_cannot_share_the_port(server, bundle):
    port = httpx.URL(server.url).port
    with running([*CRS, "serve", bundle, "--port", str(port)]) as second:
        assert second.wait() == 1
        assert second.stderr.startswith(f"Error: Port {port} is taken.")
