"""What the user's last turn plainly asks for. English only: other turns are left to the model."""

import re
from collections.abc import Sequence

from crs_core.understanding.assent import NO, YES
from crs_core.understanding.closings import closing
from crs_core.understanding.judgements import NOT
from crs_core.understanding.sentiments import AVERSION, COMPLAINT, PRAISE
from crs_core.understanding.turns import Turn, TurnType, fresh_items

# A longer turn is no simple question.
MANY_WORDS = 40
SHORT_QUESTION_WORDS = 6
SHORT_WORDS = 8
PHRASE_WORDS = 4

_REQUEST = re.compile(
    r"\b(recommend|suggest|(any|some|other|more|good|need|for) (\w+ )?(recommendations?|"
    r"suggestions?|ideas|recs)|(look|search)(ing)? for|in the mood|similar|(some|any)thing|"
    r"what else|another|more like|(should|can|could) i|i (need|want|would like)|i['’]d like|"
    r"(give|show|find) me|any others?)\b"
)
# Only these outweigh a request's knowledge: "Can I pay by card?" is no wish.
_OUTRIGHT = re.compile(r"\b(recommend|suggest|looking for|similar|like it|(what|anything) else)")
_COMPARISON = re.compile(
    r"\b(like \w|some\b|best|next|(?<!look )after|what else|other|as \w+ as it|"
    r"(do|should) i (go|start)|"
    r"(besides|except|(apart|aside) from|instead of|(that is ?n['’o]?t|but not)) it\b|"
    r"what(['’]?s| is) (good|new)(?! about)|there (an?|one|any)\b.*\b(with|that has))"
)
# These outweigh a request's words, as in "Can you tell me something about it?".
_OF_IT = re.compile(
    r"\b(about|in) (it|that one)\b|\b(who|where|when|how)\b(?!.*\b(like|to|than)\b it).* it$"
)
_SMALL_TALK = re.compile(
    r"hel+o+|he+y+a?|hi+(?:ya?)?|howdy|greetings|good|great|well|fine|morning|afternoon|evening|night|"
    r"today|tonight|there|here|doing|going|what|whats|your|hope|having|have|nice|happy|meet|"
    r"thanks?|help|please|name|ready|friend|anyone"
)
_THANKED = re.compile(r"\bthank(?:s| you)?(?: \w+){0,2} for (?:\w+ ){1,3}")
_WHY = re.compile(
    r"why\b(?! not| don)|how come|how so|what ma[kd]es? you|"
    r"what(?:['’]?s| is) (?:so \w+ about|the reason)"
)
_HOW_MUCH = re.compile(r"\b(how (much|many|long|big|large|tall|wide|heavy|expensive)|costs?)\b")
# These need no "it": "What year?", "How long?".
_CURT = re.compile(r"(?:what|which|how|who(?:['’]?s)?|when)(?: (?!now|else|ever|about|up)\w+)?")
# "Do you have it?" asks about the title, but "Do you have any it films?" asks for others.
_ON_OFFER = (
    r"(?:do you (?:have|sell|stock|carry)|have you got) (?:(?:an?|the|any) )?"
    r"it(?= ?(?:[.!?]|$)| (?:in|available)\b)"
)
_ASKS = (
    r"(?:(?:who|whose|what|when|where|which|why|how)(?:['’]?s)?\b(?! about you| are you)|"
    r"(?:is|was|does|did|has) (?!you|not|to\b)|"
    r"(?:(?:can|could) you |please )?(?:tell me|describe)|"
    rf"{_ON_OFFER}|"
    r"(?:do you|i want to|i['’]d like to) know (?:wh|how|if))"
)
# Inside a sentence it takes a question mark: "I loved it, which is rare" asks nothing.
_QUESTION = re.compile(
    rf"(?:^|[.!?] )(?:(?:and|but|so|ok|okay),? )?({_ASKS}[^.!?]*)|"
    rf"(?:[,;]|\band|\bbut) ({_ASKS}[^.!?]*)\?"
)
_REFERENCE = re.compile(r"\b(its?\b|(that|this)( one\b|( \w+)?$)|tell me more)")
_INQUIRY = re.compile(r"(?:who|when|where|why|is|was|does|did|whats|what is|tell me)\b(?!.*like)")
_MOVES_ON = re.compile(
    r"\b(?:(?<!not )(?<!n['’]t )(?<!nt )(?<!never )(?:seen|saw|read|watched|have|own|got) "
    r"(?:it|that|this|them|those|both)|next|not (?:that|this|for me|interested|my)|"
    r"(?:did|do)(?: not|n['’]?t) (?:like|want)|hated?|meh|boring|pass|skip|"
    r"different|one more|more please)\b|^more\b"
)
# A phrase with one of these is a reaction or a sentence, and no thing that is asked for.
_NO_THING = re.compile(
    rf"\b(?:{PRAISE}|{COMPLAINT}|{AVERSION}|{NOT}|{_SMALL_TALK.pattern}|\w+(?:ly|ed)|(?:ha|he)+h?|"
    r"lo+l+|lmao|wo+w|whoa|omg|o+h+|a+h+|a+w+|h*m+|u+[mh]+|huh|oops|o?k+|okay|alright|gotcha|"
    r"yes|yeah?|yep|yup|no+|nah|sure|true|same|indeed|agree|sorry|sweet|neat|classic|fair|wait|"
    r"damn|dang|yikes|weird|whatever|n?vm|nevermind|idk|brb|sec|moment|again|too|very|so|already|"
    r"i|im|ill|ive|id|me|my|we|you|u|he|hes|she|shes|they|it|its|that|thats|this|those|is|was|are|"
    r"do|did|will|sounds?|looks?|seems?|who|why|how|when|where|which|one|bye|"
    r"^with|^from|either)\b"
)
_REDIRECTS = re.compile(
    r"\b(?:forget|scra(?:p|tch)|nvm|never ?mind|actually|no+|nah|hm+|ok|okay)\b"
)
_POLITE = re.compile(r"\b(?:please|pls|plz|maybe|perhaps|then|instead|tonight|today)\b|['’]")
_GREETING = re.compile(
    r"\b(?:hel+o+|he+y+a?|hi+(?:ya?)?|howdy|greetings|yo|morning|afternoon|evening|help|"
    r"thanks?|sup|how are you)\b"
)


