"""The English wordings that show an attitude. They match lower case without apostrophes.

"§" stands for a list of titles, and "¤" for a list of attribute values or ranges. Every
repetition is bounded, so that matching stays linear.
"""

import re
from typing import Literal

from crs_core.understanding import judgements
from crs_core.understanding.judgements import A_CHANCE, IS, NOT

Attitude = Literal["asked", "liked", "disliked", "indifferent", "neutral"]

_DEGREE = (
    r"(?:(?:really|very|too|so|all|that|much|quite|particularly|especially|usually|generally|"
    r"typically|normally|exactly|even|actually|honestly|just|pretty|rather|super|overly|kinda|"
    r"kind of|sort of|a bit|a little|way|absolutely|totally|also|still|always|been|be|as|of|"
    r"a|an|the|such|big|huge|biggest|think id?|sure id?|going to) ){0,4}"
)
BAD, GOOD = f"(?:{judgements.BAD}|{judgements.FAULTY})", f"(?:{judgements.GOOD}|nice)"
_ENJOY = (
    r"(?:liked?|loved?|enjoy(?:ed)?|care|fans?|into|keen|fond|big on|crazy about|impressed|"
    r"interested|stand|stomach|handle|bear|finish|get (?:into|through)|want|wanna|fancy|"
    r"feel(?:ing)?(?: like| up)?|in the mood|looking for|after(?= ¤)|up for|one for|need|"
    r"(?:do|watch|read|get|allowed?(?: to \w{3,5})?)(?= (?:any )?¤)|"
    r"(?:you dare )?(?:recommend|suggest|(?:give|show) me|say)|"
    r"mean|talking(?: about)?|referring to|asking for|thrilled|happy with|satisfied)"
)
_SUITS = (
    r"(?:for (?:me|us)|my (?:thing|cup|style|type|taste|kind|jam|scene|bag|favou?rite)|"
    r"do (?:it|much|anything) for|work for|live up|count|cut it|appeal|interest|impress|grab|click|"
    r"what i(?:m| am)? (?:want|look|after|had in mind)\w{0,3})"
)
_HATE = (
    r"(?:hat(?:e|es|ed|ing)|dislike[ds]?|detest(?:ed)?|loathed?|despised?|no fan|"
    r"(?:sick|tired|bored|enough) (?:to \w{5} )?(?:of|with|by)|"
    r"had enough|fed up|done with|burn(?:ed|t) out|"
    rf"(?:im|am|were|are|so) {_DEGREE}over|"
    r"disappointed|underwhelmed|allergic|(?:gave|given) up on|"
    r"walked out|fell asleep|least favou?rite|gone off|pass on|could do without|"
    r"(?:zero|no|low|little) (?:interest|tolerance|patience|appetite|time|desire|mood|use|love)|"
    r"(?:scared|afraid|wary) of|(?:grown|grew|aged) out of|outgrown|"
    r"refuses? to (?:watch|read|see|buy)|"
    r"turned off by|"
    r"(?:my|our) fill of|last thing|none of (?:them|these|those|it) (?:is|are|can be|should be))"
)
_LEAVE_OUT = (
    r"(?:avoid(?:ing)?|skip|exclud(?:e|ing)|except|without|minus|leave out|rule out|spare me|"
    r"(?:any|every)\w{3,5} but|instead of|rather than|less (?:like|so|of)|unlike|"
    r"(?:away|clear|a break|different) (?:from|of)|rather not|forget(?: about)?|w/o|sans|"
    r"ban(?:ned)?|(?:leave|keep|cut|filter) out|hold the|(?:light|easy) on|"
    r"lay off|changed? (?:from|my mind about)|"
    r"(?:too (?:much|many)|enough|(?:read|seen|watched) (?:all of|everything by))(?= ¤)|"
    r"(?:drop|ditch|lose|scrap)(?= (?:the )?¤))"
)
_LINK = (
    r"(?:(?:a|an|any|anything|another|more|too|so|really|much|very|the|of|for|with|by|from|in|"
    r"like|as|similar|to|made|one|ones|those|these|(?<=of )that|kind|sort|type|something|"
    r"involving|containing|starring|featuring|"
    r"\w{3,12}(?:ed|en)(?= (?:by|in|¤))|"
    r"\w{3,12}s(?= (?:with|by|from|like|starring)\b)) ){0,4}"
)
REFUSAL = rf"{NOT} {_DEGREE}{_ENJOY}|{_HATE}|{_LEAVE_OUT}"

