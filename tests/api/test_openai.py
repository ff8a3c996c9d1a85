"""OpenAI's protocol, through its own client."""

import openai
import pytest
from fastapi import HTTPException
from hypothesis import given, settings
from hypothesis import strategies as st
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from serve_app.completions.cutting import Cut
from tests.api.local import events, saying, user
from tests.toy import IDS

LIKES = [user("I love my Amber Kettle")]


def connect(server, key="unused"):
    http = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key=key, max_retries=0, http_client=http)


@pytest.fixture(scope="module")
def client(running):
    with connect(running) as client:
        yield client


def complete(client, messages=LIKES, **fields):
    fields = {"model": "crs", "extra_body": {"generator": "plain"}} | fields
    return client.chat.completions.create(messages=messages, **fields)


def test_the_one_model_is_listed(client):
    assert list(client.models.list()) == [client.models.retrieve("crs")]
    with pytest.raises(openai.NotFoundError, match='Ask for "crs"'):
        client.models.retrieve("some/other")


def test_a_completion_is_the_chats_answer(client, pipeline):
    own = {"k": 2, "filters": {"year": {"min": 2004}}, "knowledge": ["We ship to Peru."]}
    completion, answer = complete(client, extra_body=own), pipeline.chat(LIKES, **own)
    ChatCompletion.model_validate(completion.to_dict())  # The client itself checks nothing.
    (choice,) = completion.choices
    assert (choice.message.content, choice.finish_reason) == (answer.reply, "stop")
    expected = answer.model_dump(mode="json", exclude={"reply", "request_id"})
    assert completion.model_extra.items() >= expected.items()
    assert (completion.ignored, completion.usage.prompt_tokens) == ([], 5 + 5)


def test_chunks_add_up_to_the_completion(client):
    whole = complete(client)
    chunks = list(complete(client, stream=True, stream_options={"include_usage": True}))
    first, *middle, last, usage = (ChatCompletionChunk.model_validate(c.to_dict()) for c in chunks)
    assert (first.choices[0].delta.role, first.items) == ("assistant", whole.items)
    assert "".join(c.choices[0].delta.content for c in middle) == whole.choices[0].message.content
    assert len(middle) > 1
    assert (last.choices[0].finish_reason, last.knowledge) == ("stop", whole.knowledge)
    assert (usage.choices, usage.usage) == ([], whole.usage)
    assert len({chunk.id for chunk in chunks}) == 1


def test_a_stream_has_no_usage_unasked_and_ends_with_done(server):
    body = {"messages": LIKES, "stream": True, "generator": "plain"}
    *chunks, end = events(server.client.post("/v1/chat/completions", json=body))
    assert all(name is None and data["choices"] and not data["usage"] for name, data in chunks)
    assert end == (None, "[DONE]")


def test_the_clients_helper_gathers_several_choices(client, server):
    server.models.script = saying("One.", "Two.")
    asked = {"model": "crs", "messages": LIKES, "n": 2}
    with client.chat.completions.stream(**asked, stream_options={"include_usage": True}) as stream:
        gathered = stream.get_final_completion()
    for completion in (gathered, complete(client, **asked)):
        choices = [(choice.index, choice.message.content) for choice in completion.choices]
        assert choices == [(0, "One. Two."), (1, "One. Two.")]
        assert (completion.usage.completion_tokens, len(completion.items)) == (8, 10)


@pytest.mark.parametrize(
    ("fields", "text", "tokens", "reason"),
    [
        ({"max_tokens": 2}, "Try it", 2, "length"),
        ({"max_tokens": 1, "max_completion_tokens": 4}, "Try it. It", 4, "length"),
        ({"max_tokens": 6}, "Try it. It lasts.", 6, "stop"),
        ({"stop": "las"}, "Try it. It ", 4, "stop"),
        ({"stop": ["", "lasts", "t. It"]}, "Try i", 2, "stop"),
        ({"stop": ["it. No", ". Never"]}, "Try it. It lasts.", 6, "stop"),
        ({"stop": "lasts", "max_tokens": 3}, "Try it.", 3, "length"),
    ],
)
def test_a_reply_is_cut_alike_streamed_or_not(client, server, fields, text, tokens, reason):
    server.models.script = saying("Try it.", "It lasts.")
    whole = complete(client, **fields)
    assert (whole.choices[0].message.content, whole.choices[0].finish_reason) == (text, reason)
    assert (whole.usage.completion_tokens, whole.usage.total_tokens) == (tokens, tokens + 5)
    choices = [chunk.choices[0] for chunk in complete(client, stream=True, **fields)]
    assert "".join(choice.delta.content or "" for choice in choices) == text
    assert [choice.finish_reason for choice in choices if choice.finish_reason] == [reason]


