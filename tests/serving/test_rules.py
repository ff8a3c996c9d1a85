"""The rules of a deployment that need no Ray: access, replicas, threads, queues and time."""

import asyncio
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
import yaml
from fastapi import FastAPI, Request

from crs_core.errors import UserError
from serve_app import queues
from serve_app.access import refuse_open_access
from serve_app.errors import answer_errors_in_json
from serve_app.failures import logger
from serve_app.metrics import Metrics
from serve_app.queues import Queue, visit
from serve_app.sizing import Count, Sizing, thread_count
from serve_app.visits import Watcher


def test_the_shipped_config_stays_on_loopback_and_logs_no_requests():
    config = yaml.safe_load((Path(__file__).parents[2] / "serve.yaml").read_text())
    assert config["http_options"]["host"] == "127.0.0.1"
    assert config["logging_config"] == {"enable_access_log": False}


@pytest.mark.parametrize("host", [None, "", "0.0.0.0", "::"])
def test_every_way_to_say_all_interfaces_needs_a_key(host):
    refuse_open_access("localhost", "It")
    with pytest.raises(UserError, match="Set CRS_API_KEY"):
        refuse_open_access(host, "It")


def test_a_count_is_a_number_or_a_range():
    sizing = Sizing(recommenders=2, generators="1-4")
    assert (sizing.recommenders, sizing.generators) == (Count(2, 2), Count(1, 4))


@pytest.mark.parametrize(
    ("options", "gpus", "expected"),
    [
        ({}, 0, (0, 0)),
        ({}, 8, (0.25, 0.25)),
        ({"recommenders": 2, "generators": "1-4"}, 1, (0.083, 0.083)),
        ({"generators": 6}, 3, (0.2, 0.2)),
        ({"recommender_gpu": 0, "generator_gpu": 0.5}, 1, (0, 0.5)),
    ],
)
def test_gpu_shares_leave_room_for_a_roll(options, gpus, expected):
    assert Sizing(**options).gpu_shares(gpus, recommends=True) == expected


@pytest.mark.parametrize(
    ("reserved", "share", "node", "expected"),
    [(0, 0.5, 2, 1), (0, 16 / 3, 16, 5), (0, 32, 64, 8), (0, 6, 4, 4), (12, 2, 16, 12)],
)
def test_threads(reserved, share, node, expected):
    assert thread_count(reserved, share, node) == expected


def test_a_queue_takes_a_burst_but_keeps_no_backlog(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(queues, "time", clock)
    queue, now = Queue(batch=3), 0
    queue.replicas = 2
    assert [queue.admit(n) for n in range(26)] == [True] * 24 + [False] * 2
    assert queue.admit(0)  # It has its place.

    now = 3
    for n in range(18):
        queue.leave(n)
    assert not queue.admit("seventh")
    queue.leave(18)
    assert queue.admit("sixth")


def post(route, content=b""):
    """To an app with a time limit of next to nothing. Its queue must be left empty."""
    app, queue, metrics = FastAPI(), Queue(1), Metrics(SimpleNamespace(version="v"))
    answer_errors_in_json(app)

    @app.post("/{how}")
    async def answer(how: str, request: Request):
        visit.get().join(queue)
        body = await request.body()
        if how == "broken":
            raise KeyError(body)
        async with visit.get().in_time():
            await asyncio.Event().wait()

    async def run():
        transport = httpx.ASGITransport(Watcher(app, metrics, 0.05))
        return await httpx.AsyncClient(transport=transport).post(
            f"http://x{route}", content=content
        )

    response = asyncio.run(run())
    labels = {"route": "/{how}", "status": str(response.status_code)}
    assert (len(queue), metrics.registry.get_sample_value("crs_requests_total", labels)) == (0, 1)
    return response


async def endless():
    yield b"{"
    await asyncio.Event().wait()


@pytest.mark.parametrize("content", [lambda: b"", endless], ids=["model", "body"])
def test_the_time_limit_is_a_503(content):
    response = post("/slow", content())
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert "limit of 0.05 seconds" in response.json()["error"]["message"]


def test_an_error_in_a_route_is_logged_without_its_text(caplog, monkeypatch):
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    assert post("/broken", b"private words").status_code == 500
    assert "KeyError" in caplog.text
    assert "private words" not in caplog.text
