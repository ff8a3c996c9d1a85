"""One `crs serve` with two replicas of each model: load, losses and a roll, in this order."""

import http.client
import json
import shutil
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from itertools import count

import httpx
import psutil
import pytest

import crs_core
from crs_core.bundle.folder import Bundle
from tests.serving.servers import logged, serving_scripted
from tests.serving.traffic import (
    KINDS,
    TEXTS,
    ask,
    assert_right,
    damage,
    publish_renamed,
    saying,
    traffic,
)
from tests.toy import TITLES

pytestmark = pytest.mark.ray

KEY = "open-sesame-4711"
HEADERS = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}
SECRET = "my-secret-words"


@pytest.fixture(scope="module")
def server(folder):
    with serving_scripted(folder, "--recommenders=2", "--generators=2", CRS_API_KEY=KEY) as server:
        server.client.headers.update(HEADERS)
        server.command.until(lambda: server.metric("crs_replicas") == 4)
        yield server


@pytest.fixture
def journal(folder):
    """Gives the process and the text of each of this test's events of a kind."""
    (file := folder / "journal").write_text("")
    (folder / "hold").touch()

    def events(kind):
        lines = [line.split(" ", 2) for line in file.read_text().splitlines()]
        return [(int(pid), text) for event, pid, text in lines if event == kind]

    return events


def sent(server, text, **fields):
    """A chat whose answer has not been read. Closing it is a disconnect."""
    connection = http.client.HTTPConnection("127.0.0.1", httpx.URL(server.url).port, timeout=120)
    body = json.dumps(saying(f"{text} {SECRET}", **fields)).encode()
    connection.request("POST", "/v1/chat", headers=HEADERS | {"Content-Length": str(len(body))})
    time.sleep(0.01)  # A proxy may treat a body that comes after its headers differently.
    connection.send(body)
    return closing(connection)


def depth(server):
    return server.metric("crs_queue_depth", model="generator")


@contextmanager
def busy(server, journal, **fields):
    """Both generators are in the middle of a batch. Yields the chats that it took."""
    with ExitStack() as stack:
        chats = []
        while len({pid for pid, _ in journal("started")}) < 2:
            chats.append(stack.enter_context(sent(server, f"hold {len(chats)}", **fields)))
            server.command.until(lambda: depth(server) >= len(chats))
            time.sleep(0.3)
        yield chats


