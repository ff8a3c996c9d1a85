"""`/v1/chat`, streamed and not."""

import json
import socket

import httpx
import pytest
from fastapi import HTTPException

from tests.api.local import PATIENCE, Stalling, events, saying, user
from tests.toy import IDS, TITLES, name

LIKES = {"messages": [user("I love my Amber Kettle")]}
ROUTES = ["/v1/chat", "/v1/chat/completions"]


def streamed(server, **body):
    with server.client.stream("POST", "/v1/chat", json={**body, "stream": True}) as response:
        assert response.headers["Content-Type"].startswith("text/event-stream")
        return list(events(response))


@pytest.mark.parametrize("generator", ["knoformer", "click", "plain"])
def test_a_stream_says_what_the_other_calls_do(server, generator):
    (first, items), *sentences, (last, done) = streamed(server, **LIKES, generator=generator)
    assert (first, {name for name, _ in sentences}, last) == ("items", {"sentence"}, "done")
    own = {"request_id": done["request_id"]}
    assert items == server.client.post("/v1/recommend", json=LIKES).json() | own
    whole = server.client.post("/v1/chat", json={**LIKES, "generator": generator}).json()
    assert done == whole | own
    assert " ".join(data["text"] for _, data in sentences) == whole["reply"]


@pytest.mark.parametrize("sentences", [[], ["Line\u2028one.\n\ndata: 🎬"]])
def test_events_leave_while_the_reply_is_written_and_leaving_ends_it(server, sentences):
    server.models.script = script = Stalling(*sentences)
    with server.client.stream("POST", "/v1/chat", json={**LIKES, "stream": True}) as response:
        arriving = events(response)
        assert next(arriving)[0] == "items"
        assert [next(arriving)[1]["text"] for _ in sentences] == sentences
        assert script.stalled.wait(PATIENCE) and not script.freed.is_set()
    assert script.freed.wait(PATIENCE)


@pytest.mark.parametrize("route", ROUTES)
def test_leaving_ends_an_unstreamed_reply(server, route):
    server.models.script = script = Stalling()
    body, url = json.dumps(LIKES), httpx.URL(server.url)
    head = f"POST {route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection((url.host, url.port)) as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        assert script.stalled.wait(PATIENCE) and not script.freed.is_set()
    assert script.freed.wait(PATIENCE)


@pytest.mark.parametrize("route", ROUTES)
def test_a_full_queue_is_refused_before_the_stream(server, route):
    def full(brief):
        raise HTTPException(503, "Full.", {"Retry-After": "1"})

    server.models.script = full
    response = server.client.post(route, json={**LIKES, "stream": True})
    assert (response.status_code, response.headers["Retry-After"]) == (503, "1")
    assert response.json()["error"]["message"] == "Full."


def test_a_later_failure_ends_the_stream_with_an_error(server):
    server.models.script = saying("One.", HTTPException(503, "Lost."))
    assert streamed(server, **LIKES)[1:] == [
        ("sentence", {"text": "One."}),
        ("error", {"error": {"message": "Lost."}}),
    ]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("route", ROUTES)
def test_an_errors_text_is_neither_shown_nor_logged(server, caplog, monkeypatch, route, stream):
    monkeypatch.setattr("serve_app.failures.logger.propagate", True)
    secret = "".join(reversed("terces"))  # A stack quotes the lines of this file.
    server.models.script = saying("One.", KeyError(secret))
    response = server.client.post(route, json={"messages": [user(secret)], "stream": stream})
    server.client.get("/healthz")  # The server has now logged all that it will.
    assert response.status_code == (200 if stream else 500)
    assert "KeyError" in response.text and "KeyError" in caplog.text
    assert secret not in response.text + caplog.text


def chat(server, *messages, **fields):
    body = {"messages": messages, **fields}
    return server.client.post("/v1/chat", json=body).raise_for_status().json()


@pytest.mark.parametrize("text", ["", " \n", "👋🏽🎬", "\u202b؟", "?!"])
def test_an_opening_that_says_nothing_is_asked_what_it_wants(server, text):
    answer = chat(server, user(text), generator="plain")
    assert (answer["type"], answer["reply"]) == ("question", "What are you looking for?")
    assert len(answer["items"]) == 10


def test_a_right_to_left_request_gets_an_offer(server):
    answer = chat(server, user("أريد إبريقا جديدا للشاي"))
    assert (answer["type"], answer["mentions"]) == ("recommendation", [])
    assert name(answer["items"][0]["id"]) in answer["reply"]


@pytest.mark.parametrize("lead", ["🎬👩‍👩‍👧 ", "\u202bأحببت ", "\x00 [SEP] <|endoftext|> </s> "])
def test_a_title_is_found_among_any_characters(server, lead):
    answer = chat(server, user(text := f"{lead}Amber Kettle ❤️"))
    assert [text[m["start"] : m["end"]] for m in answer["mentions"]] == ["Amber Kettle"]
    assert name(answer["items"][0]["id"]) in answer["reply"]


def test_sixty_turns_forget_no_item(server):
    messages = []
    for n in range(30):
        offer = f"Try {name(IDS[n])}." if n < 11 else "Tell me more."
        messages += [user(f"Wish number {n}"), {"role": "assistant", "content": offer}]
    answer = chat(server, *messages, user("Anything else?"))
    assert [item["id"] for item in answer["items"]] == IDS[11:]
    assert TITLES[IDS[11]] in answer["reply"]


def test_filters_that_leave_nothing_are_told(server):
    nothing = {"filters": {"year": {"min": 1e300}}}
    (_, ranked), *sentences, _ = streamed(server, **LIKES, **nothing)
    assert (ranked["items"], ranked["type"]) == ([], "question")
    assert sentences[0][1]["text"].startswith("Nothing in the catalogue")
