"""The words that may describe what is asked for or refused, as "scary" does. English only."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from crs_core.understanding.clauses import plain
from crs_core.understanding.judgements import NOT
from crs_core.understanding.linker import Mention
from crs_core.understanding.memory import by_word

# In words. A longer run is a sentence.
LONGEST_RUN = 4
# In characters, back from a run.
REACH = 40

# Of three characters or more.
_WORD = re.compile(r"[^\W\d_](?:\w{2,}(?:['’]\w+)?|\w?['’]\w+)")
# These describe nothing, or anything.
_EMPTY = re.compile(
    rf"{NOT}|an?|the|th(?:is|at|ese|ose|ere|ey|em|eir|en|an|ats|eres|eyre|o|ough)|"
    r"i|i[dm]|ive|ill|me|my|myself|we|us|our|you|your|youre|s?hes?|hi[sm]|her|its?|"
    r"wh(?:at|o|ich|ere|en|y|ile)s?|whatever|how|am|is|are|was|were|be|been|being|do|does|did|"
    r"ha(?:ve|s|d|ving)|can|could|will|would|should|must|might|may|maybe|perhaps|lets?|"
    r"and|n?or|but|so|if|as|because|of|for|to|in|on|at|by|with|without|about|from|into|up|out|off|"
    r"over|after|before|since|during|until|through|between|under|towards?|away|"
    r"once|already|literally|gonna|gimme|"
    r"except|no|none|all|both|n?either|each|some|any|an?other|others?|else|more|"
    r"most|less|much|many|few|lots?|bit|little|enough|too|very|really|quite|pretty|super|just|only|"
    r"also|even|still|again|now|here|ever|always|usually|mostly|actually|instead|rather|kinda|"
    r"(?:some|any|no|every)(?:thing|one|body)|ones?|things?|stuff|kinds?|sorts?|types?|"
    r"yes|yeah|ok|okay|oh|hi|hey|hello|well|sure|please|pls|plz|thanks?|lol|haha|sorry|"
    r"good|great|nice|best|better|decent|proper|properly|awesome|amazing|fantastic|cool|bad|new|"
    r"old|favou?rites?|fans?|mood|today|tonight|ideas?|suggest\w*|recommend\w*|"
    r"friends?|couple|people|person|parents?|wom[ae]n|m[ae]n|lady|long|quick|time|past|famous|"
    r"(?:grand)?(?:pa|ma|dad|m[ou]m|father|mother)|wife|husband|(?:girl|boy)friend|beats|hear|"
    r"(?:want|need|like|prefer|enjoy|hate|look|watch|read|sound|feel|make|get|give|know|think)"
    r"(?:s|d|ed|ing)?|got|see|seen|saw|go|try|find|show|tell|use|love[sd]"
)
_MODIFIERS = (
    r"(?:(?:really|very|super|pretty|a bit|a little|kinda|properly|actually|just|good|great|nice|"
    r"decent|proper|best|cool|new|old|little),? ){0,3}$"
)
# After these, words say what kind of item is meant.
_KIND = re.compile(
    rf"(?:^|[.,!?;:/] ?|\b(?:an?|some|any|no|{NOT}|non|nor|another|more|less|other|those|too|"
    r"enough|many|much|(?:some|any|no)thing(?: that is| thats| so| as)?|"
    r"(?:one|\w+s) (?:that is|thats|that are)|wh(?:ich|at) \w+ (?:is|are)|"
    r"without|except|but|and|or|of(?: that| the| his| her| their)?|for|into|about|"
    r"likes?|loves?|wants?|needs?|prefers?|enjoys?|hates?|stand|avoid|skip|do|go|try|maybe|only|"
    r"watch(?:es|ing)?|reads?|reading|me|us|(?:want|need|like|mood)s? to(?: get| feel)?|wanna|"
    r"(?:to|it|must|should|wanna) be|(?:make|keep|like) (?:it|them)|recommend|suggest|"
    rf"(?:forget|out|all|drop|with) the|thinking|feeling) ){_MODIFIERS}"
)
# After these, they tell what it deals with or does, or whom it is for.
_TOPIC = re.compile(
    r"\b(?:with|(?<!how )(?<!what )about|in|on|involving|featuring|where|has|(?:lots|full) of|"
    r"(?:that|which) (?:will|can|would)|thatll|"
    r"(?<!ing )(?<!mood )(?<!up )(?<!go )for(?: my| our)?|to (?:my|our)) "
    rf"(?:(?:an?|the|some) )?{_MODIFIERS}"
)
# So they do before these: "the scary sort".
_KIND_OF = re.compile(r" (?:sort|kind|type|stuff|ones|option)\b", re.IGNORECASE)
# The first word after these is a verb: "I love comedies", unlike "a love story".
_SUBJECT = re.compile(r"\b(?:i|id|we|they|s?he)(?: \w+ly| just| also| do| would| always)? $")
_BEFORE_A_VERB = re.compile(r"(?:^|[.,!?;:]|\b(?:and|but|d\w+nt)) ?$")
# These describe the user, or an item that they know.
_REMARK = re.compile(r"\b(?:(?:im|i am|as)(?: such| not)? an?|(?:was|were) ?no?t|was too) $")
# Anywhere else, a word with a capital is a name or a title that the catalogue lacks.
_BEFORE_A_KIND = re.compile(r"(?:^|[.!?] |\b(?:an?|any|some|no|good|for) )$")
_AND = re.compile(",? (?:and|or) |, ")


class Description(NamedTuple):
    start: int
    end: int
    topic: bool
    """It tells what an item deals with, as in "one about ghosts"."""

    def words(self, text: str) -> str:
        return text[self.start : self.end].lower().replace("-", " ")


@dataclass(frozen=True, slots=True)
class Meaning:
    """The category that a description points to."""

    value: str
    strength: float
    same: bool
    """It is the category in other words, and not a corner of it, as "zombies" are of horror."""


def descriptions(text: str, mentions: Sequence[Mention]) -> Iterator[Description]:
    """Each word and pair of words, outside the `mentions`, that stands where a kind may."""
    topic, end = False, 0
    for run in content_runs(text, mentions):
        before = plain(text[max(run[0].start() - REACH, 0) : run[0].start()]).replace("-", " ")
        if _REMARK.search(before) or (run[0][0].istitle() and not _BEFORE_A_KIND.search(before)):
            continue
        if _SUBJECT.search(before) or (
            run[0][0].lower() == "love" and _BEFORE_A_VERB.search(before)
        ):
            before, run = "", run[1:]
        if not 0 < len(run) <= LONGEST_RUN:
            continue
        # In "about ghosts and witches", the second stands as the first does.
        topic = bool(_TOPIC.search(before) or (topic and _AND.fullmatch(text, end, run[0].start())))
        if topic or _KIND.search(before) or _KIND_OF.match(text, run[-1].end()):
            end = run[-1].end()
            for n, first in enumerate(run):
                for last in run[n : n + 2]:
                    yield Description(first.start(), last.end(), topic)


@by_word
def is_empty(word: str) -> bool:
    return bool(_EMPTY.fullmatch(plain(word)))


def content_runs(text: str, mentions: Sequence[Mention]) -> Iterator[list[re.Match[str]]]:
    """Of adjoining words that mean something."""
    named = {n for m in mentions if m.start is not None for n in range(m.start, m.end or 0)}
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        if is_empty(word[0]) or word.start() in named:
            continue
        if run and text[run[-1].end() : word.start()] not in (" ", "-"):
            yield run
            run = []
        run.append(word)
    if run:
        yield run