def test_interleaved_conversations_get_what_each_gets_alone(server, bundle):
    alone, titles = crs_core.load(bundle), list(TITLES.values())

    def converse(number):
        messages, turns = [], []
        for turn in range(2):
            title = titles[(number + turn * (1 + number // 12)) % 12]
            messages = [*messages, {"role": "user", "content": f"I love my {title}" + "!" * number}]
            route = "/v1/chat" if (number + turn) % 2 else "/v1/recommend"
            # On a busy machine, 50 clients are an overload.
            while (answer := server.client.post(route, json={"messages": messages})).is_error:
                time.sleep(int(answer.headers["Retry-After"]))
            turns.append((messages, [item["id"] for item in answer.json()["items"]]))
            messages = [*messages, {"role": "assistant", "content": "Noted."}]
        return turns

    with ThreadPoolExecutor(50) as pool:
        turns = [turn for turns in pool.map(converse, range(50)) for turn in turns]
    for messages, items in turns:
        assert items == [item.id for item in alone.recommend(messages).items]

    # These were the server's first requests, and four replicas shared them.
    for model, requests in (("recommender", 100), ("generator", 50)):
        assert server.metric("crs_batch_size_sum", model=model) == requests
    assert server.metric("crs_batch_size_count") < 150
    assert server.metric("crs_requests_total", route="/v1/chat", status="200") == 50
    assert server.metric("crs_request_seconds_count", route="/v1/recommend") == 50
    assert server.metric("crs_replies_total") == 50
    assert server.metric("crs_queue_depth") == 0


def test_metrics_need_the_key_and_hold_nothing_from_requests(server):
    assert httpx.get(f"{server.url}/metrics", trust_env=False).status_code == 401
    assert server.client.get(f"/{SECRET}").status_code == 404
    assert server.client.get(f"/page/{SECRET}").status_code == 404
    assert server.metric("crs_requests_total", route="other", status="404") == 1
    assert SECRET not in server.client.get("/metrics").text


def test_a_plain_reply_is_a_fallback_unless_it_was_asked_for(server):
    before = server.metric("crs_fallbacks_total")
    server.client.post("/v1/chat", json=saying(TEXTS[0], generator="plain")).raise_for_status()
    authors = [ask(server.client, "chat", text).answer["generator"] for text in TEXTS]
    assert server.metric("crs_fallbacks_total") - before == authors.count("plain") > 0


def test_a_full_generator_refuses_chats_and_delays_nothing_else(server, journal, folder):
    refusals = partial(server.metric, "crs_model_failures_total", model="generator", reason="full")
    before = refusals()
    with busy(server, journal) as chats, ExitStack() as stack:
        for number in count():
            chats.append(stack.enter_context(sent(server, f"Hello {number}")))
            if refusals() > before:
                break
            assert depth(server) <= 128
        server.command.until(lambda: server.metric("crs_queue_depth", model="recommender") == 0)
        ranked = server.metric("crs_batch_size_sum", model="recommender")
        for stream in (False, True):
            refused = server.client.post("/v1/chat", json=saying("Hi", stream=stream))
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
            assert "too many requests" in refused.json()["error"]["message"]
        assert server.metric("crs_batch_size_sum", model="recommender") == ranked
        assert server.client.post("/v1/recommend", json=saying("Hi")).status_code == 200
        assert server.client.get("/healthz").status_code == 200

        admitted = depth(server)
        (folder / "hold").unlink()
        statuses = [chat.getresponse().status for chat in chats]
    assert (statuses.count(200), set(statuses)) == (admitted, {200, 503})
    assert server.client.post("/v1/chat", json=saying("Hi")).status_code == 200


def test_a_bad_request_fails_alone(server, journal, folder):
    with busy(server, journal) as held, ExitStack() as stack:
        chats = [stack.enter_context(sent(server, text)) for text in ["Hi", "break", "Hi"] * 3]
        server.command.until(lambda: depth(server) == len(held) + len(chats))
        server.command.until(lambda: server.metric("crs_queue_depth", model="recommender") == 0)
        (folder / "hold").unlink()
        assert [chat.getresponse().status for chat in chats] == [200, 500, 200] * 3
    assert len([text for _, text in journal("started") if text.startswith("Hi")]) > 6


@pytest.mark.parametrize("stream", [False, True])
def test_a_disconnect_frees_its_work(server, journal, stream):
    with busy(server, journal, stream=stream) as held:
        with ExitStack() as stack:
            for _ in range(6):
                stack.enter_context(sent(server, "waiting", stream=stream))
            server.command.until(lambda: depth(server) == len(held) + 6)
            server.command.until(lambda: server.metric("crs_queue_depth") == len(held) + 6)
        server.command.until(lambda: depth(server) == len(held))
        time.sleep(0.5)  # For the cancellations to travel on from the ingress.
    server.command.until(lambda: sorted(journal("dropped")) == sorted(journal("started")))
    assert server.client.post("/v1/chat", json=saying("Hi")).status_code == 200
    assert not [text for _, text in journal("started") if text.startswith("waiting")]
    assert server.metric("crs_queue_depth") == 0


def test_a_new_bundle_rolls_in_and_a_corrupt_one_does_not(server, bundle, folder):
    new = publish_renamed(bundle, folder / "new")
    version, query = Bundle.open(new).version, saying("Hi")
    query["messages"][0]["items"] = ["new-001"]
    with traffic(server.url, HEADERS) as asked:
        damage(folder / "served")
        server.command.process.send_signal(signal.SIGUSR1)
        server.command.wait_for(r"is missing or damaged.*\nStill serving")
        assert server.client.post("/v1/chat", json=query).status_code == 422

        shutil.rmtree(folder / "served")
        shutil.copytree(new, folder / "served")
        server.command.process.send_signal(signal.SIGUSR1)
        server.command.wait_for(f"Now serving version {version}")
    assert_right(asked, bundle, new)
    assert server.client.post("/v1/chat", json=query).status_code == 200
    assert server.metric("crs_bundle_info", version=version) == 1
    server.command.until(lambda: len(list(server.session.glob("crs/*/*"))) == 1)


def test_killed_replicas_return_though_their_bundle_is_gone(server, journal, folder):
    shutil.rmtree(folder / "served")
    with traffic(server.url, HEADERS) as asked, sent(server, "hold") as held:
        server.command.until(lambda: any("hold" in text for _, text in journal("started")))
        (pid,) = (pid for pid, text in journal("started") if "hold" in text)
        victims = [psutil.Process(pid), server.command.named(":Recommender")[0]]
        for victim in victims:
            victim.kill()
        server.command.until(lambda: not set(victims) & set(server.command.descendants()))
        killed = time.monotonic()

        lost = held.getresponse()
        assert (lost.status, lost.getheader("Retry-After")) == (503, "1")
        assert server.client.get("/healthz").status_code == 200
        server.command.until(lambda: server.metric("crs_replicas") == 2)
        server.command.until(lambda: server.metric("crs_replicas") == 4, pause=0.5)
    assert {each.kind for each in asked if each.started > killed} == set(KINDS)
    answered = [each for each in asked if each.started > killed or "error" not in each.answer]
    assert_right(answered, folder / "new")


def test_after_all_that_no_log_has_a_conversation_or_the_key(server):
    text = logged(server.session) + (server.command.stdout + server.command.stderr).encode()
    assert b"KeyError in a request" in text
    assert SECRET.encode() not in text
    assert KEY.encode() not in text