def requests(text: str) -> bool:
    """Whether `text` asks for something, as opposed to only remarking."""
    return "?" in text or bool(_REQUEST.search(text.casefold()))


def inquires(opening: str) -> bool:
    """Whether a clause that opens so, in lower case, asks about the title that comes next."""
    return bool(_INQUIRY.match(opening))


def question(turn: Turn) -> str | None:
    """The user's question, with titles as "it", unless the turn asks for a recommendation."""
    if turn.role != "user" or len(turn.text.split()) > MANY_WORDS:
        return None
    text = turn.wording
    if not (found := _QUESTION.search(text)):
        return None
    asked = (found[1] or found[2]).strip()
    rest = text.replace(asked, "") if _OF_IT.search(asked) or _WHY.match(asked) else text
    return None if _REQUEST.search(rest) else asked


def asks_why(turn: Turn) -> bool:
    """Whether the turn asks for the reason for an offer."""
    return bool(_WHY.match(question(turn) or ""))


def asks_if_offered(turn: Turn) -> bool:
    return bool(re.match(_ON_OFFER, question(turn) or ""))


def asks_how_much(asked: str) -> bool:
    return bool(_HOW_MUCH.search(asked))


def asks_about_an_item(turn: Turn) -> bool:
    if (asked := question(turn)) and _WHY.match(asked):
        return True
    if asked is None or _COMPARISON.search(asked):
        return False
    # "Who is the director?" needs no pronoun, but "What about a comedy?" is a wish.
    short = len(asked.split()) <= SHORT_QUESTION_WORDS and re.search(r"\bthe\b", asked)
    return bool(_REFERENCE.search(asked) or ((short or _CURT.fullmatch(asked)) and not turn.values))


def asked_about(turns: Sequence[Turn]) -> str | None:
    """The item that the last turn asks about: the one it names, or else the last one offered."""
    last = turns[-1]
    if not asks_about_an_item(last):
        return None
    if last.items:
        return last.items[-1]
    # In "As you liked A, try B", only B is on offer.
    named = (fresh or turn.items for turn, fresh in zip(turns, fresh_items(turns), strict=True))
    return next((items[0] for items in reversed(list(named)) if items), None)


def plain_type(turns: Sequence[Turn], has_knowledge: bool, wished: bool = False) -> TurnType | None:
    """The type of reply that the last turn calls for, if it leaves no doubt.

    `wished` says that it states a wish.
    """
    last = turns[-1]
    if last.role != "user":
        return None
    text = last.wording
    asks = has_knowledge and (question(last) or "?" in text)
    if asked_about(turns) or (asks and not (last.values or _OUTRIGHT.search(text))):
        return "chit-chat"
    if closing(turns, wished):
        return "chit-chat"
    # Greetings don't use up the opening.
    opens = not any(_substantial(turn) for turn in turns[:-1] if turn.role == "user")
    if opens and _substantial(last):
        return "recommendation"
    if wished or _REQUEST.search(_THANKED.sub("", text + " ")) or _moves_on(turns):
        return "recommendation"
    if len(turns) > 1 and turns[-2].items and _names_a_thing(text):
        return "recommendation"
    # An empty turn is what "start over" leaves.
    wordless = not any(map(str.isalnum, text))
    return "question" if opens and (wordless or _GREETING.search(text)) else None


def _substantial(turn: Turn) -> bool:
    content = (w for w in re.findall(r"\w{4,}", turn.wording) if not _SMALL_TALK.fullmatch(w))
    return bool(turn.items or turn.values) or len(list(content)) > 1


def _names_a_thing(text: str) -> bool:
    """Whether a short turn ends on a bare phrase, as "forget that, zombies please" does."""
    if len(text.split()) > SHORT_WORDS:
        return False
    *lead, last = [c for c in re.split("[,.!?;]", _POLITE.sub("", text)) if c.strip()] or [""]
    short = len(last.split()) <= PHRASE_WORDS and re.search("[a-z]{4}", last)
    return bool(short) and all(map(_REDIRECTS.search, lead)) and not _NO_THING.search(last)


def _moves_on(turns: Sequence[Turn]) -> bool:
    """Whether the last turn is a short answer to an offer, which leaves nothing to discuss."""
    text = turns[-1].wording
    offered = any(turn.role == "assistant" and turn.items for turn in turns)
    if not offered or "?" in text or len(text.split()) > SHORT_WORDS:
        return False
    # After a question about the offer, a bare yes or no could answer anything.
    bare = turns[-2].items and len(text.split()) <= 3 and (YES.match(text) or NO.fullmatch(text))
    return bool(bare or _MOVES_ON.search(text))
