"""What one clause says of an item. A judging word counts only if the item is its object or subject.

Clauses are in lower case without apostrophes. "§" stands for a list of titles, and "¤" for a list
of attribute values. Every repetition is bounded, so that matching stays linear.
"""

import re
from enum import Enum, auto

from crs_core.understanding import judgements as words
from crs_core.understanding.judgements import DEGREE, NOT

# In characters. What judges a title is this near to it.
REACH = 90


class Verdict(Enum):
    LIKED = auto()
    DISLIKED = auto()
    FAULTED = auto()
    """A dislike that only qualifies any praise beside it: "didn't love §", "§ was too long"."""
    REFUSED = auto()
    """Not wanted, perhaps only because it is known: "no §", "nothing like §"."""
    KNOWN = auto()
    """Seen, or not seen."""
    ASIDE = auto()
    """Named without taking a side: "other than §", "didn't hate §"."""


AGAINST = (Verdict.DISLIKED, Verdict.FAULTED)

_VERB = (
    rf"(?P<not>(?!never \w{{1,9}} anything){NOT} {DEGREE}(?:get )?)?"
    rf"(?:(?P<bad>{words.HATE})|{words.LOVE}|(?(not)(?:{words.PUT_UP_WITH})|(?!)))"
)
_PREDICATE = (
    rf"{DEGREE}(?:(?:{words.IS}|do|does|did) {DEGREE})?"
    rf"(?P<not>(?!ha){NOT} {DEGREE}(?:{words.IS} {DEGREE})?)?"
    rf"(?:(?P<bad>{words.BAD}|(?P<mild>{words.FAULTY}))|{words.GOOD}|"
    rf"(?(not)(?:{words.SUITS})|(?!)))"
    r"(?![\w-])"
)
_LINKS = (
    r"(?:(?:of|for|with|by|in|on|about|over|to|at|the|an?|any|all|those|these|that|either|both|"
    r"too|much|more|another|new|old|original|first|second|last|latest|(?:re)?watch(?:ing)?|"
    r"see(?:ing)?|read(?:ing)?|¤) ){0,4}"
)
# "slow ones like §", but not "horror i want one like §".
_KIND = (
    r"(?:(?:(?!(?:i|id|im|we|you|want|just|maybe|only|more|something|prefer|give|looking)\b)"
    r"[\w¤/-]{1,15} ){0,4}(?:like|such as|a la|similar to|along the lines of) (?:the )?)?"
)
_OPENING = rf"(?:(?:{words.FILLER}) ){{0,3}}"
_END = (
    r"(?: (?:at all|all around|(?:that|too|very|so|as) much|much|either|tho|honestly|really|lol|"
    r"halfway(?: through)?|tbh|imo|(?:for|to) (?:me|us)|"
    r"for my tastes?|personally|anymore|again|please|sorry"
    r")){0,2}[^\w§¤]{0,4}$"
)

PRONOUN = re.compile(
    r"\b(?:it(?! when| if)|(?:th(?:at|is|ose|ese)|them|they|both|either)(?: ones?)?)"
    r"(?=(?:s|re)?\b)(?! §)"
)
KNOWN = re.compile(rf"\b(?:{words.KNOW})\b")

# These end where the item begins.
_OBJECT = re.compile(
    rf"\b{_VERB} (?:{_LINKS}{_KIND}|(?:is|was|are|were|includes?|would be) (?:the )?)$"
)
_WORST = re.compile(r"\b(?:worst|least favou?rite)\b[\w ¤]{0,40} (?:is|was|be) (?:the )?$")
_ALL_BUT = re.compile(r"\b(?:lik|lov|enjoy)ed [\w ]{1,25} except (?:for )?(?:the )?$")
_REFUSAL = re.compile(
    rf"\b(?:(?:{words.REFUSE}) {_LINKS}{_KIND}|(?:no|nothing|not|neither|nor) (?:"
    rf"(?:the|another|more|any|even) |(?:\w{{1,12}} )?(?:like|similar to) (?:the )?|"
    rf"(?:as|so) (?!{words.GOOD})\w{{1,15}} as |(?:too \w{{1,15}}|¤) {_KIND}(?<!¤ ))?)$"
)
_ASIDE = re.compile(rf"\b(?:{words.SET_ASIDE}) {_LINKS}{_KIND}$")
_HEDGE = re.compile(rf"\b(?:{words.HEDGE}) (?:(?!(?:i|we)\b)[\w¤]{{1,12}} ){{0,3}}$|\bif (?:i|we) ")
# A refusal that is denied or reported: "I've found nothing like §".
_REPORTED = re.compile(rf"\b(?:{NOT} {DEGREE}|(?:its|it is|found|seen|been|with|ha(?:ve|s|d)) )$")
_NO_FAN = re.compile(rf"\b{NOT} {DEGREE}$")
_DOUBTED = re.compile(rf"\b{NOT} {DEGREE}(?:think|find|say) (?:that )?(?:the )?$")
# In "the ending of § was bad", the title is not the subject.
_OBLIQUE = re.compile(r"(?<!all )(?<!similar )\b(?:of|to|in|from|than|since|after|as) (?:the )?$")
# Elsewhere a pronoun is no subject, or opens a relative clause: "one that is not funny".
_OPENS = re.compile(
    rf"(?:^|\b(?!was|were|did|do)(?:{words.FILLER}|think|thought|found|find|heard|guess|it) )$"
)

