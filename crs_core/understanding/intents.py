"""What the user's last turn plainly asks for. English only: other turns are left to the model."""

import re
from collections.abc import Sequence

from crs_core.understanding.turns import Turn, TurnType

# A longer turn is no simple question.
MANY_WORDS = 40
SHORT_QUESTION_WORDS = 6

_REQUEST = re.compile(
    r"\b(recommend|suggest|(any|some|other|more|good|need|for) (\w+ )?(recommendations?|"
    r"suggestions?|ideas|recs)|(look|search)(ing)? for|in the mood|similar|(some|any)thing|"
    r"what else|another|more like|(should|can|could) i|i (need|want|would like)|i['’]d like|"
    r"(give|show|find) me|any others?)\b"
)
# Only these outweigh a request's knowledge: "Can I pay by card?" is no wish.
_OUTRIGHT = re.compile(r"\b(recommend|suggest|looking for|similar|like it|(what|anything) else)")
_COMPARISON = re.compile(r"\b(like \w|some\b|best|next|after|what else|other)")
# These outweigh a request's words, as in "Can you tell me something about it?".
_OF_IT = re.compile(
    r"^why|\b(about|in) (it|that one)\b|\b(who|where|when|how)\b(?!.*\b(like|to|than)\b it).* it$"
)
_SMALL_TALK = re.compile(
    r"hel+o+|he+y+a?|hi+ya?|howdy|greetings|good|great|well|fine|morning|afternoon|evening|night|"
    r"today|tonight|there|here|doing|going|what|whats|your|hope|having|have|nice|happy|meet|"
    r"thanks?|help|please|name|ready|friend|anyone"
)
_CLOSING = re.compile(r"\b(thanks?|thank you|bye|goodbye)\b")
_ASKS = (
    r"(?:(?:who|whose|what|when|where|which|why|how)(?:['’]?s)?\b(?! about you| are you)|"
    r"(?:is|was|does|did|has) (?!you|not)|(?:(?:can|could) you |please )?(?:tell me|describe)|"
    r"(?:do you|i want to|i['’]d like to) know (?:wh|how|if))"
)
# Inside a sentence it takes a question mark: "I loved it, which is rare" asks nothing.
_QUESTION = re.compile(
    rf"(?:^|[.!?] )(?:(?:and|but|so|ok|okay),? )?({_ASKS}[^.!?]*)|"
    rf"(?:[,;]|\band|\bbut) ({_ASKS}[^.!?]*)\?"
)
_REFERENCE = re.compile(r"\b(its?\b|(that|this)( one\b|( \w+)?$)|tell me more)")


def question(turn: Turn) -> str | None:
    """The user's question, with titles as "it", unless the turn asks for a recommendation."""
    if turn.role != "user" or len(turn.text.split()) > MANY_WORDS:
        return None
    text = turn.wording
    if not (found := _QUESTION.search(text)):
        return None
    asked = (found[1] or found[2]).strip()
    rest = text.replace(asked, "") if _OF_IT.search(asked) else text
    return None if _REQUEST.search(rest) else asked


def asked_about(turns: Sequence[Turn]) -> str | None:
    """The item that the last turn asks about: the one it names, or else the last one offered."""
    last = turns[-1]
    if (asked := question(last)) is None or _COMPARISON.search(asked):
        return None
    # "Who is the director?" needs no pronoun, but "What about a comedy?" is a wish.
    short = len(asked.split()) <= SHORT_QUESTION_WORDS and re.search(r"\bthe\b|^why", asked)
    if not (_REFERENCE.search(asked) or (short and not last.values)):
        return None
    if last.items:
        return last.items[-1]
    return next((turn.items[0] for turn in reversed(turns) if turn.items), None)


def plain_type(turns: Sequence[Turn], has_knowledge: bool) -> TurnType | None:
    """The type of reply that the last turn calls for, if it leaves no doubt."""
    last = turns[-1]
    if last.role != "user":
        return None
    text = last.wording
    asks = question(last) or "?" in text
    wishes = last.values or _OUTRIGHT.search(text)
    if asked_about(turns) or (has_knowledge and asks and not wishes):
        return "chit-chat"
    opens = sum(turn.role == "user" for turn in turns) == 1
    content = [word for word in re.findall(r"\w{4,}", text) if not _SMALL_TALK.fullmatch(word)]
    if opens and (last.items or last.values or len(content) > 1):
        return "recommendation"
    closes = _CLOSING.search(text) and "?" not in text and not opens
    return "recommendation" if _REQUEST.search(text) and not closes else None
