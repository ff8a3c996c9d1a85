"""Whether the wording around a value is for it or against it, where no cue settles that. English.

Refusals come in endless figures of speech, so this goes by the value's place in its clause, and by
whether the words there deny, complain or praise.
"""

import re
from dataclasses import dataclass

from crs_core.understanding.clauses import plain
from crs_core.understanding.cues import BEFORE, Attitude
from crs_core.understanding.judgements import DEGREE, NOT, RULED_OUT
from crs_core.understanding.sentiments import AVERSION, COMPLAINT, PRAISE

# In characters. Further away, words are about something else.
REACH = 120
FOLLOWING_CLAUSES = 3
# In words, from a denial to the value or from the value to its verb.
NEAR, SUBJECT_WORDS = 7, 3

_BREAK = re.compile(
    r"([\n.!?;:,()…—–]| - |(?<!thing )\bbut\b|\b(?:(?:al)?though|because|cause|unless|while|"
    r"(?:so|and)(?= (?:i|im|id|ive|we|it|its|thats?|those|theyre|now|no|none|please|maybe|any\w*|"
    r"some\w*)\b))\b)"
)
_AVERSE = re.compile(rf"\b(?:{AVERSION})\b")
_NEGATIVE = re.compile(rf"\b(?:{AVERSION}|{COMPLAINT})\b")
_PRAISES = re.compile(rf"\b(?:{PRAISE})\b")
_DENIAL = re.compile(
    rf"\b(?:{NOT}|nothing|rarely|zero|(?<= )(?<! a )(?<!you )(?<!for )no(?= \w))\b"
)
# These deny nothing of the value: "I can't decide on a ¤", "why don't we have a ¤".
_HEDGE = re.compile(
    rf"\b(?:{NOT} (?:\w+ )?(?:you|we|they|suppose|familiar|reali[sz]e|think of|decide|choose|find|"
    r"remember|know|sure|seen?|watched|read|had|tried|heard|object|picky|fussy|matter|believe|"
    rf"live without|miss(?:es)?|given|explored|got(?:ten)? a?round)|"
    rf"{NOT} (?:just|only|(?:gonna|going to|to) lie)|why {NOT}|if not|havent|"
    r"(?:good|old|funny) enough|no (?:idea|matter|clue|stranger|one|its|wait)|(?<=wait )no|"
    r"(?:not|nothing) (?:too|so|very|overly) \w+$|(?:is|was)nt (?:it|s?he|that was))\b"
)
# The value is the worse of two, or the condition for a threat.
_WORSE = re.compile(
    r"\b(?:rather|sooner|prefer)\b.{0,60}\b(?:than|over)\b|"
    r"\bif (?:i|we) (?:\w+ ){1,4}(?:one more|another) $"
)
# "More ¤ than ¤" neither asks for the second nor refuses it.
_OUTDONE = re.compile(r"(?:\w+ ){0,2}than (?:an? )?")
# "Give ¤ a miss", "a ¤-free evening".
_PUT_ASIDE = re.compile(r"-free\b|(?: \w+)? a (?:miss|rest|break|pass|wide berth)\b")
# "Leave ¤ at the door": whatever follows, it is being put somewhere else.
_SENT_AWAY = re.compile(r"\b(?:leave|keep|cut|take|count|rule|cross) (?:\w+ )?$")
_ELSEWHERE = re.compile(r"(?: \w+)? (?:out|off|away|aside|alone|behind|at (?:home|the)|to your)")
# What comes before these is not said of the value: "I can't sleep so put on a ¤".
_TURN = re.compile(
    r"\b(?:so|and|then|(?<!people )like|such as|as long as|only|if|just(?= an?\b| $))(?= )"
)
# The value is the topic of what comes next: "¤? Yawn", "¤ and I don't get on".
_TOPIC = re.compile(
    rf"^(?:\?(?= (?:\w+ ){{0,2}}(?:{COMPLAINT})\W*$)| and (?:i|me)(?= (?:have )?{NOT})| ?=|"
    rf"s(?= {DEGREE}(?:{NOT}|no|my|for|too|like|{COMPLAINT}|{AVERSION}|{PRAISE})\b))"
)
# From here on the clause describes what is wanted: "a ¤ that isn't stupid".
_DESCRIPTION = re.compile(
    r"\b(?:that|thats|which|who|where|when|with|without|about|if|or|to|for|from|like|set|in|on|"
    r"(?<!kind )(?<!kinds )(?<!sort )of|you|i|we|and)\b"
)
_VERB = re.compile(
    rf"\b(?:(?!not\b){NOT}|is|are|was|were|has|have|had|does|do|did|(?P<modal>would|could|will|"
    r"might|should)|can|just|always|usually|tends?|(?:make|give|feel|get|put|leave|seem|sound|"
    r"keep|bore|drive|remind|look)s?|goes|go|all|\w+(?= (?:me|us|my|not(?! too))\b))\b(?! you)"
)
_ASKING = re.compile(
    r"(?:(?:hi|hey|so|and|ok) )?(?!who has)"
    r"(?:wh(?:at|ich|o|ere)s?|how|is|are|do|does|did|can|could|any)\b"
)
_ONE_OF = re.compile(r"\b(?:an?|some) (?:\w+ ){0,2}$")
# What a thing does to the speaker, or is likened to, is a complaint unless it is praise.
_EFFECT = re.compile(
    r"\b(?:(?:make|give|leave|put|drive|send|turn)s? (?:me|us|my)(?! feel)|"
    r"keeps? me (?:up|awake)|(?:feels?|is|are) like)\b"
)
_FILL = (
    r"(?:(?:i|im|id|we|me|us|my \w+|which|really|just|sure|do|am|so|oh|god|please|absolutely) )"
    r"{0,3}"
)
# A whole clause that takes back what was named: "but not me", "never again", "I can't".
_TAKEN_BACK = re.compile(
    rf"{_FILL}(?:(?!ha[vs]){NOT}|no(?= \w)|nah|(?:hard |ill )?pass|{AVERSION})"
    r"(?: (?:me|us|for|so|much|now|today|tonight|this time|any ?more|again|ever|way|thanks?|you"
    r"(?<=thank you)|chance|at all|right|really|stand|face|do|them|of|those|more|happening|"
    r"want|like)){0,4}|"
    rf"{_FILL}(?:none of|(?:some|any)thing (?:other than|but|except)|(?:dont|never) (?:get|got)) "
    r"(?:that|those|them|it)(?: please)?|"
    rf"(?:its|thats|theyre|(?:it|that|they|those) (?:is|are)) (?:\w+ly )?(?:{RULED_OUT})"
)
_A_BREAK = re.compile(
    r"(?:\w+ ){0,4}a (?:\w+ )?(?:break|change|rest) from (?:it|that|them|those)(?: now| please)?"
)
_ASKS_FOR_IT = re.compile(
    r"\b(?:(?:love|want|need|give me|got|have|recommend|suggest|find me|know) (?:it|that|them|one|"
    r"some|any|more|another)(?: please)?$|more (?:of|please|like)|the point|bring it|"
    r"(?:good|best) ones?)\b"
)
_REFERS_BACK = re.compile(r"\b(?:its?|thats?|th(?:ey|eyre|em|ose)|s?hes?|him|her|my fav\w*)\b")
_UNLESS = re.compile(rf"^if (?:\w+ ){{1,2}}{NOT} (?:an? )?$")
_ONLY = re.compile(
    rf"\b(?:{NOT}|refuses? to) (?:\w+ )?anything (?:but|except|other than|(?:that |which )?"
    r"(?:isnt|is not|thats not)) (?:an? )?$|"
    r"\b(?:never|cant) (?:have|get|be|watch|read) too m\w+ $"
)
_CONSEQUENCE = re.compile(r"\b(?:i|im|ill|we|were|my)\b.*")
_ASKS_FOR_ANOTHER = re.compile(
    r"\b(?:\w+thing else|different|instead|a change|surprise me|lighter)\b"
)