# What comes before a mention. At one place, the first kind that matches counts.
_BEFORE: dict[str, str] = {
    "idiom": (
        rf"{NOT} (?:get enough|go wrong|say no|pass up|turn down|beat|wait|resist|stop|"
        r"afraid of|scared of|(?:get )?(?:tired?|sick))|"
        r"nothing (?:beats|but|better than)|(?:theres|there is) nothing like|not only"
    ),
    "indifferent": (
        rf"{NOT} {_DEGREE}(?:mind|hate|dislike|(?:have|need) to|necessarily|opposed|against|"
        r"care (?:if|wh\w{1,5}))|(?:fine|ok|okay) with|no problem with|nothing against"
    ),
    "disliked": rf"{REFUSAL}|worst",
    "other": r"other than|besides|(?:apart|aside) from",
    "neutral": (
        rf"{NOT} {_DEGREE}(?:yet )?(?:seen?|watched|read|tried|heard|know|sure|remember)|"
        r"seen|saw|watched|heard|(?:ive|have|already|just) read(?! all of| everything by)|"
        r"used to|was thinking|was (?:going to|gonna) (?:ask for|say)|"
        r"(?:do|did|have) you(?= (?:ever )?(?:like|enjoy|see))(?: ever)? \w{3,5}|check out"
    ),
    "bare": rf"(?:no|nothing|none|neither|nor|non|less|{NOT}(?: have| be)?)(?= {_LINK}[§¤])",
    "asked": (
        r"wants?|wanna|need|(?:id|wed|would) (?:\w{1,8} )?(?:like|love|prefer|rather)|prefer|"
        r"(?:look|search)ing for|mood|(?:give|show|find|get) me|recommend|suggest|"
        r"(?:how|what) about|lets|tonight|today|switch to|make (?:it|that)|"
        r"i meant|feel like|why not|maybe|perhaps|go (?:with|for)|bring on|craving|"
        r"try|got(?= an?y? ¤)|(?:has|have|needs?|got) to (?:be|have|star|feature|include)|"
        r"(?:must|should) (?:be|have|star|feature|include)(?= (?:an? |from |by |the ){0,2}¤)|"
        r"(?:is asking|asks|asked|wonders|wondering) (?:for|if|whether)|insists? on|"
        r"stick (?:to|with)|preferably|ideally|make sure|(?:hoping|begging|up|vot\w{1,3}) for|"
        r"(?:going|settled|decided) (?:with|for|on)|(?:leaning|lean) towards?|more of an?|"
        r"(?<=¤ )more(?= ¤)|what(?:s| is)(?= an? (?:\w{1,12} ){1,2}¤)"
    ),
    "liked": (
        r"lov(?:e|es|ed|ing)|liked|likes|enjoy(?:s|ed)?|adore[ds]?|favou?rites?|fans? of|"
        r"(?:i|we|do|really|also|they) like|more like|(?:im|am|really) into"
    ),
}
BEFORE = re.compile("|".join(rf"\b(?P<{kind}>{cue})\b" for kind, cue in _BEFORE.items()))
MEANING: dict[str, Attitude] = {
    "idiom": "liked",
    "indifferent": "indifferent",
    "disliked": "disliked",
    "other": "disliked",
    "bare": "disliked",
    "neutral": "neutral",
    "asked": "asked",
    "liked": "liked",
}