# These begin where the item ends.
_SUBJECT = re.compile(
    rf"(?! that (?:{words.IS}|do|does|did)(?:nt)?\b)"
    rf"(?: (?!(?:that|who|and|or|i|not|no|to|in|of|with|for)\b)[\w¤]{{1,12}})?? ?{_PREDICATE}"
)
_OWN_VERB = re.compile(rf" (?:{words.IS}|\w{{2,6}}nt|did|does)\b")
_RULED_OUT = re.compile(rf" (?:\w{{1,12}} )?(?:is|are) {DEGREE}(?:{words.RULED_OUT})")
_GOES_ON = re.compile(r" (?:and |(?=(?:i|we|it|which) ))(.*)")
_ENDS = re.compile(_END)

# These are about what was named earlier, or is named next.
_CURT_VERB = re.compile(rf"{_OPENING}{DEGREE}{_VERB}(?: of| for)?{_END}")
_CURT_PREDICATE = re.compile(
    rf"{_OPENING}{_PREDICATE}(?P<noun> \w{{1,12}}(?: ever| i\w{{0,2}} .{{1,20}})?| of tea)??{_END}"
)
_QUIT = re.compile(r"\b(?:turned|switched|shut|had to turn) (?:it|that) off\b")
_NO_THANKS = re.compile(rf"{_OPENING}(?:{words.NO_THANKS}){_END}")
_MIXED = re.compile(rf"\b(?:{words.LOVE}|{words.HATE})(?: and | or |/)$")
_HEADING = re.compile(
    rf"\b{_VERB}(?: (?:of|for|these|those|the following|so far|are|were|includes?)){{0,3}}{_END}"
)


def on_title(before: str, after: str) -> Verdict | None:
    """From the words of its clause on each side of a title, as far as the next titles."""
    found = _as_object(before)
    if found in AGAINST and not _OWN_VERB.match(after):
        return found
    if found is Verdict.REFUSED and after.startswith((" has ", " have ", " ever ")):
        found = None
    if after.startswith(" fan") and _NO_FAN.search(before):
        return Verdict.FAULTED
    if _RULED_OUT.match(after):
        return Verdict.REFUSED
    if said := _as_subject(before, after):
        return said
    if found is not Verdict.LIKED and (rest := _GOES_ON.search(after)):
        found = on_earlier(rest[1]) or found
        if found is Verdict.REFUSED and KNOWN.search(rest[1]):
            return Verdict.KNOWN
    return found or _known(before)


def on_earlier(clause: str) -> Verdict | None:
    """On an item that was named before the clause: "didn't like it", "so boring"."""
    clause = clause[:REACH]
    if _QUIT.search(clause):
        return Verdict.DISLIKED
    for pronoun in PRONOUN.finditer(clause):
        before, after = clause[: pronoun.start()], clause[pronoun.end() :]
        found = _as_object(before)
        if found is Verdict.REFUSED and not _ENDS.match(after):
            found = None
        if not found and _OPENS.search(before):
            found = _as_subject(before, after)
        if not found and " and " in after:
            found = _curt(after.partition(" and ")[2])
        if found:
            return found
    return _curt(clause)


def on_list(heading: str) -> Verdict | None:
    """On the titles that follow a heading: "ones I couldn't stand"."""
    heading = heading[-REACH:]
    if (found := _HEADING.search(heading)) and not _HEDGE.search(heading, 0, found.start()):
        return None if _MIXED.search(heading, 0, found.start()) else _polarity(found)
    return _curt(heading) or _known(heading) or _as_object(heading + " ")


def _curt(clause: str) -> Verdict | None:
    if found := _CURT_VERB.match(clause):
        return _polarity(found)
    if found := _CURT_PREDICATE.match(clause):
        # "Awful stuff" judges, but "dumb stuff" and "good stuff" may be what the user wants.
        asks = found["noun"] and not found["not"] and (found["mild"] or not found["bad"])
        return None if asks else _polarity(found)
    return Verdict.REFUSED if _NO_THANKS.match(clause) else None


def _as_object(before: str) -> Verdict | None:
    if found := _OBJECT.search(before):
        if _HEDGE.search(before, 0, found.start()):
            return Verdict.ASIDE if found["not"] or found["bad"] else None
        return _polarity(found)
    if _WORST.search(before):
        return Verdict.DISLIKED
    if _ALL_BUT.search(before):
        return Verdict.FAULTED
    if _ASIDE.search(before):
        return Verdict.ASIDE
    if found := _REFUSAL.search(before):
        lead = before[: found.start()]
        return None if _HEDGE.search(lead) or _REPORTED.search(lead) else Verdict.REFUSED
    return None


def _as_subject(before: str, after: str) -> Verdict | None:
    found = _SUBJECT.match(after)
    if not found or _OBLIQUE.search(before) or _HEDGE.search(before):
        return None
    return _polarity(found, doubted=bool(_DOUBTED.search(before)))


def _known(before: str) -> Verdict | None:
    return Verdict.KNOWN if KNOWN.search(before) else None


def _polarity(found: re.Match[str], doubted: bool = False) -> Verdict:
    if bool(found["not"]) != doubted:
        return Verdict.ASIDE if found["bad"] else Verdict.FAULTED
    if not found["bad"]:
        return Verdict.LIKED
    return Verdict.FAULTED if found.groupdict().get("mild") else Verdict.DISLIKED
