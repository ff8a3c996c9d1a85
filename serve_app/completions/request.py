"""What OpenAI's clients send, and the chat query in it."""

from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from crs_core.inference.schema import (
    MAX_CHARACTERS,
    MAX_MESSAGES,
    ChatQuery,
    MessageItems,
    QueryMessage,
    too_long,
)

MODEL = "crs"
MAX_CHOICES = 128
MAX_STOPS, MAX_STOP_CHARACTERS = 16, 1_000


class Lenient(BaseModel):
    """Clients send many fields unasked, and null for those that they leave unset."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: value for name, value in given.items() if value is not None}


class ContentPart(BaseModel):
    type: str
    text: str | None = None


def _as_parts(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _as_list(stop: Any) -> Any:
    return [stop] if isinstance(stop, str) else stop


class CompletionMessage(Lenient):
    role: Literal["user", "assistant", "system", "developer", "tool", "function"]
    parts: Annotated[
        list[ContentPart],
        Field(fail_fast=True),
        BeforeValidator(_as_parts, json_schema_input_type=str | list[ContentPart] | None),
    ] = Field([], alias="content")
    items: MessageItems = None

    @cached_property
    def content(self) -> str:
        """What was said in the conversation. An instruction or a tool's output is not."""
        spoken = self.parts if self.role in ("user", "assistant") else []
        return "\n".join(part.text for part in spoken if part.text)

    @property
    def heard(self) -> bool:
        """An assistant's message with only tool calls is no turn."""
        return self.role == "user" or (
            self.role == "assistant" and bool(self.content or self.items)
        )

    @model_validator(mode="after")
    def _short_enough(self) -> Self:
        if len(self.content) > MAX_CHARACTERS:
            raise too_long(f"A message should have at most {MAX_CHARACTERS} characters")
        return self


class StreamOptions(Lenient):
    include_usage: bool = False


Stops = Annotated[
    list[Annotated[str, Field(max_length=MAX_STOP_CHARACTERS)]], Field(max_length=MAX_STOPS)
]


class CompletionRequest(Lenient, ChatQuery):
    """Any other field is accepted, and is listed in the answer's `ignored`."""

    model_config = ConfigDict(extra="allow")

    model: str = Field(MODEL, json_schema_extra={"enum": [MODEL]})  # Another is a 404.
    messages: list[CompletionMessage] = Field(  # type: ignore[assignment]
        min_length=1, max_length=MAX_MESSAGES, fail_fast=True
    )
    max_tokens: int | None = Field(None, ge=1, description="A token is a word or a mark.")
    max_completion_tokens: int | None = Field(None, ge=1)
    stop: Annotated[Stops, BeforeValidator(_as_list, json_schema_input_type=str | Stops)] = []
    n: int = Field(1, ge=1, le=MAX_CHOICES, description="The choices are all the same.")
    stream: bool = False
    stream_options: StreamOptions = StreamOptions()
    response_format: dict[str, Any] = Field({"type": "text"}, description="Only text.")
    tool_choice: str | dict[str, Any] = Field("auto", description="No tool is ever called.")
    function_call: str | dict[str, Any] = Field("auto", description="`tool_choice`'s older form.")

    @field_validator("response_format")
    @classmethod
    def _prose(cls, wanted: dict[str, Any]) -> dict[str, Any]:
        if wanted.get("type", "text") != "text":
            raise ValueError("the reply is always text. The answer's `items` has the data")
        return wanted

    @field_validator("tool_choice", "function_call")
    @classmethod
    def _no_call(cls, wanted: str | dict[str, Any]) -> str | dict[str, Any]:
        match wanted:
            case "auto" | "none" | {"type": "allowed_tools", "allowed_tools": {"mode": "auto"}}:
                return wanted
        raise ValueError('this model calls no tools. Give "auto" or "none"')

    @cached_property
    def heard(self) -> list[int]:
        """The places of the messages that make up the conversation."""
        return [n for n, message in enumerate(self.messages) if message.heard]

    @cached_property
    def query(self) -> ChatQuery:
        """With instructions alone, the user has said nothing yet."""
        heard = (self.messages[n] for n in self.heard)
        messages = [QueryMessage.model_validate(m, from_attributes=True) for m in heard]
        fields = {name: getattr(self, name) for name in ChatQuery.model_fields}
        fields["messages"] = messages or [QueryMessage(role="user", content="")]
        return ChatQuery(**fields)

    @property
    def ignored(self) -> list[str]:
        """The paths of what was sent and had no effect."""
        paths = []
        for n, message in enumerate(self.messages):
            unread = (p for p, part in enumerate(message.parts) if part.text is None)
            paths += (
                [f"messages.{n}.content.{p}" for p in unread]
                if message.heard
                else [f"messages.{n}"]
            )
        return [*paths, *(self.model_extra or ())]
