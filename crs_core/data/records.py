"""The records that carry data between modules."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Literal, get_args

from crs_core.data.numbers import as_measure, split_unit, whole_number

Role = Literal["user", "assistant"]
Split = Literal["train", "valid", "test", "valid-unseen", "test-unseen"]
SPLITS: tuple[Split, ...] = get_args(Split)

# How a yes/no column spells its cells, case-folded.
YES = ("yes", "y", "true", "1", "1.0")
NO = ("no", "n", "false", "0", "0.0")


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    title: str
    year: int | None = None
    description: str = ""
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    popularity: float | None = None
    """Such as its sales. It is a prior for ranking, and is never shown."""

    @property
    def name(self) -> str:
        """The item as a reply names it."""
        return self.title if self.year is None else f"{self.title} ({self.year})"

    @property
    def values(self) -> tuple[str, ...]:
        """The distinct attribute values, case-folded. A person with two roles is one value."""
        lists = self.attributes.values()
        return tuple(dict.fromkeys(value.casefold() for values in lists for value in values))


@dataclass(frozen=True)
class Catalog:
    """Every item has a key for each of `attributes`, with no values where it has none."""

    items: tuple[Item, ...]
    attributes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.items)

    def __contains__(self, item_id: str) -> bool:
        return item_id in self.rows

    def __getitem__(self, item_id: str) -> Item:
        return self.items[self.rows[item_id]]

    def id_of(self, written: str) -> str | None:
        """The id that another file means, where `12` may have become `12.0`."""
        if written in self.rows:
            return written
        return digits if (digits := whole_number(written)) in self.rows else None

    @cached_property
    def rows(self) -> dict[str, int]:
        """Each id's position in `items`."""
        return {item.id: row for row, item in enumerate(self.items)}

    @cached_property
    def values(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(value for item in self.items for value in item.values))

    @cached_property
    def holders(self) -> dict[str, list[Item]]:
        """The items that have each of `values`."""
        holders: dict[str, list[Item]] = {}
        for item in self.items:
            for value in item.values:
                holders.setdefault(value, []).append(item)
        return holders

    @cached_property
    def flags(self) -> tuple[str, ...]:
        """The attributes that hold only yes or no. A number that never varies is a number."""

        def is_flag(name: str) -> bool:
            held = set()
            for value in (v.casefold() for item in self.items for v in item.attributes[name]):
                if value not in YES and value not in NO:
                    return False
                held.add(value)
            return len(held) > 1 or any(map(str.isalpha, held))

        return tuple(filter(is_flag, self.attributes))

    @cached_property
    def measures(self) -> tuple[str, ...]:
        """The attributes that hold amounts."""
        return tuple(a for a in self.attributes if a not in self.unranged and a not in self.flags)

    @cached_property
    def unranged(self) -> dict[str, str]:
        """The attributes that a range would misjudge, each with a value that shows why.

        Beside numbers, a value with no digit, such as "n/a", only means that there is none.
        Numbers may have a unit, if it is the same for all.
        """
        reasons = {}
        for name in self.attributes:
            values = list(dict.fromkeys(v for item in self.items for v in item.attributes[name]))
            with_digits = [value for value in values if any(map(str.isdigit, value))]
            units = {split_unit(value)[1]: value for value in reversed(with_digits)}
            unclear = [*islice((v for v in with_digits or values if as_measure(v) is None), 1)]
            if unclear := unclear or [value for unit, value in units.items() if unit][:-1]:
                reasons[name] = unclear[0]
        return reasons


@dataclass(frozen=True, slots=True)
class Message:
    """`items` holds the ids that the message names. None leaves that to the linker.

    `knowledge` is the pool that the message could draw on. `gold` holds the positions in it of
    the relevant pieces, and only evaluation may read it.
    """

    role: Role
    content: str
    items: tuple[str, ...] | None = None
    knowledge: tuple[str, ...] = ()
    gold: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    messages: tuple[Message, ...]
    split: Split = "train"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """One item suggested for a free-text request, with its votes and the reason given."""

    request: str
    item: str
    score: float | None = None
    rationale: str = ""
    split: Split = "train"


@dataclass(frozen=True, slots=True)
class Triple:
    head: str
    relation: str
    tail: str
