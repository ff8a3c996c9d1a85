"""What the user's last turn plainly asks for. English only: other turns are left to the model."""

import re
from collections.abc import Sequence

from crs_core.understanding.turns import Turn, TurnType

# Longer than this, a first message is no greeting and a turn is no simple question.
FEW_WORDS, MANY_WORDS = 20, 40
SHORT_QUESTION_WORDS = 6

_REQUEST = re.compile(
    r"\b(recommend|suggest|(any|some|other|more|good|need|for) (\w+ )?(recommendations?|"
    r"suggestions?|ideas|recs)|(look|search)(ing)? for|in the mood|similar|(some|any)thing|"
    r"what else|another|more like|(should|can|could) i|i (need|want|would like)|i['’]d like|"
    r"(give|show|find) me|any others?)\b"
)
_COMPARISON = re.compile(r"\b(like \w|some|best|next|after|else|other)")
_CLOSING = re.compile(r"\b(thanks?|thank you|bye|goodbye)\b")
_QUESTION = re.compile(
    r"(?:^|[.!?,;] |\b(?:and|but|so|ok|okay) )((?:(?:who|whose|what|when|where|which|why|how)"
    r"(?:['’]?s)?\b(?! about you| are you| do you)|(?:is|was|does|did|has) (?!you)|"
    r"(?:(?:can|could) you |please )?(?:tell me|describe)|do you know (?:wh|how|if))[^.!?]*)"
)
_REFERENCE = re.compile(r"\b(it|its|that|this|tell me more)\b")


def question(turn: Turn) -> str | None:
    """The user's question, in lower case, unless the turn asks for a recommendation."""
    if turn.role != "user" or len(turn.text.split()) > MANY_WORDS:
        return None
    text = turn.text.casefold()
    found = _QUESTION.search(text)
    why = found and found[1].startswith("why")
    return text[found.start(1) :] if found and (why or not _REQUEST.search(text)) else None


def asked_about(turns: Sequence[Turn]) -> str | None:
    """The item that the last turn asks about: the one it names, or else the last one offered."""
    last = turns[-1]
    if (asked := question(last)) is None or _COMPARISON.search(asked):
        return None
    if last.items:
        return last.items[-1]
    # "Who is the director?" needs no pronoun, but "What about a comedy?" is a wish.
    short = len(asked.split()) <= SHORT_QUESTION_WORDS and re.search(r"\bthe\b|^why", asked)
    if _REFERENCE.search(asked) or (short and not last.values):
        return next((turn.items[0] for turn in reversed(turns) if turn.items), None)
    return None


def plain_type(turns: Sequence[Turn], has_knowledge: bool) -> TurnType | None:
    """The type of reply that the last turn calls for, if it leaves no doubt."""
    last = turns[-1]
    if last.role != "user":
        return None
    text = last.text.casefold()
    if asked_about(turns) or (has_knowledge and question(last) and not last.values):
        return "chit-chat"
    opens = sum(turn.role == "user" for turn in turns) == 1
    if opens and (last.items or last.values or len(text.split()) > FEW_WORDS):
        return "recommendation"
    closes = _CLOSING.search(text) and "?" not in text and not opens
    return "recommendation" if _REQUEST.search(text) and not closes else None
