"""English words that judge an item, as patterns over lower case without apostrophes.

None says where it may stand or how negation turns it. That is left to `verdicts`.
"""

NOT = (
    r"(?:not|never|no longer|cannot|hardly|barely|"
    r"(?:do|does|did|is|was|were|are|ai|ca|wo|would|could|have|has|had|should)nt)"
)
DEGREE = (
    r"(?:(?:\w{2,12}ly|very|too|so|all|both|that|much|quite|even|ever|just|pretty|rather|super|"
    r"kinda|kind of|sort of|a bit|a little|way|also|still|always|been|be|as|one of|of|an?|the|such|"
    r"big|huge|biggest|most|damn|f\w{0,3}ing|total|complete|utter|"
    r"real|(?<=t )to|rly|seem to|going to|"
    r"(?:think|sure) (?:i|id|ill|we|wed)(?: would| will| can| could)?) ){0,4}"
)
IS = r"(?:is|was|are|were|s|re|seems?|seemed|sounds?|sounded|looks?|looked|feels?|felt|gets?|got)"
FILLER = (
    r"i|im|ive|we|am|was|were|do|did|have|which|yes|yeah|no|nah|oh|ok|well|what|and|honestly|lol"
)

# Verbs, whose object is the item.
LOVE = (
    r"lov(?:e|es|ed|ing)|like[ds]|enjoy(?:s|ed|ing)?|adore[ds]?|fans?|"
    r"(?:i|we|do|did|really|also) like"
)
HATE = (
    r"hat(?:e|es|ed|ing)|dislike[ds]?|detest(?:s|ed)?|loathe[ds]?|despise[ds]?|no fan|"
    r"(?:no|zero|lost) interest|"
    r"regret(?:ted)?|(?:sick|tired|had enough) of|(?:fed up|done) with|burn(?:ed|t) (?:out|by)|"
    r"(?:bored|annoyed|let down|put off|turned off|disgusted)(?= (?:by|with|of)\b)|"
    r"disappointed|underwhelmed|unimpressed|(?:gave|given) up|walked out|"
    r"fell asleep(?: during)?|slept through|(?:suffered|struggled) (?:through|with)|"
    r"(?:turned|switched|shut) off|(?:hard|rough|"
    r"tough) time (?:getting (?:into|through)|with)|least favou?rite"
)
# These judge only when they are denied.
PUT_UP_WITH = (
    r"lik(?:e|ing)|cared?(?= (?:too )?(?:for|much|to)\b)|into|keen|"
    r"fond|big on|crazy|wild|impressed|thrilled|sold on|"
    r"interested|stand|stomach|handle|bear|finish|dig|feeling|fancy|appreciate|"
    r"(?:get|got|sit|make it) (?:into|through)|(?:connect|click|vibe)(?:ed|d)? with|"
    r"(?:(?<=couldnt )|(?<=cant ))watch|"
    r"(?:get|see|understand) the (?:hype|appeal|point|fuss|love)"
)

