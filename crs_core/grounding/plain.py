"""Plain replies, for a bundle with no generator and to end a reply that fails its check."""

import re
from collections.abc import Sequence

from crs_core.data.facts import YEAR, Fact, item_text, long_words, sentences
from crs_core.data.records import Item
from crs_core.grounding.evidence import Evidence
from crs_core.grounding.naming import names
from crs_core.grounding.ordinary import ordinary
from crs_core.grounding.records import Piece, Situation
from crs_core.grounding.wording import ended, fact_sentence
from crs_core.understanding.attributes import attributes_named, label
from crs_core.understanding.closings import closing
from crs_core.understanding.intents import asks_if_offered, asks_why
from crs_core.understanding.words import phrase

NOTHING_LEFT = ("Nothing in the catalogue is left that fits.", "What else would you consider?")
NOTHING_FITS = "Nothing that I can suggest fits exactly."
LONGEST_QUOTE = 400
# "Oh!" and "Sure thing." promise a reply rather than give one.
FEWEST_WORDS = 3

_SENTENCE_END = re.compile(r"(?<=\w{3}[.!?]) |(?<=[。！？])")


def plain_sentences(situation: Situation, chosen: Sequence[Piece], said: str = "") -> list[str]:
    """Sentences made from `chosen` that go on from `said`. There are none if it is enough."""
    subject, parts = situation.subject, []
    it = subject if subject and _only_of(subject, situation, said) else None
    if subject and situation.type == "recommendation" and not names(said, subject):
        parts.append(ended(f"You might like {subject.name}"))
        it = subject
    elif subject and asks_if_offered(situation.turns[-1]) and not names(said, subject):
        parts.append(f"{subject.name} is in the catalogue.")
        it = subject
    heard = Evidence(" ".join([said, *parts]))
    for piece in chosen:
        item, fact = piece.item, piece.fact
        if item is None or fact is None:
            sentence = ended(_cut(piece.text))
            if not phrase(sentence) or heard.has(phrase(sentence)):
                continue
        elif _given(fact, item, heard, subject):
            continue
        else:
            named = None if it and it.id == item.id else item
            sentence = _reason(piece, situation, named) or fact_sentence(fact, named)
        if sentence not in parts:
            parts.append(sentence)
            it = subject if item and subject and item.id == subject.id else None
    return parts or sentences(_filler(situation, said))


def _reason(piece: Piece, situation: Situation, item: Item | None) -> str:
    """How the subject's fact answers "Why that one?", if that was asked."""
    fact, it = piece.fact, item.name if item else "It"
    if not (fact and fact.attribute and "subject" in piece.cues and asks_why(situation.turns[-1])):
        return ""
    if "named" in piece.cues:
        return f"{it} fits what you asked for. {fact_sentence(fact)}"
    twin = next((p.item for p in situation.pool if p.cues >= {"other item", "shared"}), None)
    if twin and "shared" in piece.cues:
        return ended(f"{it} shares its {label(fact.attribute)} with {twin.name}: {fact.values[0]}")
    return ""


def _only_of(subject: Item, situation: Situation, said: str) -> bool:
    """Whether `said` names the subject and nothing else that "its" could mean."""
    if not names(said, subject):
        return False
    rest = said.replace(subject.name, " ")
    if any(p.item and p.item.id != subject.id and p.item.title in rest for p in situation.pool):
        return False
    row = Evidence(item_text(subject))
    marked = (phrase(word) for word in re.findall(r"\w+", rest) if not word.islower())
    return all(ordinary(word) or row.has(word) for word in marked)


def _given(fact: Fact, item: Item, heard: Evidence, subject: Item | None) -> bool:
    if not ((subject and item.id == subject.id) or heard.has(phrase(item.title))):
        return False
    if fact.attribute is None:
        words = long_words(fact.text)
        echoed = len(words & long_words(heard.text))
        return heard.has(phrase(fact.text)) or (echoed >= 2 and 2 * echoed >= len(words))
    if fact.flag:
        return any(heard.has(phrase(fact_sentence(fact, named))) for named in (item, None))
    if fact.attribute == YEAR and fact.values:
        return heard.has(fact.values[0])
    rest = Evidence(heard.text.replace(item.name, " "))
    named = bool(attributes_named(rest.text, [fact.attribute]))
    if not fact.values:
        return named and rest.has("don t have")
    # To have said who directed it is not to have said that they also wrote it.
    others = {v for name, vs in item.attributes.items() if name != fact.attribute for v in vs}
    return any(
        rest.has(phrase(value)) and (named or not (value in others or ordinary(phrase(value))))
        for value in fact.values
    )


def _filler(situation: Situation, said: str) -> str:
    if situation.type == "question" and "?" not in said:
        return "What would you like to know?" if situation.subject else "What are you looking for?"
    named = situation.subject and names(said, situation.subject)
    if named or "?" in said or len(phrase(said).split()) >= FEWEST_WORDS:
        return ""
    if situation.type is None:
        return "I don't know much about that."
    if situation.subject:
        return ended(f"I don't have that information for {situation.subject.name}")
    if closing(situation.turns):
        return "Glad to help. Just ask if you'd like another suggestion."
    return "Just ask if you'd like a suggestion."


def _cut(text: str) -> str:
    text = " ".join(text.split())
    if len(text) <= LONGEST_QUOTE:
        return text
    if ends := [end.start() for end in _SENTENCE_END.finditer(text, 0, LONGEST_QUOTE + 1)]:
        return text[: ends[-1]]
    return text[:LONGEST_QUOTE].rsplit(" ", 1)[0].rstrip(",;:") + "…"