@dataclass(frozen=True, slots=True)
class Surroundings:
    """The words around a list of values, as far as the next thing that is named."""

    head: str
    """Of its own clause, before it."""
    tail: str
    following: tuple[str, ...]
    """The next clauses."""

    @classmethod
    def of(cls, before: str, after: str, last: bool) -> "Surroundings":
        """Unless it is the `last` thing named, the end of `after` leads up to the next."""
        head = _BREAK.split(plain(before[-REACH:]))[-1].lstrip()
        near = plain(after[:REACH])
        tail, *rest = _BREAK.split(near if head else _TOPIC.sub(" is ", near))[::2]
        whole = rest if last and len(after) <= REACH else rest[:-1]
        return cls(head, tail, tuple(filter(None, map(str.strip, whole)))[:FOLLOWING_CLAUSES])


def leaning(around: Surroundings, cued: Attitude | None) -> Attitude | None:
    """The attitude to a value. None means that it is simply named, as in "a ¤ from the 80s"."""
    if _nothing_else(around):
        return "asked"
    if cued in ("disliked", "indifferent", "neutral"):
        return cued
    if _turned_down(around, 1 if cued == "asked" else 2):
        return "disliked"
    if _OUTDONE.fullmatch(around.head):
        return "neutral"
    if cued or _ASKING.match(around.head):
        return cued
    described = _DESCRIPTION.search(around.tail)
    own = around.tail[: described.start()] if described else around.tail
    verb = _VERB.search(around.tail)
    if verb and verb.start() < len(own) and own.count(" ", 0, verb.start()) <= SUBJECT_WORDS:
        return _said_of_it(around, verb)
    return "disliked" if _NEGATIVE.search(own) and not _DENIAL.search(own) else None