# Predicates, whose subject is the item. People can like what is faulty: "dumb fun".
FAULTY = (
    r"(?:(?<!too )bad|dumb|stupid|cheesy|corny|ridiculous)(?! (?:fun|ass|(?:that )?its good))|"
    r"weak|poor|gross|disgusting|confusing|"
    r"too (?!bad|good|great|funny|cute|cool|awesome|and\b|even|lol)\w{2,14}(?= for| and|\W{0,4}$)|"
    r"(?:has|have|had) (?:way )?too m(?:uch|any)|gave (?:me|us) nightmares"
)
BAD = (
    r"awful|terrible|horrible|horrid|horrendous|atrocious|abysmal|dreadful|lousy|"
    r"boring|bore|dull|tedious|tiresome|bland|meh|blah|mediocre|forgettable|predictable|"
    r"overrated|overhyped|pretentious|disappointing|disappointment|underwhelming|let ?down|"
    r"garbage|trash|rubbish|crap(?:py)?|shit(?:ty|e)?|lame|worst|worse|silliest|dumbest|stupidest|"
    r"un(?:watchable|readable|bearable|funny|interesting|impressive|original)|insufferable|"
    r"annoying|irritating|pointless|cringe(?:y|worthy)?|cliched?|"
    r"mess|waste(?: of (?:my )?\w{4,5})?|slog|snooze(?:fest)?|drag|chore|dud|flop|turkey|"
    r"nothing special|so-so|my least favou?rite|[0-4](?:/| out of )10|(?:[01]|zero|one) stars?|"
    r"suck(?:s|ed)?|st[iau]nks?|dragged|fell (?:flat|short)|"
    r"(?:bore[sd]?|annoy(?:s|ed)?|disappoint(?:s|ed)?|irritate[sd]|lost) (?:me|us)|"
    r"(?:puts?|turn(?:s|ed)) (?:me|us) (?:off|to sleep)|(?:left|leaves) (?:me|us) cold|"
    r"(?:does|did) nothing for (?:me|us)|(?:gets|got) on my nerves"
)
GOOD = (
    r"good|great|amazing|awesome|excellent|fantastic|brilliant|wonderful|perfect|best|greatest|"
    r"(?:my )?fav(?:e|ou?rite)?s?|enjoyable|fun|funny|hilarious|"
    r"superb|incredible|masterpiece|terrific|"
    r"interesting|entertaining|impressive|memorable|worth(?: (?:all )?(?:the|my) \w{4,5})?"
)
# These judge only when they are denied.
SUITS = (
    r"for (?:me|us)|(?:my|our) (?:thing|cup|style|type|taste|"
    r"kind(?: of)?|jam|scene|bag|speed|vibe)|"
    r"to my (?:taste|liking)|up my \w{5,6}|do (?:it|much|anything) for|work for|live up|hold up|"
    r"cut it|appeal(?:ing)?|interest|impress|grab|click|(?:hold|keep|pique|peak|catch) my|"
    r"what i (?:like|want|had in mind|was (?:after|looking|hoping))\w{0,2}|much$|all that$"
)

REFUSE = (
    rf"{NOT} {DEGREE}(?:want(?:ing)?|wanna|need|looking for|in the mood|feel like|up for|after|"
    r"(?:give|show) me|recommend|suggest)|wont (?:watch|read|see|buy|touch)|refuse|"
    r"avoid(?:ing)?|skip|pass on|spare me|^forget|rule out|rather not|(?:any|every)thing but|"
    r"anything except|less (?:like|so|of)|(?:stay|steer|keep) (?:away from|clear)|"
    r"(?:some|any)thing (?:unlike|different (?:from|than))"
)
RULED_OUT = r"out$|out of the question|off (?:the table|limits)|a no\b|no go"
NO_THANKS = (
    r"no thanks?(?: you)?|(?:id )?rather not|(?:hard |ill )?pass|never again|please no|"
    r"(?:ugh|yuck|eww?)(?: no)?"
)
SET_ASIDE = (
    rf"than|besides|(?:apart|aside) from|except|excluding|instead of|unlike|no need to \w{{3,9}}|"
    rf"{NOT} {DEGREE}(?:mind|mean|talking|referring|count(?:ing)?|"
    r"including|say|mention|necessarily)"
)
KNOW = (
    r"seen|saw|(?:re)?watched|heard|already|(?:i|ive|have|just) read|"
    rf"{NOT} {DEGREE}(?:yet )?(?:see|watch|read|tried|know|sure|remember|familiar)|"
    r"(?:do|did|have) you(?= (?:ever )?(?:like|enjoy|see))|check out"
)
# What follows one of these is not the writer's own verdict.
HEDGE = (
    r"if|whether|you|youll|youd|who|people|critics|everyone|expect(?:ed|ing)?|afraid|worried|hope|"
    r"thought (?:i|id|we) ?(?:would)?|wanted to|used to|theres|there is|is there|"
    r"why|love (?:it )?or"
)
