"""Whether a user who has never tried a value would like to. English only."""

import re

from crs_core.understanding.attitudes import Context
from crs_core.understanding.cues import Attitude
from crs_core.understanding.tone import Surroundings

_UNTRIED = re.compile(r"\b(?:never|havent|not) (?:seen|watched|read|tried) (?!many|any of)")
_NEVER_YET = re.compile(
    r"\b(?:(?:have|ive|has) (?:never|not)|havent|never(?= read any)) read (?:any |anything by )?$"
)
_NO_CHANCE_YET = re.compile(
    r"\b(?:never|havent) (?:\w+ly )?(?:given|explored|got(?:ten)? a?round to(?: \w+ing)?) $"
)
# "I got to forty without reading any ¤" refuses nothing.
_WENT_WITHOUT = re.compile(
    r"\b(?:got|gotten|gone|went|made it|(?!need)\w{3,12}ed)\b.{0,60} without (?:ever )?"
    r"(?:reading|seeing|watching|trying|having \w+) (?:\w+ ){0,3}$"
)
_AMENDS = re.compile(
    r"\b(?:(?:fix|change|remedy|rectify|correct) (?:that|this|it)|(?:put|set) \w+ right|"
    r"time (?:i|we) did|(?:like|want|time) to (?:start|try)|where (?:\w+ ){1,2}(?:start|begin))\b"
)
_LATELY = re.compile(
    r"\b(?:in (?:a \w*\s?(?:while|time)|ages|years|forever)|lately|yet|(?:like|want) to)\b"
)


def curiosity(context: Context, around: Surroundings, asks: bool) -> Attitude | None:
    """None unless the clause is about what the user has tried. `asks` is said of the message."""
    if _NO_CHANCE_YET.search(context.before):
        return "asked"
    lacked = _WENT_WITHOUT.search(around.head)
    if lacked or context.attitude == "neutral" or _NEVER_YET.search(context.before):
        # "I've never tried a ¤. Where do I start?", "I haven't seen a ¤ in ages."
        amends = any(map(_AMENDS.search, (around.tail, *around.following)))
        keen = asks or amends or _LATELY.search(context.after)
        return "asked" if keen and (lacked or _UNTRIED.search(context.before)) else "neutral"
    return None
