"""A server that grows under load, and then is given a bundle that doesn't load."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.serving.servers import serving_scripted
from tests.serving.traffic import ask, assert_right, damage, traffic

pytestmark = [pytest.mark.ray, pytest.mark.cluster]


@pytest.fixture(scope="module")
def server(folder):
    with serving_scripted(folder, "--generators=1-2", "--timeout=30") as server:
        yield server


def test_a_bundle_that_does_not_load_leaves_the_old_one_serving(server, bundle, folder):
    damage(folder / "served", sealed=True)
    with traffic(server.url) as asked:
        server.command.process.send_signal(signal.SIGUSR1)
        server.command.wait_for(r"Error: Can't load .*served.*\nStill serving")
    assert_right(asked, bundle)
    assert len(list(server.session.glob("crs/*/*"))) == 1


def test_waiting_chats_add_a_generator_and_meet_the_time_limit(server, folder):
    (folder / "hold").touch()
    with ThreadPoolExecutor(12) as pool:
        held = list(pool.map(lambda _: ask(server.client, "chat", "hold"), range(12)))
    assert {"limit of 30 seconds" in each.answer["error"]["message"] for each in held} == {True}
    server.command.until(lambda: server.metric("crs_replicas", model="generator") == 2, pause=0.5)
    assert server.metric("crs_replicas", model="recommender") == 1
    assert server.metric("crs_model_failures_total", reason="late") == 12
    assert ask(server.client, "chat", "Hello").answer["reply"]
