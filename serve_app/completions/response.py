"""A chat answer as OpenAI's clients read it, whole or in chunks."""

import time
from contextlib import aclosing
from typing import Any, Literal

from fastapi.sse import format_sse_event
from pydantic import BaseModel, Field

from crs_core.inference.schema import Author, ChatAnswer, Knowledge, Recommendation
from serve_app.answering import Parts
from serve_app.completions.cutting import Cut, FinishReason, count_tokens
from serve_app.completions.request import MODEL, CompletionRequest
from serve_app.events import Events, event


class Said(BaseModel):
    role: Literal["assistant"] = "assistant"
    content: str
    refusal: None = None


class Choice(BaseModel):
    index: int
    message: Said
    finish_reason: FinishReason
    logprobs: None = None


class Usage(BaseModel):
    """In words and marks."""

    prompt_tokens: int
    completion_tokens: int
    total_tokens: int


class Completion(Recommendation):
    """OpenAI's fields, beside those of `/v1/chat`."""

    id: str
    object: Literal["chat.completion"] = "chat.completion"
    created: int
    model: str
    system_fingerprint: str
    choices: list[Choice]
    usage: Usage
    generator: Author
    knowledge: list[Knowledge]
    ignored: list[str] = Field(description="The messages, parts and fields that had no effect.")


class Completing:
    """The answer to one request."""

    def __init__(self, request: CompletionRequest) -> None:
        self._request, self._created = request, int(time.time())
        self._cut = Cut(request.max_completion_tokens or request.max_tokens, request.stop)

    def whole(self, answer: ChatAnswer) -> Completion:
        text, reason = self._cut.whole(answer.reply)
        choices = [
            Choice(index=n, message=Said(content=text), finish_reason=reason)
            for n in range(self._request.n)
        ]
        return Completion(
            **self._head(answer),
            **self._understood(answer),
            choices=choices,
            usage=self._usage(text),
            generator=answer.generator,
            knowledge=answer.knowledge,
        )

    async def chunks(self, parts: Parts) -> Events:
        """The first has the items, and the one with the finish reason has the knowledge."""
        head: dict[str, Any] = {}
        sentences, sent = list[str](), ""
        async with aclosing(parts):
            async for part in parts:
                if isinstance(part, str):
                    sentences.append(part)
                    text = self._cut.so_far(" ".join(sentences))
                elif isinstance(part, ChatAnswer):
                    answer, (text, reason) = part, self._cut.whole(part.reply)
                else:
                    head = {**self._head(part), "object": "chat.completion.chunk", "usage": None}
                    opening = self._deltas({"role": "assistant", "content": ""})
                    yield event(head | opening | self._understood(part))
                    continue
                if len(text) > len(sent):
                    yield event(head | self._deltas({"content": text[len(sent) :]}))
                    sent = text
        grounds = {"generator": answer.generator, "knowledge": answer.knowledge}
        yield event(head | self._deltas({}, reason) | grounds)
        if self._request.stream_options.include_usage:
            yield event(head | {"choices": [], "usage": self._usage(sent)})
        yield format_sse_event(data_str="[DONE]")

    def _head(self, ranked: Recommendation) -> dict[str, Any]:
        return {
            "id": f"chatcmpl-{ranked.request_id}",
            "created": self._created,
            "model": MODEL,
            "system_fingerprint": ranked.bundle_version,
        }

    def _understood(self, ranked: Recommendation) -> dict[str, Any]:
        """Mentions count messages as the client does, ignored ones included."""
        heard = self._request.heard
        mentions = [m.model_copy(update={"message": heard[m.message]}) for m in ranked.mentions]
        fields = {name: getattr(ranked, name) for name in Recommendation.model_fields}
        return fields | {"mentions": mentions, "ignored": self._request.ignored}

    def _deltas(self, delta: dict[str, str], reason: FinishReason | None = None) -> dict[str, Any]:
        choice = {"delta": delta, "finish_reason": reason, "logprobs": None}
        return {"choices": [{"index": n, **choice} for n in range(self._request.n)]}

    def _usage(self, text: str) -> Usage:
        query = self._request.query
        read = sum(map(count_tokens, [*(m.content for m in query.messages), *query.knowledge]))
        written = self._request.n * count_tokens(text)
        return Usage(prompt_tokens=read, completion_tokens=written, total_tokens=read + written)
