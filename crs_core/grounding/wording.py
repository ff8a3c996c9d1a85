"""A fact as an English sentence."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from crs_core.data.facts import Fact
from crs_core.data.numbers import as_number
from crs_core.data.records import Item
from crs_core.understanding.attributes import label

_ENDED = re.compile(r"[.!?…。！？][\"'”’)\]]*$")
_PARTICIPLE = re.compile(r".+ (by|in|at|on|for|from|with|to|of)|starring|featuring")
_FLAG = re.compile(r"(is|has|in|on|for|can) .+")
# The headers of yes/no columns that can follow "It is".
_PREDICATE = re.compile(
    r"(is|in|on|for) .+|.*(\b(safe|free|friendly|resistant)|proof)|\w{4,}[ai]ble|\w{3,}[^e]ed"
)
_UNIT = re.compile(r"(.+) \((\w+)\)")
_PLURAL = re.compile(r".*[^siu]s")


def fact_sentence(fact: Fact, item: Item | None = None) -> str:
    """The fact as said of "it", or of `item` by name."""
    if fact.attribute is None:
        return ended(f"About {item.name}: {fact.values[0]}" if item else fact.values[0])
    name, values, it = label(fact.attribute), listed(fact.values), item.name if item else "it"
    if fact.flag:
        return _flag_sentence(fact, name.rstrip("?"), item)
    if _PARTICIPLE.fullmatch(name) or _FLAG.fullmatch(name):
        if not values:
            return ended(f'I don\'t have "{name}" for {it}')
        if _FLAG.fullmatch(name):
            return ended(f'For {it}, "{name}" is {values}')
        return ended(f"{item.name if item else 'It'} is {name} {values}")
    header = _UNIT.fullmatch(fact.attribute)
    if header and all(as_number(value) is not None for value in fact.values):
        name, values = label(header[1]), values and f"{values} {header[2]}"
    if len(fact.values) > 1:
        name = _plural(name)
    owned = f"the {name} of {it}" if item else f"its {name}"
    if not values:
        return ended(f"I don't have {owned}")
    plural = len(fact.values) > 1 or (_PLURAL.fullmatch(name) and not name.endswith("series"))
    return ended(f"{owned[0].upper()}{owned[1:]} {'are' if plural else 'is'} {values}")


def relisted(sentence: str, facts: Iterable[Fact]) -> str:
    """Mends "Its genre is family, comedy.", where a generator has copied a fact's list."""
    for fact in facts:
        opening = f"Its {label(fact.attribute)} is " if fact.attribute else None
        if opening and sentence.startswith(opening):
            values = tuple(sentence.removeprefix(opening).removesuffix(".").split(", "))
            if len(values) > 1 and set(values) <= set(fact.values):
                return fact_sentence(replace(fact, values=values))
    return sentence


def _flag_sentence(fact: Fact, name: str, item: Item | None) -> str:
    it, no = item.name if item else "It", "not " * fact.denies
    if not fact.values:
        return ended(f'I don\'t have "{name}" for {item.name if item else "it"}')
    if name.startswith("has "):
        return f"{it} {'does not have' if no else 'has'} {name.removeprefix('has ')}."
    if _PREDICATE.fullmatch(name):
        return f"{it} is {no}{name.removeprefix('is ')}."
    return f'{it} is {no}marked "{name}".'


def listed(values: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(values[:-1]), *values[-1:]]))


def _plural(name: str) -> str:
    head, of, rest = name.partition(" of ")
    if re.search("[^aeiou]y$", head):
        head = head[:-1] + "ies"
    elif head.endswith(("ss", "us", "x", "ch", "sh")):
        head += "es"
    elif not head.endswith("s"):
        head += "s"
    return head + of + rest


def ended(text: str) -> str:
    return text if _ENDED.search(text) else text + "."
