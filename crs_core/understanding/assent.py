"""What a short answer says: yes, no, or one of two. English only."""

import re

_FILLER = r"\W{0,9}(?:(?:o+h+|ah+|um+|hm+|m+|eh|well|ok|okay|sorry|hell|heck|god)\W{1,9}){0,2}"
YES = re.compile(
    rf"{_FILLER}(?:yes|yeah?|yep|yup|sure|absolutely|definitely|of course|i do(?! ?n)|"
    r"(?:i (?:suppose|guess|think) (?:so|i am|i do)|i am)(?=\W*$)|"
    r"(?:always|very|obviously|who (?:doesn|isn)['’]?t)(?=\W*$))\b",
    re.IGNORECASE,
)
# These agree to a proposal, but after an offer they accept it.
_GOES_ALONG = re.compile(
    rf"{_FILLER}(?:go (?:on|ahead|for it)|why not|let['’]?s (?:do|try|go with) (?:it|that)|"
    r"(?:that )?(?:sounds (?:good|great|fun|perfect)|works)|good idea|please do|"
    r"(?:i |i['’]?d )?love (?:it|that|them|him|her|one|to)|big time|totally|very much|"
    r"(?:ok|okay|alright|perfect)\W{0,3}$)"
    r"(?!\w|.{0,20}\bbut\b)",
    re.IGNORECASE,
)
NO = re.compile(
    rf"{_FILLER}(?:(?:no+|nope|nah) )?(?:no+|not (?:today|now|this time)|"
    r"(?:i )?(?:hate|can['’]?t stand) (?:it|them|those|him|her)|"
    r"nope|nah|not really|not at all|not tonight|pass|i don['’]?t|"
    r"(?:i['’]?d )?rather not|not (?:a fan|my thing|for me|so much)|ugh|god no)"
    r"(?:,? thanks?(?: you)?| way|,? no| lol| haha| sorry)?(?: ?[.,!;]|\s?$)",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    rf"{_FILLER}(?:(?:\S+ )?(?:go with|go for|take|pick|say|prefer|do|\w+ly|maybe) )?"
    r"(?:the )?(?:(?P<first>first|former)|second|latter|last)(?: one| option)?"
    r"(?: please| pls)?(?:[.,!]|$)",
    re.IGNORECASE,
)
# "No" to these says nothing of the user's taste.
_OF_EXPERIENCE = re.compile(
    r"\b(?:(?:have|did|had) (?:you|u)|(?:seen|heard|read|watched|tried) (?:it|that|of)|"
    r"do you know|(?:any|some)thing else)\b[^.!?]{0,120}(?:\?|$)|"
    r"\b(?:(?:have|did) (?:you|u)|seen)\b",
    re.IGNORECASE,
)
_INEXPERIENCE = re.compile(
    r"\b(?:have ?n['’o]?t|have not|never|not yet|seen|read|watched|saw|sounds?|will|ll|bye|"
    r"is (?:it|that)|what is|either|thanks for|"
    r"that['’]?s (?:all|it|enough))\b",
    re.IGNORECASE,
)


def choice(text: str) -> int | None:
    """The index of the alternative that a short answer such as "the latter" picks."""
    found = _CHOICE.match(text)
    return (0 if found["first"] else -1) if found else None


def yes_or_no(text: str, asked: str) -> bool | None:
    """How `text` answers what the assistant `asked`, if that was about the user's taste."""
    if _OF_EXPERIENCE.search(asked):
        return None
    if YES.match(text) or _GOES_ALONG.match(text):
        return True
    return False if NO.match(text) else None


def declines(text: str, offer: str) -> bool:
    """Whether `text` turns the offer down. "No, I haven't" doesn't."""
    return yes_or_no(text, offer) is False and not _INEXPERIENCE.search(text)
