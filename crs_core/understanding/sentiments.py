"""English words of aversion, complaint and praise, in lower case and without apostrophes."""

from crs_core.understanding.cues import BAD, GOOD

# Words that turn a thing down, wherever they stand.
AVERSION = (
    r"ugh+|yuck|e+w+|bleh|blech|nope|hat(?:e[ds]?|red)|loath\w*|despis\w*|detest\w*|abhor\w*|"
    r"dread(?:s|ing)?|avers\w+|allerg\w+|phobi\w+|veto\w*|bann?(?:ed|ing)?|boycott\w*|forbid\w*|"
    r"outlaw\w*|blacklist\w*|avoid\w*|skip\w*|refus\w+|reject\w*|exclu\w+|exception|omit\w*|"
    r"remove|dodg\w+|shun\w*|nix|quit|spare|enough|overdos\w+|overload\w*|fatigue\w*|weary|"
    r"struggl\w+|suffer\w*|endur\w+|complain\w*|groan\w*|yawn\w*|cring\w+|snor(?:e|es|ing)|"
    r"asleep|doz(?:e|es|ing)|(?:nods?|switch\w*|swor[ne]|swear\w*|tun\w+|zon\w+|put|turn\w*) "
    r"(?:\w+ )?off|(?:tun|zon|walk|count|rul|max|burn|check(?=s))\w* (?:me |us )?out|"
    r"(?:cross|strike|scratch)\w*(?= off|$)|fed up|rid of|stopped|drown\w*|bounc\w+ off|forget it|"
    r"(?:done|through|finished) with|(?:too|bit) (?!bad|good)\w+ (?:for|to)|"
    r"too (?:much|many)|(?:ive|have) exhausted|"
    r"draw the line|lost (?:\w+ ){0,2}(?:interest|taste|patience|appetite)|lost on|"
    r"roll\w* (?:\w+ )?eyes|eyes? (?:roll|glaze)\w*|up to here|last (?:thing|resort)|had it with|"
    r"(?:save|protect|rescue) (?:me|us)|(?:terrified|frightened) (?:of|by)|wimp|wuss|coward|"
    r"squeamish|deal ?breakers?|pet peeves?|no.gos?|off limits|dislikes|hard time|trouble with|"
    r"(?:problem|issue|beef) with|(?:moved on|moving on|detox\w*|retired) from|giv\w+ up|worse than"
)
# These complain when said of a thing. Before it they only describe: "a depressing drama".
COMPLAINT = (
    rf"{BAD}|bor(?:e[ds]?|edom)|annoy\w*|irritat\w+|depress\w+|tir(?:es?|ed|ing|esome)|"
    r"exhaust\w+|drain\w*|stress\w*|anxi\w+|panic\w*|nightmares?|headaches?|migraines?|nause\w+|"
    r"queasy|hives|ick|gag|puke|vomit|barf|gross\w*|disgust\w*|upset\w*|bother\w*|disappoint\w*|"
    r"confus\w+|baffl\w+|frustrat\w+|infuriat\w+|grat(?:es?|ing)|ruin\w*|wreck\w*|traumat\w+|"
    r"terrif(?:y|ies)|scares?|frightens?|downer|hell|sick|bit much|beyond me|bummer|"
    r"misery|miserable|insufferable|unbearable|torture|painful|punishment|chore|"
    r"slog|drag|snooze\w*|(?:to|my) sleep|homework|stale|overdone|overplayed|samey|silly|"
    r"corny|sappy|nonsense|sucks?|stinks?|wast\w+|worse|"
    r"my least|fails?|hurts?|los(?:es?|t)|dead to|"
    r"(?:lets?|brings?|gets?) (?:\w+ )?down|wrong|nerves|crawl|over my head|blur\w*|"
    r"gets? old|all the same|"
    r"(?:me|us|is|are|im|were) (?:\w+ )?(?:out|off)|no$|"
    r"out of (?:it|this|the)|off (?:the|my)|"
    r"a (?:\w+ )?(?:pass|no)|(?:can|should|must|has to|have to) (?:go|stay|wait|take a)|turn ?off"
)
PRAISE = (
    rf"{GOOD}|better|lov\w+|ador\w+|enjoy\w*|happy|joy|laugh\w*|smil\w+|cheer\w*|relax\w*|calm\w*|"
    r"comfort\w*|co[sz]y|sooth\w+|hook\w*|addict\w*|obsess\w*|fascinat\w+|excit\w+|thrill(?:s|ed)?|"
    r"inspir\w+|delight\w*|pleasure|treat|passion|weakness|soft spot|the spot|jam|rocks?|rules?|"
    r"wins?|works?|suits?|ideal|cool|fine|welcome|need|want(?! to)|crav\w+|hero|genius|legend|gold|"
    r"my (?:thing|kind|type|style|cup|scene|bag|go.to|life|day|pick|choice|heart)|alley|street|"
    r"(?:for|speaks? to|calling|gets) (?:me|us)|me (?:going|think|feel alive)|edge of|the way|"
    r"where its at|the (?:ticket|trick|plan|theme)|hilarious|funny|interest\w*|appeal\w*|"
    r"favs?|faves?|top|prefer\w*|(?:i|we) like|riot|blast|tremendous|outstanding|beautiful|"
    r"right|worth|what (?:i|im|we|were)|all (?:i|we)|calling|it$|me life|my mind"
)
