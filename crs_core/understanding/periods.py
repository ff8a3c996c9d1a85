"""Periods in English text, such as "the late 90s" and "something recent"."""

import re
from collections.abc import Iterator

from crs_core.data.facts import YEAR
from crs_core.data.records import Catalog
from crs_core.understanding.bounds import Bounds, Found

# In characters, back from a date.
REACH = 48

_DECADES = ["twenties", "thirties", "forties", "fifties", "sixties", "seventies", "eighties"]
_DECADES += ["nineties", "noughties"]
_CENTURIES = ["sixteenth", "seventeenth", "eighteenth", "nineteenth", "twentieth", "twenty"]
_COUNTS = {"a": 1, "one": 1, "two": 2, "couple": 2, "three": 3, "few": 3, "four": 4, "five": 5}
_COUNTS |= {"ten": 10, "fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_PARTS = {"early": (0.0, 0.5), "mid": (0.3, 0.7), "late": (0.5, 1.0)}
_PARTS |= {"first half": (0.0, 0.5), "second half": (0.5, 1.0)}

_DATE = (
    r"(?:(?:early|mid|late|(?:first|second) half of the)[ -])?"
    r"(?:(?:1\d|20|['’])?\d0['’]?s|(?:1\d|20)\d\d|"
    rf"{'|'.join(_DECADES)}|"
    rf"(?:[12]\d(?:th|st)|{'|'.join(_CENTURIES)}[ -]first|this|last)[ -]century|"
    r"this millenn?ium)"
)
# Each wording below has one of these. Most messages have none, and are spared the search.
_ANY_TIME = re.compile(r"\d0|\d{4}|ties|century|millen|year|decade|recent|new|modern|old")
_EARLIER = "earlier|older|before|below|prior"
_PERIOD = re.compile(
    r"(?<![\w$€£.,])(?:(?P<lead>between|(?:new|lat|old|earli)er than|more recent than|after|post|"
    r"since|in or after|starting(?: in| from)?|at least(?: from)?|before|pre|"
    r"prior to|until|till|up to|around)[ -](?:the )?(?:year )?)?"
    rf"(?P<first>{_DATE})(?:(?P<join> ?[-–] ?| (?:to|and|through|thru|until|till) )(?:the )?"
    rf"(?P<last>{_DATE}|(?<=\d\d\d\d[-–])\d\d))?(?!\w)"
    rf"(?P<tail> ?\+| (?:or|and|&) (?:later|newer|after|since|up|above|beyond|"
    rf"more recent|{_EARLIER})\b"
    rf"(?! (?:the )?{_DATE})|(?: and)? (?:on|up|for)wards?\b|"
    r"(?: and)? on\b(?! (?!please|pls|only)\w)| at the (?:earliest|oldest|latest|newest)\b|"
    r"(?: to | until | ?- ?)(?:the )?(?:now|today|present)\b)?",
    re.IGNORECASE,
)
_BACKWARDS = re.compile(f"{_EARLIER}|latest|newest")
_SPAN = rf"(?:(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})(?: of)? )?(?P<unit>year|decade)s?\b"
_RELATIVE = re.compile(
    r"\b(?:(?:(?:last|past)(?! years?\b)|past|(?<=the )last|"
    r"(?:(?<=from )|(?<=released )|(?<=published )|(?<=out ))(?:(?P<this>this)|last)|"
    r"(?P<old>older than)|newer than|"
    r"(?:(?P<over>over|more than|at least)|under|less than|at most|up to)"
    rf"(?= \w+ \w+ (?:old|ago)\b)) {_SPAN}(?: old\b| ago\b)?)",
    re.IGNORECASE,
)
_A_PERSON = re.compile(
    r"\b(?:my|our|i['’]?a?m|i am|we|s?he|they|who|kids?|child\w*|people|(?:some|any)one|"
    r"(?:saw|seen|read|watched) (?:it|that|this))\b"
    r"(?!.*\b(?:\w+thing|wants?|need|looking|prefer)\b)[^.,!?]*$",
    re.IGNORECASE,
)
_THAT_TIME = re.compile(
    r"\b(?:from|in|of|out|released|published) ((?:that|the same|that same) "
    r"(?:year|(decade|era|time|period))|(back then)|then)\b",
    re.IGNORECASE,
)
# The age is the item's, and not a person's or a setting's.
_AGE = re.compile(
    r"(?:^(?=\w+(?: \w+){0,2}\W*$)|"
    r"\b(?<!was )(?:\w{2,5}thing(?: too| more| a bit| fairly| really)?|not (?:too|that|very)|no|"
    r"any|some|only|more|prefer|want|like|love|hate|have|of|the(?= \w+er )|an?) )"
    r"(?P<age>recent|newer|modern|older|old|new(?= releases?))\b"
    r"(?![ -](?:than|for|to|enough|school|fashion\w*|days?|times?|soul|age|west|favou?rites?|"
    r"friends?|m[ae]n|wom[ae]n|lady|guy|people|folks|kids?|child\w*|brother|sister|one but)\b)",
    re.IGNORECASE,
)
_TOO = re.compile(
    r"(?:^|[.,!] |\b(?:thats|its|that is|it is|ones) )(?:(?:a bit|a little|way|far|much) )?"
    r"too (?:(?P<old>old|dated)|new|recent|modern)(?: for me)?(?:[.,!]|$)"
)
# These date a story or a person, and not the item.
_OTHER_DATE = re.compile(
    r"\b(?:(?:set|place|born|up|kid|lived?|life) (?:in|during)|about|"
    r"in (?:my|his|her|their|our|your))"
    r"(?<!how about)(?<!what about) (?:the )?$",
    re.IGNORECASE,
)
_DATES_A_YEAR = re.compile(
    r"\b(?:from|in|of|an?|year|any|best|good|so|say|only|just|maybe|try|released|"
    r"published|(?:how|what) about|meant?|make (?:it|that)|it['’]?s|"
    r"(?:sorry|oops|wait|actually),?) $|"
    r"\byear (?:i|we|s?he|my) [\w ]{1,20}(?:[,:-] |\(|was )$|^\W*$",
    re.IGNORECASE,
)


class Periods:
    def __init__(self, catalog: Catalog) -> None:
        self._years = sorted(item.year for item in catalog.items if item.year is not None)

    def find(self, text: str) -> Iterator[Found]:
        if not (self._years and _ANY_TIME.search(text.casefold())):
            return
        dated = [*_periods(text), *self._relative(text), *_referred_to(text)]
        # In "something old, like the 50s", the period says how old.
        yield from dated or self._aged(text)

    def _relative(self, text: str) -> Iterator[Found]:
        """By the catalogue and not the clock, so that a bundle's answers don't change."""
        for found in _RELATIVE.finditer(text):
            an_age = not found[0].lower().startswith(("last", "past", "this"))
            if an_age and _A_PERSON.search(text[max(found.start() - REACH, 0) : found.start()]):
                continue
            count = (found["count"] or "one").lower()
            back = (_COUNTS.get(count) or int(count)) * (10 if found["unit"][0] in "dD" else 1)
            year = self._years[-1] - back + bool(found["this"])
            older = found["old"] or found["over"]
            yield *found.span(), Bounds(YEAR, high=year) if older else Bounds(YEAR, year)

    def _aged(self, text: str) -> Iterator[Found]:
        years, quarter = self._years, len(self._years) // 4
        for found in _AGE.finditer(text):
            if found["age"].lower().startswith("old"):
                yield *found.span("age"), Bounds(YEAR, high=years[quarter])
            else:
                yield *found.span("age"), Bounds(YEAR, years[-1 - quarter])


def beyond(year: int, text: str) -> Bounds | None:
    """The years that "too old" or "too new", in lower case, asks for in place of an offer's."""
    if "too " not in text or not (found := _TOO.search(text)):
        return None
    return Bounds(YEAR, low=year + 1) if found["old"] else Bounds(YEAR, high=year - 1)


def _periods(text: str) -> Iterator[Found]:
    for found in _PERIOD.finditer(text):
        lead, tail = (found["lead"] or "").lower(), (found["tail"] or "").lower()
        before = text[max(found.start() - REACH, 0) : found.start()]
        bare = found["first"].isdigit() and not (lead or tail or found["last"])
        if _OTHER_DATE.search(before) or (bare and not _DATES_A_YEAR.search(before)):
            continue
        low, high = _years(found["first"])
        bounds = Bounds(YEAR, low, high)
        if last := found["last"]:
            # As in "1990-95".
            last = str(low)[:2] + last if last.isdigit() and len(last) == 2 else last
            bounds = bounds.widened(Bounds(YEAR, *_years(last)))
        elif lead.startswith(("since", "start", "in or", "at least")) or (
            tail and not _BACKWARDS.search(tail)
        ):
            bounds = Bounds(YEAR, low)
        elif tail or lead in ("until", "till", "up to"):
            bounds = Bounds(YEAR, high=high)
        elif lead.startswith(("before", "pr", "older", "earlier")):
            bounds = Bounds(YEAR, high=low - 1)
        elif lead == "around":
            bounds = Bounds(YEAR, low - 2, high + 2)
        elif lead not in ("", "between"):
            bounds = Bounds(YEAR, high + 1)
        yield *found.span(), bounds


def _referred_to(text: str) -> Iterator[Found]:
    """As in "I was born in 1994 and want one from that year"."""
    if (found := _THAT_TIME.search(text)) and (
        dates := [*_PERIOD.finditer(text, 0, found.start())]
    ):
        low, high = _years(dates[-1]["first"])
        if low == high and (found[2] or found[3]):
            low, high = low - low % 10, low - low % 10 + 9
        yield *found.span(1), Bounds(YEAR, low, high)


def _years(date: str) -> tuple[int, int]:
    """The first and last year of a year, a decade or a century, or of a part of one."""
    date = re.sub("millenn?ium", "century", date.casefold())
    date = date.replace("this c", "21st c").replace("last c", "20th c")
    for n, word in enumerate(_CENTURIES, 16):
        date = date.replace(word, str(n))
    number = re.search(r"\d+", date)
    if number is None:
        tens = next((n for n, word in enumerate(_DECADES) if word in date), 0)
        first, length = 1920 + 10 * tens, 10
    elif "century" in date:
        first, length = 100 * (int(number[0]) - 1), 100
    elif date[-1].isdigit():
        return int(number[0]), int(number[0])
    else:
        first = int(number[0])
        length = 100 if first % 100 == 0 and 100 < first < 2000 else 10
        first += 2000 if first < 20 else 1900 if first < 100 else 0
    since, until = next((p for word, p in _PARTS.items() if date.startswith(word)), (0, 1))
    return first + round(since * length), first + round(until * length) - 1
