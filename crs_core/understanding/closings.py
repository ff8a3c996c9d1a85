"""Whether the user takes an offer, or takes their leave, and so wants no other. English only."""

import re
from collections.abc import Sequence
from typing import Literal

from crs_core.understanding.turns import Turn

Closing = Literal["acceptance", "thanks", "farewell"]

# A longer turn has more to say.
MANY_WORDS = 30

_FAREWELL = re.compile(
    r"\b(?:(?:good ?)?by+e+|cya|see (?:you|ya)|ttyl|g2g|gotta (?:go|run)|take care|good ?night|"
    r"have an? (?:\w+ )?(?:day|night|evening|weekend|one)$|you too|"
    r"(?:thats|that is|thatll be|that will be) (?:all|it|enough|plenty)(?: for| i need|$| thank)|"
    r"(?:im|i am|were|we are) (?:all )?(?:set|done|sorted)(?! with| on| in)|nothing else)\b"
)
_THANKS = re.compile(r"\b(?:thanks?|thankyou|thnks|thanx|thn?x|ty|tysm|cheers|appreciate\w*)\b")
_GOOD = (
    r"(?:good|great|perfect|awesome|amazing|excellent|fun|cool|nice|lovely|brilliant|wonderful|"
    r"interesting|fantastic|ideal|promising|spot on|like a (?:plan|winner|good \w+))"
)
_OK = r"(?:(?:ok|okay|oh|ooh|ah|yes|yeah|yep|sure|alright|well|fine|then|and|wow|cool|great) ){0,3}"
# Each opens a clause, so that "a comedy sounds good" is a wish.
_ACCEPTS = re.compile(
    rf"{_OK}(?:(?:(?:that|it|this)(?: one)? )?(?:sounds?|looks?|seems?) (?:\w+ )?{_GOOD}|"
    r"(?:i think |i guess |maybe )?(?:ill|i will|well|we will|lets|(?:im |i am )?"
    r"(?:gonna|going to)) (?:\w+ ){0,2}?(?:watch|read|see|try|take|get|buy|order|rent|check|add|"
    r"look|do|give|go with|go for|put|pick|start) (?:out |up |into )?(?:it|that|this|the[ms]e?)\b|"
    r"(?:that|it|this)(?: one)?(?: will|ll| should)? (?:works?|do)(?: for me)?$|"
    r"(?:add(?:ed|ing)|putting|ordered|bought) (?:it|that)|"
    r"(?:(?:thats|that is) )?(?:just|exactly) what i|thats the one|cant wait|"
    r"(?:perfect|sold|deal|will do|why not|(?:good|great|nice) (?:idea|pick|choice|call|one))"
    r"(?: thanks?(?: you)?)?$|im (?:good|fine) thank)"
)
# The user is not done.
_MORE = re.compile(
    r"\?|\b(?:(?<!nothing )else|another|more|others?|also|too(?<!you too) \w|instead|but|though|"
    r"however|different|similar|next|already|recommend|suggest|(?<!was )looking for|"
    r"(?:any|some)thing|(?<!what )(?<!all )i (?:need|want|prefer)|(?:give|show|find) me|"
    r"(?:how|what) about|(?:can|could|do) (?:you|u)|(?<!not )(?<!nt )(?<!never )"
    r"(?:seen|saw|watched)|(?:ive|have) read|not (?:for|interested|that|my|really)|"
    r"dont (?:like|want))\b"
)
_DECLINES = re.compile(r"\b(?:no+|nah|nope)\W{1,2}(?:thanks?|thx|ty)\b")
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
    # After "Would you like another?", "Sounds good" asks for one.
    pending = len(turns) > 1 and not turns[-2].items and "?" in turns[-2].text
    if any(map(_ACCEPTS.match, clauses)):
        return None if pending else "acceptance"
    # "No thanks" turns an offer down, but ends the matter after "Anything else?".
    thanks = _THANKS.search(text) and pending == bool(_DECLINES.search(text))
    return "thanks" if thanks and not news else None