TEXT = st.text("ab. ", max_size=4)


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(TEXT.map(str.strip), max_size=4),
    st.none() | st.integers(1, 6),
    st.lists(TEXT, max_size=3),
)
def test_nothing_is_sent_that_a_later_sentence_could_take_back(sentences, tokens, stops):
    cut = Cut(tokens, stops)
    whole, _ = cut.whole(" ".join(sentences))
    assert all(whole.startswith(cut.so_far(" ".join(sentences[:n]))) for n in range(1, 5))


def test_instructions_and_tools_are_not_taken_for_the_users_taste(client):
    call = {"id": "1", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    image = {"type": "image_url", "image_url": {"url": "data:,"}}
    parts = [{"type": "text", "text": "I love my"}, image, {"type": "text", "text": "Amber Kettle"}]
    completion = complete(
        client,
        [
            {"role": "system", "content": "Offer Northforge-free things like Jade Teapot." * 999},
            {"role": "developer", "content": [{"type": "text", "text": "No Quillworks."}]},
            user(parts, name="ann"),
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "Cobalt Lantern"},
        ],
    )
    assert (completion.items, completion.constraints) == (complete(client).items, [])
    assert [(m["id"], m["message"]) for m in completion.mentions] == [("000", 2)]
    assert completion.ignored == [f"messages.{n}" for n in (0, 1, "2.content.1", 3, 4)]


def test_instructions_alone_get_the_opening_question(client):
    completion = complete(client, [{"role": "system", "content": "Recommend an Amber Kettle."}])
    assert completion.choices[0].message.content == "What are you looking for?"


def test_what_clients_send_unasked_is_listed_and_changes_nothing(client):
    tools = [{"type": "function", "function": {"name": "f", "parameters": {}}}]
    idle = {"temperature": 0.7, "top_p": 1, "seed": 1, "user": "u", "tools": tools, "store": False}
    unset = dict.fromkeys(["n", "stop", "stream", "stream_options", "max_tokens", "logit_bias"])
    usual = {"tool_choice": "auto", "response_format": {"type": "text"}}
    completion = complete(client, **idle, **unset, **usual)
    assert completion.choices == complete(client).choices
    assert sorted(completion.ignored) == sorted(idle)


def allowed_tools(mode):
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": []}}


@pytest.mark.parametrize(
    "fields", [{"tool_choice": allowed_tools("auto")}, {"function_call": "none"}]
)
def test_leave_to_call_a_tool_is_no_demand(client, fields):
    assert complete(client, **fields).choices == complete(client).choices


def test_an_offer_that_comes_back_as_text_is_not_made_again(client):
    messages, offered = [user("Recommend something")], []
    for _ in IDS:
        completion = complete(client, messages)
        offered.append(completion.items[0]["id"])
        messages += [completion.choices[0].message, user("Anything else?")]
    assert sorted(offered) == IDS


@pytest.mark.parametrize(
    ("fields", "param", "code", "message"),
    [
        ({"messages": []}, "messages", None, "at least 1"),
        ({"messages": [{"role": "robot"}]}, "messages", None, "messages.0.role"),
        ({"messages": [user(7)]}, "messages", None, "messages.0.content"),
        ({"messages": [user("a" * 20_001)]}, "messages", "context_length_exceeded", "20000"),
        ({"messages": [user("a" * 20_000)] * 6}, "messages", "context_length_exceeded", "oldest"),
        ({"messages": [{"role": "system"}, user("", items=["7"])]}, None, None, "messages.1.items"),
        ({"max_tokens": 0, "stream": True}, "max_tokens", None, "max_tokens"),
        ({"response_format": {"type": "json_object"}}, "response_format", None, "always text"),
        ({"tool_choice": "required"}, "tool_choice", None, "calls no tools"),
        ({"tool_choice": allowed_tools("required")}, "tool_choice", None, "calls no tools"),
        ({"function_call": {"name": "f"}}, "function_call", None, "calls no tools"),
        ({"extra_body": {"filters": {"makr": []}}}, None, None, 'Did you mean "maker"'),
    ],
)
def test_a_mistake_is_a_bad_request(client, fields, param, code, message):
    with pytest.raises(openai.BadRequestError) as raised:
        complete(client, **fields)
    error = raised.value
    assert (error.type, error.param, error.code) == ("invalid_request_error", param, code)
    assert message in error.body["message"]


def test_another_model_is_not_found(client):
    with pytest.raises(openai.NotFoundError) as raised:
        complete(client, model="other")
    assert raised.value.code == "model_not_found"


def test_the_key_is_checked(keyed):
    with connect(keyed, "wrong") as wrong, connect(keyed, "sesame") as right:
        for call in (wrong.models.list, lambda: complete(wrong)):
            with pytest.raises(openai.AuthenticationError) as raised:
                call()
            assert raised.value.code == "invalid_api_key"
        assert complete(right).choices[0].message.content


def test_a_failure_in_the_stream_is_raised(client, server):
    server.models.script = saying("One.", HTTPException(503, "Lost."))
    with pytest.raises(openai.APIError, match="Lost") as raised:
        list(complete(client, stream=True))
    assert raised.value.type == "server_error"