def welcomes(answer: str) -> bool | None:
    """Whether an answer with no "yes" or "no" is for a proposal, as "all the time, love it" is."""
    clauses = _BREAK.split(plain(answer[:REACH]))[::2][:FOLLOWING_CLAUSES]
    for clause in clauses:
        if {cue.lastgroup for cue in BEFORE.finditer(clause)} & {"idiom", "indifferent", "neutral"}:
            return None
        if _against(clause, _NEGATIVE):
            return False
        if _PRAISES.search(clause.removesuffix(" it")) and _REFERS_BACK.search(clause):
            return True
    return None


def _nothing_else(around: Surroundings) -> bool:
    """Whether all but the value is turned down: "if it isn't a ¤, I'm not interested"."""
    if not _UNLESS.search(around.head):
        return bool(_ONLY.search(around.head))
    own = _CONSEQUENCE.search(around.tail)
    return _against(own[0] if own else " ".join(around.following[:1]), _NEGATIVE)


def _turned_down(around: Surroundings, clauses: int) -> bool:
    """By the words since the last cue, by those next to it, or by one of the next `clauses`."""
    since = max(
        (found.end() for p in (BEFORE, _TURN) for found in p.finditer(around.head)), default=0
    )
    return bool(
        _against(" ".join(around.head[since:].split()[-NEAR:]), _AVERSE)
        or _WORSE.search(around.head)
        or _PUT_ASIDE.match(around.tail)
        or (_SENT_AWAY.search(around.head) and _ELSEWHERE.match(around.tail))
        or (around.head.startswith("if ") and _NEGATIVE.search(_consequence(around)))
        or any(map(_TAKEN_BACK.fullmatch, around.following[:clauses]))
        or any(map(_A_BREAK.fullmatch, around.following[:1]))
    )


def _consequence(around: Surroundings) -> str:
    """Of a condition, with or without its comma: "if it has ¤ in it I'm out"."""
    own = _CONSEQUENCE.search(around.tail)
    return own[0] if own and not _DENIAL.search(around.head) else " ".join(around.following[:1])


def _said_of_it(around: Surroundings, verb: re.Match[str]) -> Attitude | None:
    """The value is the subject of a statement, which is no wish unless something makes it one."""
    said = " ".join(around.tail[verb.start() :].split()[:NEAR])
    then = " ".join(around.following)
    if any(map(_ASKS_FOR_IT.search, around.following)) and not _DENIAL.search(then):
        return "asked"
    if _against(said, _NEGATIVE):
        return "disliked"
    if _PRAISES.search(said) or _DENIAL.search(said):
        return "liked"
    if verb["modal"] or _ONE_OF.search(around.head):
        return None
    if _PRAISES.search(then):
        return "neutral"
    unwelcome = _EFFECT.search(said) or _ASKS_FOR_ANOTHER.search(then) or _AVERSE.search(then)
    return "disliked" if unwelcome else "neutral"


def _against(words: str, negative: re.Pattern[str]) -> bool:
    """A denial before a negative word cancels it, as in "never gets old"."""
    words = _HEDGE.sub("", words)
    denial, complaint = _DENIAL.search(words), negative.search(words)
    if denial and complaint:
        return complaint.start() < denial.start()
    return bool(complaint or denial)
