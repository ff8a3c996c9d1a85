"""A conversation becomes a situation: its subject, and the pool of knowledge around it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from crs_core.data.facts import YEAR, Fact, Links, is_blank, item_facts
from crs_core.data.records import Catalog, Item
from crs_core.grounding.records import Cue, Piece, Situation, Taste
from crs_core.understanding.attributes import attributes_named
from crs_core.understanding.intents import asked_about, asks_how_much, asks_why, question
from crs_core.understanding.measures import Measures
from crs_core.understanding.turns import Turn, TurnType
from crs_core.understanding.values import Values
from crs_core.understanding.words import phrase

MOST_DISCUSSED = 3
# In characters. A longer sentence answers a question, but is too much for a recommendation.
LONGEST_REASON = 280

_WHEN = re.compile(r"\b(when|how old|how new)\b")
_WHO = re.compile(r"\bwho(m|se|s)?\b")
# Those who are in a thing are many, and those who made it are few.
_MEMBERS = re.compile(r"\b(in|plays?|appears?|features?)\b")
_MAKERS = re.compile(r"\b(made|makes|created|did|behind|by)\b")


class Situations:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._links = catalog, Links(catalog)

    def __call__(
        self,
        turns: Sequence[Turn],
        kind: TurnType | None,
        top_item: str | None,
        knowledge: Sequence[str] = (),
        taste: Taste | None = None,
    ) -> Situation:
        recommends = kind == "recommendation"
        subject_id = top_item if recommends else asked_about(turns) if kind else None
        subject = None if subject_id is None else self._catalog[subject_id]
        facts = self._facts(turns, subject, recommends, taste or Taste()) if kind else ()
        return Situation(tuple(turns), (*facts, *_given(knowledge, subject)), kind, subject)

    def _facts(
        self, turns: Sequence[Turn], subject: Item | None, offered: bool, taste: Taste
    ) -> Iterator[Piece]:
        link, refused = None, taste.refused
        if subject is not None:
            asks = "" if offered else question(turns[-1]) or ""
            # What the user has said gives reasons, which other questions don't ask for.
            reasoned = offered or asks_why(turns[-1])
            said = list(reversed(turns)) if reasoned else []
            link = self._links.rarest(subject, map(self._catalog.__getitem__, _liked(said, taste)))
            link = link if link and link.value.casefold() not in refused else None
            spoken = (value for turn in said if turn.role == "user" for value in turn.values)
            named = {*(taste.wanted or spoken)} - {*refused} if reasoned else set()
            asked = () if reasoned else self._asked(asks, turns[-1].values if asks else (), subject)
            facts = item_facts(subject, self._catalog.flags)
            # A description's later sentences lean on the first, so an offer can't quote them.
            later = [fact for fact in facts if fact.attribute is None][1:] if offered else []
            for fact in (fact for fact in facts if fact not in later):
                if fact.attribute in asked:
                    yield _piece(subject, fact, "subject", "asked")
                elif fact.flag:
                    if reasoned and any(
                        (fact.attribute, v.casefold()) in taste.pairs for v in fact.values
                    ):
                        yield _piece(subject, fact, "subject", "named")
                    elif not fact.denies and (not offered or _fits_an_offer(fact, refused)):
                        yield _piece(subject, fact, "subject")
                elif link and link.holds(fact):
                    yield _piece(subject, replace(fact, values=(link.value,)), "subject", "shared")
                elif wished := tuple(v for v in fact.values if v.casefold() in named):
                    named -= {value.casefold() for value in wished}  # Once, whatever their roles.
                    yield _piece(subject, replace(fact, values=wished), "subject", "named")
                elif fact.values and (not offered or _fits_an_offer(fact, refused)):
                    yield _piece(subject, fact, "subject")
        recent = [item for turn in reversed(turns) for item in turn.items]
        others = dict.fromkeys([link.other.id, *recent] if link else recent)
        others.pop(subject.id if subject else "", None)
        for item in map(self._catalog.__getitem__, list(others)[:MOST_DISCUSSED]):
            for fact in item_facts(item):
                if link and item is link.other and link.holds(fact):
                    yield _piece(item, replace(fact, values=(link.value,)), "other item", "shared")
                elif fact.values and fact.attribute not in self._catalog.flags:
                    yield _piece(item, fact, "other item")

    def _asked(self, text: str, values: Sequence[str], item: Item) -> Collection[str]:
        """The attributes that a question names, or else those of its values or of its kind."""
        if named := {name for name, _ in attributes_named(text, [*item.attributes, YEAR])}:
            return named
        if values:
            return {name for value in values for name in self._roles(value, item)}
        if _WHEN.search(text):
            return {YEAR}
        filled = {name: values for name, values in item.attributes.items() if values}
        if measure := self._measures.asked(text):
            return {measure}
        if asks_how_much(text):
            return {name for name in filled if name in self._catalog.measures}
        if _WHO.search(text):
            people = [name for name, values in filled.items() if _like_a_name(values[0])]
            pick = max if _MEMBERS.search(text) else min if _MAKERS.search(text) else None
            if pick and people:
                size = pick(self._sizes[name] for name in people)
                return [name for name in people if self._sizes[name] == size]
            return people
        return ()

    def _roles(self, value: str, item: Item) -> Sequence[str]:
        """The item's attributes that hold it, or else the one that most often does in others."""
        own = [name for name, held in item.attributes.items() if value in map(str.casefold, held)]
        return own or self._values.attributes(value)[:1]

    @cached_property
    def _measures(self) -> Measures:
        return Measures(self._catalog)

    @cached_property
    def _values(self) -> Values:
        return Values(self._catalog)

    @cached_property
    def _sizes(self) -> dict[str, float]:
        """How many values each attribute lists on average, where it lists any."""
        items = self._catalog.items
        counts = {
            name: [len(item.attributes[name]) for item in items if item.attributes[name]]
            for name in self._catalog.attributes
        }
        return {name: sum(sizes) / len(sizes) for name, sizes in counts.items() if sizes}


def _liked(turns: Sequence[Turn], taste: Taste) -> Iterator[str]:
    """What the user has named without disliking it, and the offers that they liked."""
    for turn in turns:
        for item in turn.items:
            if item in taste.liked or (turn.role == "user" and item not in taste.disliked):
                yield item


def _given(knowledge: Sequence[str], subject: Item | None) -> Iterator[Piece]:
    """Without blanks. A piece that is given twice keeps its first place."""
    seen = set()
    title = f" {phrase(subject.title)} " if subject else None
    for index, text in enumerate(knowledge):
        if not is_blank(text) and (spaced := " ".join(text.split())) not in seen:
            seen.add(spaced)
            cues: tuple[Cue, ...] = ("subject",) if title and title in f" {phrase(text)} " else ()
            yield Piece(text, index, cues=frozenset(cues))


def _fits_an_offer(fact: Fact, refused: Collection[str]) -> bool:
    return len(fact.text) <= LONGEST_REASON and all(
        v.casefold() not in refused for v in fact.values
    )


def _piece(item: Item, fact: Fact, *cues: Cue) -> Piece:
    if fact.attribute is None:
        return Piece(
            f"{item.name}: {fact.text}", fact.index, item, fact, frozenset({*cues, "description"})
        )
    return Piece(f"{item.name}, {fact.text}", fact.index, item, fact, frozenset(cues))


def _like_a_name(value: str) -> bool:
    words = value.split()
    return len(words) > 1 and words[0][0].isupper() and words[-1][0].isupper()
