"""Queries and answers. Python, the command line and HTTP all use these."""

import uuid
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator, model_validator
from pydantic_core import PydanticCustomError

from crs_core.bundle.folder import Bundle
from crs_core.data.facts import is_blank
from crs_core.data.records import Catalog, Message, Role
from crs_core.errors import UserError, nearest
from crs_core.recipes.options import GeneratorName
from crs_core.understanding.stance import Stance
from crs_core.understanding.turns import TurnType

MAX_MESSAGES = 1_000
MAX_CHARACTERS = 20_000
MAX_MESSAGE_ITEMS = 200
# Each model reads only a window, but linking reads every message.
MAX_CONVERSATION_CHARACTERS = 100_000
MAX_CONVERSATION_ITEMS = 5_000
MAX_K = 1_000
MAX_KNOWLEDGE = 1_000
MAX_EXCLUDED = 10_000
MAX_FIELDS = 200
MAX_FILTER_VALUES = 1_000

Author = GeneratorName | Literal["plain"]
Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]
MessageItems = Annotated[
    Annotated[list[str], Field(max_length=MAX_MESSAGE_ITEMS, fail_fast=True)] | None,
    Field(description="Ids that replace linking. [] means none."),
]
FilterValues = Annotated[list[str], Field(max_length=MAX_FILTER_VALUES, fail_fast=True)]


def too_long(message: str) -> PydanticCustomError:
    """An error of the type that pydantic's own limits on lists have."""
    return PydanticCustomError("too_long", "{message}", {"message": message})


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Given(Record):
    """A part of a query.

    Pydantic takes a second to list the errors in a megabyte of junk. So lists stop at their
    first, and an object's fields are counted before they are read.
    """

    @model_validator(mode="before")
    @classmethod
    def _few_fields(cls, given: Any) -> Any:
        if isinstance(given, dict) and len(given) > MAX_FIELDS:
            raise ValueError(f"it has over {MAX_FIELDS} fields")
        return given


class QueryMessage(Given):
    role: Role
    content: Text
    items: MessageItems = None

    def record(self, catalog: Catalog) -> Message:
        """A conversation may have begun before some of its items were removed."""
        items = None if self.items is None else tuple(i for i in self.items if i in catalog)
        return Message(self.role, self.content, items)


class Range(Given):
    """Both ends are included."""

    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    @model_validator(mode="after")
    def _holds_a_number(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self


class Query(Given):
    messages: list[QueryMessage] = Field(min_length=1, max_length=MAX_MESSAGES, fail_fast=True)
    k: int = Field(10, ge=1, le=MAX_K)
    exclude_mentioned: bool = True
    exclude_ids: list[str] = Field([], max_length=MAX_EXCLUDED, fail_fast=True)
    filters: dict[str, FilterValues | Range] = Field(
        {},
        max_length=MAX_FIELDS,
        fail_fast=True,
        description="By attribute or year: values of which an item needs one, or a range.",
    )

    @field_validator("messages")
    @classmethod
    def _short_enough(cls, messages: list[QueryMessage]) -> list[QueryMessage]:
        for unit, count, most in (
            ("characters", sum(len(m.content) for m in messages), MAX_CONVERSATION_CHARACTERS),
            ("items", sum(len(m.items or ()) for m in messages), MAX_CONVERSATION_ITEMS),
        ):
            if count > most:
                raise too_long(f"Together they have over {most} {unit}. Leave out the oldest")
        return messages

    @property
    def has_knowledge(self) -> bool:
        return False

    def check(self, bundle: Bundle) -> None:
        """Refuses what the bundle can't do, and names that its catalogue doesn't have."""
        if not bundle.recommends:
            raise UserError(
                "This bundle has no recommender. It answers chats from their `knowledge`."
            )
        self.check_names(bundle.catalog, bundle.removed)

    def check_names(self, catalog: Catalog, removed: Collection[str] = ()) -> None:
        filterable = (*catalog.attributes, "year")
        for name, wanted in self.filters.items():
            if name not in filterable:
                raise UserError(f'filters: no attribute "{name}". {nearest(name, filterable)}')
            if isinstance(wanted, Range) and name in catalog.unranged:
                raise UserError(
                    f'filters: "{name}" takes no range, because its value '
                    f'"{catalog.unranged[name][:40]}" is not one clear number. List the values.'
                )
        for number, message in enumerate(self.messages):
            for item in message.items or ():
                if item not in catalog and item not in removed:
                    raise UserError(f'messages.{number}.items: "{item}" is not in the catalogue.')


class ChatQuery(Query):
    knowledge: list[Text] = Field([], max_length=MAX_KNOWLEDGE, fail_fast=True)
    generator: Author | None = Field(None, description="By default the bundle's first.")

    @property
    def has_knowledge(self) -> bool:
        return not all(map(is_blank, self.knowledge))

    def check(self, bundle: Bundle) -> None:
        if self.generator not in (None, *(known := (*bundle.generators, "plain"))):
            raise UserError(
                f'generator: this bundle has no "{self.generator}". It has: {", ".join(known)}.'
            )
        self.check_names(bundle.catalog, bundle.removed)


class RankedItem(Record):
    id: str
    title: str
    year: int | None
    score: float = Field(description="The item's probability among the items that were allowed.")
    attributes: dict[str, list[str]]


class ItemMention(Record):
    """`start` and `end` are null for an id given in `items` whose title isn't in the text."""

    id: str
    title: str
    message: int
    start: int | None
    end: int | None
    stance: Stance = "neutral"


class Constraint(Record):
    """A wish that was read from the text: for or against a value, or else a range."""

    attributes: list[str] = Field(description="Where it applies: attributes, or `year`.")
    wanted: bool
    value: str | None = None
    alternatives: list[str] = Field([], description="Other values that count the same.")
    min: float | None = None
    max: float | None = None


class Knowledge(Record):
    text: str
    source: Literal["request", "catalog"]
    index: int = Field(description="Its place in `knowledge`, or among the item's facts.")
    item: str | None = Field(None, description="The id of the item that a fact is about.")


class Recommendation(Record):
    items: list[RankedItem]
    mentions: list[ItemMention]
    constraints: list[Constraint]
    nothing_fits: bool = Field(
        False,
        description="The top item breaks a wish in the last message, and no allowed item meets "
        "all the constraints.",
    )
    type: TurnType = Field(description="The kind of turn that the model would take next.")
    request_id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    bundle_version: str


class ChatAnswer(Recommendation):
    reply: str
    generator: Author = Field(description="`plain` if the reply is, or ends with, plain sentences.")
    knowledge: list[Knowledge]

    def as_message(self) -> dict[str, object]:
        """The reply as the conversation's next message, with the id of the item that it named."""
        named = [item.id for item in self.items[:1] if self.type == "recommendation"]
        return {"role": "assistant", "content": self.reply, "items": named}
