"""The requests that /docs offers to try."""

from typing import Any

from fastapi.openapi.models import Example

from crs_core.bundle.folder import Bundle

Examples = dict[str, Example]

KNOWLEDGE = ["Orders ship within two days.", "Returns are free for 30 days."]


class Requests:
    """/docs needs no key, so a `private` bundle's examples say nothing of its catalogue."""

    def __init__(self, bundle: Bundle, private: bool) -> None:
        self._bundle = bundle
        items = () if private else bundle.catalog.items
        self._item = max(items, key=bundle.usage.mentions, default=None)
        liked = f"I loved {self._item.name}. " if self._item else ""
        self._opening = _said(f"{liked}What would you recommend?")

    @property
    def recommend(self) -> Examples:
        if not self._bundle.recommends:
            return {}
        examples = {"first": _example("Three items for a message", messages=self._opening, k=3)}
        attributes = self._item.attributes.items() if self._item else ()
        if held := next(({name: values[:1]} for name, values in attributes if values), None):
            asked = _said("What would you recommend?")
            examples["filters"] = _example("Only those with a value", messages=asked, filters=held)
        return examples

    def chat(self, **fields: Any) -> Examples:
        first = {"messages": self._opening, "k": 3}
        asked = {"messages": _said("When do orders ship?"), "knowledge": KNOWLEDGE}
        first = first if self._bundle.recommends else asked
        examples = {
            "first": _example("A reply", **fields, **first),
            "streamed": _example("The same as events", **fields, **first, stream=True),
        }
        if self._bundle.recommends and self._bundle.generators[:1] == ("knoformer",):
            examples["knowledge"] = _example("A reply from your own sentences", **fields, **asked)
        return examples


def _said(text: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": text}]


def _example(summary: str, **body: Any) -> Example:
    return Example(summary=summary, value=body)
