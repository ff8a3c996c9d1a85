"""The page in Chromium, on the real routes and models in this process."""

from dataclasses import replace

import pytest
from fastapi import HTTPException, Response
from playwright.sync_api import Error, expect

from tests.api.local import Stalling, saying, serving, user
from tests.page.visits import with_items, without_recommender

SCRIPT = "<script>window.ran = 1</script>"
MARKUP = '<img src=x onerror="top.ran = 2"><script>top.ran = 3</script>'
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def pipeline(bundle):
    """The only item from 2011 has markup in its title and in its description."""
    marked = {"title": f"{SCRIPT} Teapot", "description": MARKUP}
    return with_items(bundle, lambda item: replace(item, **marked) if item.year == 2011 else item)


@pytest.fixture(scope="module")
def server(pipeline):
    with serving(pipeline) as running:
        yield running


def test_a_conversation_shows_what_the_api_answers_and_starts_over(visit, server, pipeline):
    at = visit(server)
    prompts = server.client.get("/v1/starters").json()["prompts"]
    expect(at.page.locator("#starters button")).to_have_text(prompts)
    at.press(prompts[0])
    first = pipeline.chat(prompts[0], k=4)
    assert at.texts(".reply") == [first.reply]
    assert at.texts(".card .title") == [item.title for item in first.items]
    assert at.texts(".facts bdi") == [piece.text for piece in first.knowledge] != []
    expect(at.page.get_by_role("status")).to_have_text(first.reply)

    wish = "🙂 I loved Jade Kettle. I hated Cobalt Teapot. Something after 2003, no Quillworks."
    at.say(wish)
    assert at.sent["messages"] == [user(prompts[0]), first.as_message(), user(wish)]
    assert at.texts("mark") == ["Jade Kettle", "Cobalt Teapot"]
    understood = {"Liked Jade Kettle", "Disliked Cobalt Teapot", "Wants 2004 or later"}
    assert set(at.texts(".chip")) == {*understood, "Avoids Quillworks"}

    at.say("Thanks, bye!")
    assert at.texts(".card") == at.texts(".chip") == []
    at.press(f"More like this: {first.items[1].title}")
    assert [message["items"] for message in at.sent["messages"][-2:]] == [[], [first.items[1].id]]

    at.press("Start over")
    expect(at.button(prompts[0])).to_be_visible()
    expect(at.field).to_be_focused()
    at.say("Hello")
    assert at.history == ["Hello"]


def test_a_small_card_keeps_every_row_that_was_asked_about(visit, server):
    held = {"size": ["4"], "kind": ["Fern"], "light": ["low"], "price": ["9"]}
    item = {"id": "1", "title": "A", "year": None, "attributes": held}
    constraints = [
        {"attributes": [name], "wanted": True, "value": value, "alternatives": []}
        for name, value in (("kind", "fern"), ("light", "low"), ("price", None))
    ]
    rows = """async (answer) => (await import("./page/cards.js")).cards(answer)
        .map((card) => [...card.querySelectorAll("dd")].map((cell) => cell.textContent))"""
    shown = visit(server).page.evaluate(rows, {"items": [item] * 2, "constraints": constraints})
    assert shown == [["4", "Fern", "low", "9"], ["Fern", "low", "9"]]


def test_markup_in_a_title_and_in_a_message_stays_text(visit, server):
    at = visit(server)
    message = f"Recommend something from 2011. {MARKUP}"
    at.say(message)
    assert at.texts(".said") == [message]
    assert at.texts(".card .title")[0] == f"{SCRIPT} Teapot"
    assert SCRIPT in at.texts(".reply")[0]
    assert SCRIPT in at.texts(".facts bdi")[0]
    server.models.script = saying(HTTPException(500, MARKUP))
    at.press(f"More like this: {SCRIPT}")
    assert at.texts(".chip bdi")[0] == f"{SCRIPT} Teapot"
    expect(at.alert).to_contain_text(MARKUP)
    assert at.page.locator("main script, img[onerror]").count() == 0
    assert at.page.evaluate("window.ran") is None
    with pytest.raises(Error, match="TrustedHTML"):
        at.page.evaluate("document.body.innerHTML = '<b>'")
    at.faults.clear()


def test_the_keyboard_writes_sends_and_stops_a_streaming_reply(visit, server):
    at, script = visit(server), Stalling("One.", "Two.")
    server.models.script, keys = script, at.page.keyboard
    keys.press("Enter")
    keys.insert_text("Recommend")
    keys.press("Shift+Enter")
    ime = at.page.context.new_cdp_session(at.page)
    ime.send("Input.imeSetComposition", {"text": "ねこ", "selectionStart": 2, "selectionEnd": 2})
    ime.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    keys.insert_text("猫 something")
    expect(at.field).to_have_value("Recommend\n猫 something")
    assert at.page.get_by_role("article").count() == 0

    keys.press("Enter")
    expect(at.last.locator(".reply")).to_have_text("One. Two.")
    assert len(at.texts(".card")) == 4
    at.send("Next")
    expect(at.field).to_have_value("Next")
    keys.press("Escape")
    expect(at.alert).to_have_text("Stopped.")
    assert script.freed.wait(60)

    server.models.script = script = Stalling("Three.")
    keys.press("Enter")
    expect(at.last.locator(".reply")).to_have_text("Three.")
    assert at.history == ["Recommend\n猫 something", "One. Two.", "Next"]
    keys.press("Tab")
    expect(at.button("Stop")).to_be_focused()
    keys.press("Enter")
    expect(at.field).to_be_focused()
    assert script.freed.wait(60)


