"""Whether the user takes an offer, or takes their leave, and so wants no other. English only."""

import re
from collections.abc import Sequence
from typing import Literal

from crs_core.understanding.turns import Turn

Closing = Literal["acceptance", "thanks", "farewell"]

# A longer turn has more to say.
MANY_WORDS = 30
# "Thanks, seen it" wants another. Longer thanks only chat about it.
FEW_WORDS = 8

# Either side may say these.
GOODBYE = r"(?:good ?)?by+e+|good ?night|see (?:you|ya)|take care"
_FAREWELL = re.compile(
    rf"\b(?:{GOODBYE}|cya|ttyl|g2g|gotta (?:go|run)|^night$|"
    r"have an? (?:\w+ )?(?:day|night|afternoon|evening|weekend|one)(?: too| as well)?$|"
    r"you too|nice (?:chatting|talking)|"
    r"(?:thats|that is|thatll be|that will be) (?:all|it|enough|plenty)(?: for| i need|$| thank)|"
    r"(?:im|i am|were|we are) (?:all )?(?:set|done|sorted)(?! with| on| in)|nothing else)\b"
)
_THANKS = re.compile(r"\b(?:thanks?|thankyou|thnks|thanx|thn?x|ty|tysm|cheers|appreciate\w*)\b")
_GOOD = (
    r"(?:good|great|perfect|awesome|amazing|excellent|fun|cool|nice|lovely|brilliant|wonderful|"
    r"interesting|fantastic|ideal|promising|spot on|like (?:something i|a (?:plan|winner|good)))"
)
_OK = r"(?:(?:o?k|okay|oo?h|ah|yes|yeah?|ya|yep|sure|alright|well|fine|and|wow|cool|great) ){0,3}"
# Each opens a clause, so that "a comedy sounds good" is a wish.
_ACCEPTS = re.compile(
    rf"{_OK}(?:(?:(?:that|it|this)(?: one)? )?(?:does )?"
    rf"(?:sound|look|seem)s? (?:\w+ )?{_GOOD}|"
    r"(?:(?:.{0,60} )?(?:ill|i (?:will|shall|might)|we will)|well|lets|"
    r"(?:im |i am )?(?:gonna|going to)) "
    r"(?:\w+ ){0,2}?(?:watch|read|see|try|take|get|buy|order|rent|check|add|"
    r"look|do|give|go with|go for|put|pick|start) (?:out |up |into )?"
    r"(?:it|that|this|them|these|those)\b|"
    r"(?:that|it|this)(?: one)?(?: will|ll| should)? (?:works?|do)(?: for me)?$|"
    r"(?:add(?:ed|ing)|putting|ordered|bought) (?:it|that)|"
    r"(?:(?:thats|that is) )?(?:just|exactly) what i|thats the one|cant wait|"
    r"(?:im )?looking forward|"
    r"(?:perfect|(?:im )?sold|deal|will do|why not|"
    r"(?:good|great|nice) (?:idea|pick|choice|call|one))"
    r"(?: thanks?(?: you)?)?$|im (?:good|fine) thank)"
)
# The user is not done.
_MORE = re.compile(
    r"\b(?:(?<!nothing )else|another|(?:one|any|some|few) (?:more|others?)|more (?:like|please|of)|"
    r"also need|too(?<!you too) \w|instead|but(?! (?:thank|ill|i will))|however|different|similar|"
    r"recommend|suggest|(?<!like )(?:any|some)thing|(?<!what i was )(?<!what im )"
    r"(?<!what i am )looking for|(?<!what )(?<!all )(?<!thing )i (?:need|want|prefer)(?! to)|"
    r"(?:give|show|find) me|(?:how|what) about|(?:can|could|do) (?:you|u)|"
    r"not (?:for|interested|that|my|really)|d(?:o|id)nt (?:like|want))\b|"
    r"(?:^|[.,!] )(?:next|more)\b"
)
_KNOWN = re.compile(
    r"\b(?:already|(?<!not )(?<!nt )(?<!never )(?:seen|saw|watched|read (?:it|th\w+)))\b"
)
_OFFERS_MORE = re.compile(r"\b(?:another|more|else|others?)\b[^.!?]{0,60}\?")
_PRAISES = re.compile(r"\b(?:love|like|enjoy|fan)\b")
_DECLINES = re.compile(r"\b(?:no+|nah|nope)\W{1,2}(?:thanks?|thx|ty)\b")
_AGREES = re.compile(r"(?:yes|yeah?|yep|sure|please)\b")
_ONE_MORE = re.compile(r"\b(?:one more|another|before (?:i|we)|(?:any|some)thing|what else)\b")


def closing(turns: Sequence[Turn], wished: bool = False) -> Closing | None:
    """How the last turn closes the matter, if it asks for nothing more.

    `wished` says that it states a wish.
    """
    last = turns[-1]
    text = re.sub("['’]", "", last.wording)
    if last.role != "user" or len(text.split()) > MANY_WORDS or "?" in text:
        return None
    clauses = [clause.strip() for clause in re.split(r"[.,!;:)]", text)]
    offers = [turn for turn in turns if turn.role == "assistant" and turn.items]
    news = wished or not set(last.items) <= {item for turn in offers for item in turn.items}
    if any(map(_FAREWELL.search, clauses)) and not _ONE_MORE.search(text):
        return "farewell" if offers or not (news or last.values) else None
    if not offers or _MORE.search(text):
        return None
    asked = "" if len(turns) < 2 else turns[-2].wording
    # After "Would you like another?", "Sounds good" asks for one.
    pending = bool(_OFFERS_MORE.search(asked)) or ("?" in asked and not turns[-2].items)
    if any(map(_ACCEPTS.match, clauses)):
        return None if pending or (wished and not _PRAISES.search(text)) else "acceptance"
    if news or (_KNOWN.search(text) and len(text.split()) <= FEW_WORDS):
        return None
    # "No thanks" turns an offer down, but ends the matter after "Anything else?".
    thanks = _THANKS.search(text) and (
        pending if _DECLINES.search(text) else not (pending and _AGREES.match(text))
    )
    return "thanks" if thanks else None
