"""Lets a draft out sentence by sentence, each once it is complete and has passed its check."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from crs_core.data.facts import ABBREVIATIONS
from crs_core.grounding.checking import Checker
from crs_core.grounding.plain import names as names_item
from crs_core.grounding.plain import plain_reply
from crs_core.grounding.records import Piece, Situation
from crs_core.understanding.closings import GOODBYE
from crs_core.understanding.words import phrase

_MARK = re.compile(r"[.!?…。！？\n]")
# An end is only known once the first character after it has come.
_END = re.compile(
    r"(?:[.!?…]+[\"'”’)\]]*(?=\s)|[。！？]++[”’」』）]*+|(?<=\S)(?=[^\S\n]*\n))(?=\s*(\S))"
)
_ABBREVIATION = re.compile(rf"\b(?:{'|'.join(ABBREVIATIONS)})\.$")

# These belong after an offer, and are dropped before it.
_SIGN_OFF = re.compile(
    r"(?:(?:ok|okay|well|great|good|and|so|then|i|you|really|do) ){0,3}(?:enjoy|hope|have fun|"
    rf"have an? (?:good|great|nice|wonderful)|happy \w+ing|{GOODBYE})\b"
)


@dataclass(frozen=True, slots=True)
class Released:
    """A sentence of the draft, or the plain ending. Texts are to be joined with a space."""

    text: str
    plain: bool


def release(
    chunks: Iterable[str], situation: Situation, chosen: Sequence[Piece], checker: Checker
) -> Iterator[Released]:
    """The draft's sentences up to the first that fails, then a plain ending if one is needed.

    `chunks` is read no further than it has to be, and where it is cut makes no difference.
    """
    check = checker.start(situation, chosen)
    names = [name for item in check.items for name in (item.name, item.title)]
    names += [v for item in check.items for values in item.attributes.values() for v in values]
    owed = situation.subject if situation.type == "recommendation" else None
    said: dict[str, str] = {}
    for sentence in _sentences(chunks, names):
        words = phrase(sentence)
        if words in said or not (words or said):
            continue
        if (
            owed
            and _SIGN_OFF.match(words)
            and not names_item(" ".join([*said.values(), sentence]), owed)
        ):
            continue
        if not check.passes(sentence):
            break
        said[words] = sentence
        yield Released(sentence, plain=False)
    else:
        text = " ".join(said.values())
        asked = [piece for piece in chosen if "asked" in piece.cues]
        unanswered = asked and plain_reply(situation, asked, text)
        if said and not unanswered and (owed is None or names_item(text, owed)):
            return
    yield Released(plain_reply(situation, chosen, " ".join(said.values())), plain=True)


def split_sentences(text: str, names: Iterable[str]) -> list[str]:
    """Never cuts inside one of `names`, after an initial, or before a bracket."""
    return list(_sentences([text], names))


def _sentences(chunks: Iterable[str], names: Iterable[str]) -> Iterator[str]:
    marked = [name for name in set(names) if _MARK.search(name)]
    text = ""
    for chunk in chunks:
        text += chunk
        while end := _first_end(text, marked, final=False):
            yield text[:end].strip()
            text = text[end:]
    while text.strip():
        end = _first_end(text, marked, final=True) or len(text)
        yield text[:end].strip()
        text = text[end:]


def _first_end(text: str, names: list[str], final: bool) -> int | None:
    """Where the first sentence ends, or None while more text could change that."""
    for found in _END.finditer(text):
        end, following = found.end(), found[1]
        if following == "(" or _ABBREVIATION.search(text, max(0, end - 6), end):
            continue
        # What is left of each name that may have begun before this mark.
        rests = [
            name[cut:]
            for name in names
            for cut in range(1, len(name) + 1)
            if text.endswith(name[:cut], 0, end)
        ]
        # "Airplane! is funny" goes on, and "Try Airplane! It is funny" doesn't.
        if any(text.startswith(rest, end) if rest else following.islower() for rest in rests):
            continue
        if not final and any(rest.startswith(text[end:]) for rest in rests):
            return None
        return end
    return None