def test_each_failure_is_shown_and_can_be_tried_again(visit, server):
    at = visit(server)
    full = {"error": {"message": "The queue is full."}}
    half = 'event: sentence\r\ndata: {"text": "Half."}\r\n\r\nevent: do'
    failures = {
        "Can’t reach the server": lambda route: route.abort(),
        "The queue is full.": lambda route: route.fulfill(status=503, json=full),
        "The status is 502.": lambda route: route.fulfill(status=502, body="<h1>Bad Gateway"),
        "The connection was lost.": lambda route: route.fulfill(body=half),
    }
    server.models.script = saying("Half.", HTTPException(500, "The model failed."))
    at.say("Hello")
    expect(at.alert).to_have_text("The answer broke off. The model failed.")
    for words, failure in failures.items():
        at.page.route("**/v1/chat", lambda route, _, failure=failure: failure(route), times=1)
        at.press("Try again")
        expect(at.alert).to_contain_text(words)
    assert at.texts(".reply") == ["Half."]
    server.models.script = saying("Whole.")
    at.press("Try again")
    assert (at.history, at.texts(".reply")) == (["Hello"], ["Whole."])
    assert at.page.get_by_role("article").count() == 1

    too_long = "a" * 20_001
    at.say(too_long)
    expect(at.alert).to_contain_text("at most 20000 characters")
    at.press("Edit it")
    expect(at.field).to_have_value(too_long)
    at.say(too_long)
    at.say("Short")
    assert at.history == ["Hello", "Whole.", "Short"]


def under_crs(app):
    """As Ray Serve's proxy passes on a route prefix."""

    async def proxy(scope, receive, send):
        inside = scope.get("path", "/crs").split("/")[1] == "crs"
        answer = app if inside else Response(status_code=404)
        await answer({**scope, "root_path": "/crs"}, receive, send)

    return proxy


def test_a_key_is_asked_for_and_stays_out_of_urls_under_a_prefix(visit, pipeline):
    key = "sésame-键"
    with serving(pipeline, key.encode(), under_crs) as server:
        assert server.client.get("/crs").headers["Location"] == "./crs/"
        at = visit(server, "/crs")
        expect(at.alert).to_have_text("This server needs an API key.")
        at.say("Hello")
        server.models.script = saying("Welcome.")
        for given, outcome in (("wrong", "The API key is wrong."), (key, "Welcome.")):
            at.button("Enter the key").click()
            at.page.keyboard.insert_text(given)
            at.page.keyboard.press("Enter")
            expect(at.last).to_contain_text(outcome)
        at.page.reload()
        expect(at.page.locator("#starters button").first).to_be_visible()
    assert at.page.url == f"{server.url}/crs/"
    assert not [r.url for r in at.requests if "?" in r.url or "same" in r.url]


def test_a_bundle_without_a_recommender_answers_from_the_users_facts(visit, bundle):
    with serving(without_recommender(bundle)) as server:
        at = visit(server)
        at.page.get_by_role("textbox", name="Facts").fill("\n Owls like rain. \n\n")
        expect(at.page.get_by_role("heading", level=2)).to_have_text("Ask about your own text")
        at.say("What do owls like?")
    assert at.sent["knowledge"] == ["Owls like rain."]
    assert at.texts(".facts li") == ["Owls like rain. your fact 1"]
    assert at.texts(".card") == []


def test_a_dark_phone_fits_long_words_and_right_to_left_text(visit, server):
    at = visit(server, color_scheme="dark", **PHONE)
    at.say(f"Recommend something from 2011. {'x' * 200}")
    assert len(at.texts(".card")) == 4
    at.say("مرحبا، ماذا تقترح؟")
    expect(at.last.locator(".said")).to_have_css("direction", "rtl")
    expect(at.last.locator(".reply")).to_be_in_viewport()
    expect(at.field).not_to_be_focused()
    expect(at.page.locator("body")).to_have_css("background-color", "rgb(20, 23, 22)")
    for part in ("header", "#scroller", ".dock"):
        assert at.page.locator(part).evaluate("node => node.scrollWidth") <= 320
    at.page.set_viewport_size({"width": 320, "height": 300})  # As an on-screen keyboard does.
    expect(at.button("Send")).to_be_in_viewport(ratio=1)