_AGAINST = (
    rf"{IS} {_DEGREE}(?:{BAD}|too (?!bad)\w|out$|off (?:the table|limits)|"
    r"out of the question|banned|a deal ?breaker|(?:no go|a no)\b)|suck(?:s|ed)|stinks|"
    r"(?:has|have|had) (?:way )?too m|fell (?:flat|short)|"
    r"makes? me (?:cringe|sick|yawn|anxious|gag)|drives? me (?:nuts|crazy|mad)|"
    rf"(?:{IS} |do |does |did )?{_DEGREE}{NOT} {_DEGREE}(?:{_SUITS}|{GOOD}|in(?: it|$)|involved|"
    r"\w{1,12} enough)|"
    r"(?:bore[sd]?|annoy(?:s|ed)?|disappoint(?:s|ed)?) (?:me|us)|scares? me|"
    r"(?:puts?|turn(?:s|ed)?) me (?:off|to sleep)|gives? me (?:nightmares|the creeps)|"
    r"(?:freaks?|creeps?) me out|(?:gets?|got) on my nerves|(?:left|leaves?) me cold|"
    r"(?:does|do|did) nothing for"
)
# What follows a mention, perhaps after a word such as "books": "§ was awful", "§ I loved".
AFTER = re.compile(
    rf" ?(?:(?!that |who |never |does?nt |dont )\w{{1,12}} )??"
    rf"(?:(?:really|just|kinda|honestly) )?(?:(?P<disliked>{_AGAINST}|"
    rf"(?:which )?i {_DEGREE}(?:{_HATE}|(?:do |did )?{NOT} {_DEGREE}{_ENJOY})"
    r"(?: (?:for|of|it|at all|much|either|though))?$)|"
    rf"(?P<indifferent>(?:{IS}|would be) {_DEGREE}(?:fine|ok|okay|alright|allowed))|"
    rf"(?P<asked>please|instead$|then$|after all|it is$|{IS} back on|sounds? better|"
    rf"would be {_DEGREE}{GOOD}|{A_CHANCE})|"
    rf"(?P<liked>{IS} {_DEGREE}(?:one of )?(?:my )?{GOOD}|(?:which )?i {_DEGREE}(?:lov|lik)ed?$))"
)

_IT = r"(?:it|that|this|them|those|these|either|both|(?:the|this|that) (?:first|second|last))"
PRONOUN = re.compile(rf"\b{_IT}\b")
_THING = rf"(?: (?:for |of |in |by |with |on )?{_DEGREE}{_IT}\b|(?: at all| much| either)?$)"
# A clause that judges what was named earlier.
VERDICT = re.compile(
    rf"\b(?:(?P<unsure>{NOT} (?:hate|dislike|mind|bad)|if (?:i|you)|youll|too bad)\b|"
    rf"(?P<disliked>(?:{NOT} {_DEGREE}{_ENJOY}|{_HATE}|skip|nothing like)"
    rf"(?: (?:too |that |very )?much)?{_THING}|{_IT}(?: one)? ?(?:{_AGAINST})|"
    rf"{NOT} {_DEGREE}{_SUITS}|too \w{{1,12}} for (?:me|us|my)|not (?:that|this) one|"
    rf"rather not$|^no thanks?(?: you)?$|{NOT} want to \w{{3,5}} (?:another|any ?more|one))|"
    rf"^(?:one )?{_DEGREE}(?P<curt>{BAD}\b(?! (?:guy|ass))(?=.{{0,12}}$)|"
    r"(?:ugh|yuck)$)|"
    r"(?P<quit>turned (?:it|that) off)|"
    rf"(?P<liked>(?:loved?|liked|enjoyed|adored?|(?:i|do|did|really) like){_THING}|"
    rf"{_IT}(?: one)? ?{IS} {_DEGREE}(?:one of )?(?:my )?{GOOD}))"
)

# A clause that describes an item, where a value is no wish: "it was a great comedy".
REMARK = re.compile(
    r"(?:^|\b(?:i think|i thought|i heard|yes|yeah|oh|and) )(?:(?:it|that|this|he|she|they|§)"
    r"(?: one)? ?(?:s|is|was|were|has|had|sounds?|looks?|seems?)\b(?! to |[^¤]{0,20}¤ fan)|"
    r"(?:is|was|does|did|isnt|wasnt) (?:it|that|this|he|she|§)|(?:is|was) ¤)"
)
# The writer takes back the refusal that came before.
RELENTS = re.compile(r"\b(?:want|like|love|try|take)\b[^§¤]{0,20}\b(?:one|some|it)(?: anyway|$)")
