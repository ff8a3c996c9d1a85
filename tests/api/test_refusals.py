"""What is refused, and how."""

import json
import socket

import httpx
import pytest

from tests.api.local import user

HELLO = {"messages": [user("Hello")]}
JSON = {"Content-Type": "application/json"}
POSTED = ["/v1/recommend", "/v1/chat", "/v1/chat/completions"]


def with_fields(**fields):
    return json.dumps({**HELLO, **fields})


def saying(content, **fields):
    return with_fields(messages=[user(content, **fields)])


@pytest.mark.parametrize("route", ["/v1/recommend", "/v1/chat"])
@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", '"messages"'),
        ("[]", '"messages"'),
        ("{}", "messages: Field required"),
        ('{"messages": ', "not valid JSON"),
        (b'{"messages": "\xff"}', "not valid JSON"),
        pytest.param("[" * 10_000, "not valid JSON", id="deep"),
        (saying("\ud800"), "not valid JSON"),
        (with_fields(k=float("nan")), "not valid JSON"),
        (with_fields(k=0), "k: "),
        (with_fields(messages=[]), "messages: "),
        (with_fields(top_k=3), "top_k: There is no such field"),
        pytest.param(with_fields(**{"x" * 9_000: 3}), "no such field", id="long-name"),
        pytest.param(with_fields(**dict.fromkeys(map(str, range(200)))), "200 fields", id="wide"),
        (saying("Hi", role="robot"), "messages.0.role: "),
        (saying("Hi", name="ann"), "messages.0.name: There is no such field"),
        (with_fields(filters={"year": {"min": 1, "step": 2}}), "filters.year: "),
        pytest.param(saying("a" * 20_001), "messages.0.content: ", id="long-text"),
        (saying("Hi", items=["no-such-id"]), 'messages.0.items: "no-such-id"'),
        (with_fields(filters={"yaer": ["1990"]}), 'Did you mean "year"?'),
        (with_fields(filters={"year": {}}), "filters.year: give min, max or both."),
        (with_fields(filters={"year": {"min": 1}}).replace("1}", "1e999}"), "filters.year: "),
    ],
)
def test_a_bad_body_gets_a_short_message(server, route, body, expected):
    response = server.client.post(route, content=body, headers=JSON)
    assert response.status_code == 422
    assert expected in response.json()["error"]["message"]
    assert len(response.content) < 500


@pytest.mark.parametrize(
    ("field", "most", "sized"),
    [
        ("k", 1_000, lambda n: n),
        ("messages", 1_000, lambda n: [user("")] * n),
        ("messages", 100_000, lambda n: [*[user("a" * 20_000)] * 5, user("a" * (n - 100_000))]),
        ("messages", 200, lambda n: [user("", items=["001"] * n)]),
        ("messages", 5_000, lambda n: [user("", items=["001"] * k) for k in [200] * 25 + [n % 2]]),
        ("knowledge", 1_000, lambda n: ["a"] * n),
        ("knowledge", 20_000, lambda n: ["a" * n]),
        ("exclude_ids", 10_000, lambda n: ["001"] * n),
        ("filters", 1_000, lambda n: {"maker": ["a"] * n}),
    ],
)
def test_each_limit_is_as_stated(server, field, most, sized):
    within, beyond = (
        server.client.post("/v1/chat", json={**HELLO, field: sized(n), "generator": "plain"})
        for n in (most, most + 1)
    )
    assert (within.status_code, beyond.status_code) == (200, 422)
    message = beyond.json()["error"]["message"]
    assert message.startswith(field) and str(most) in message


def test_a_large_body_is_refused_before_it_is_sent(server):
    url = httpx.URL(server.url)
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        head = f"POST /v1/chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2**20 + 1}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(64).startswith(b"HTTP/1.1 413")


@pytest.mark.parametrize("route", POSTED)
@pytest.mark.parametrize(
    "kind",
    [
        None,
        "text/plain; application/json",
        "application/x-www-form-urlencoded",
        "multipart/form-data",
    ],
)
def test_what_another_sites_page_can_send_unasked_is_refused(server, route, kind):
    headers = {"Content-Type": kind} if kind else {}
    response = server.client.post(route, content=with_fields(), headers=headers)
    assert response.is_client_error and "application/json" in response.text


def test_another_sites_page_is_not_allowed_to_send_json(server):
    asking = {"Origin": "https://other.example", "Access-Control-Request-Method": "POST"}
    response = server.client.options("/v1/chat", headers=asking)
    assert (response.status_code, "Access-Control-Allow-Origin" in response.headers) == (405, False)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *(
            (host, 200)
            for host in ("crs.localhost", "LOCALHOST:80", "127.0.0.1:8000", "[::1]:8000")
        ),
        *((host, 403) for host in ("other.example", "localhost.example:80", "127.0.0.1.example")),
    ],
)
def test_without_a_key_only_names_that_no_site_owns_are_answered(server, keyed, host, status):
    for route in ("/v1/models", "/openapi.json", "/"):
        assert server.client.get(route, headers={"Host": host}).status_code == status
    headers = {"Host": host, "Authorization": "Bearer sesame"}
    assert keyed.client.get("/v1/models", headers=headers).status_code == 200


def test_every_v1_route_needs_the_key(keyed):
    paths = keyed.client.get("/openapi.json").json()["paths"]
    statuses = {
        keyed.client.request(method, path).status_code
        for path, methods in paths.items()
        for method in methods
        if path.startswith("/v1")
    }
    assert statuses == {401}
