"""The ways in which people write a name. Articles, numerals and plurals are English ones."""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from urllib.parse import unquote

from crs_core.understanding.words import phrase

ARTICLES = ("the", "a", "an")

_APOSTROPHE = re.compile("['’]")
_JOINER = re.compile(r"(?<=\w)['’.·-](?=\w)")
_PUNCTUATED = re.compile("['’.·&-]")
_FILED = re.compile(rf"(.+), ({'|'.join(ARTICLES)})", re.IGNORECASE)
_DIVIDER = re.compile(r"[:;] | [-–—] | \(|, or ")
_KIND = re.compile(r"an? \S+")
_SPELT = "one two three four five six seven eight nine ten eleven twelve thirteen"
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii"
_NUMERALS = [
    (str(number), *words)
    for number, words in enumerate(zip(_SPELT.split(), _ROMAN.split(), strict=True), 1)
]
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ROUND = [(str(10 * number), word) for number, word in enumerate(_TENS.split(), 2)]
_ABBREVIATED = [("vs", "versus"), ("dr", "doctor", "drive"), ("mr", "mister"), ("st", "saint")]
_SAME = {
    word: group for group in (*_NUMERALS, *_ROUND, *_ABBREVIATED) for word in group if word != "i"
}
INSTALMENTS = ("part", "pt", "vol", "volume", "episode", "chapter", "book")
_NUMBER = "|".join(word for group in _NUMERALS for word in group)
_INSTALMENT = re.compile(rf" (?:{'|'.join(INSTALMENTS)}) ({_NUMBER})\b")
_DIGITS = {word: group[0] for group in _NUMERALS for word in group}
_COUNTS = frozenset((*_SPELT.split(), "i"))
_LONGEST_GRAMMAR_WORD = 3
_FEWEST_INITIALS = 4
_LONGEST_COUNT = 4
# A shop's titles run to dozens of words, and every variant of them would take memory.
_MOST_DIVIDERS = 2
_LONGEST_PART = 6
_FEWEST_TO_SHORTEN, _MOST_TO_SHORTEN = 4, 8
_SMALL_WORDS = (*ARTICLES, "and")


class Form(IntEnum):
    """How much of a title a spelling leaves out, where it is not the title itself."""

    REWORDED = 1
    """Nothing: "Rocky 2"."""
    SHORT = 2
    """An article or an "and", or what stands on one side of a colon."""
    PART = 3
    """Any words at one end, or all but the initials."""


def spellings(name: str) -> list[str]:
    """People leave out apostrophes, hyphens, dots and ampersands."""
    if not _PUNCTUATED.search(name):
        return [spelling] if (spelling := phrase(name)) else []
    forms = name, _APOSTROPHE.sub("", name), _JOINER.sub("", name), name.replace("&", " ")
    return [spelling for spelling in dict.fromkeys(map(phrase, forms)) if spelling]


def plural(spelling: str) -> str:
    if re.search("[^aeiou]y$", spelling):
        return spelling[:-1] + "ies"
    return spelling + ("es" if spelling.endswith(("s", "x", "ch", "sh")) else "s")


def variants(title: str, spelt: list[str]) -> dict[str, Form]:
    """Every spelling of a title beside `spelt`, which is its `spellings`."""
    # Some exports escape titles as URLs do, and libraries file "The Thing" as "Thing, The".
    mended = unquote(title)
    if filed := "," in mended and _FILED.fullmatch(mended):
        mended = f"{filed[2]} {filed[1]}"
    wholes = spelt if mended == title else spellings(mended)
    found = {other: Form.REWORDED for whole in wholes for other in _rewordings(whole)}
    dividers = list(islice(_DIVIDER.finditer(mended), _MOST_DIVIDERS))
    for divider in dividers:
        for spelling, form in _sides(mended[: divider.start()], mended[divider.end() :]):
            found.setdefault(spelling, form)
    for spelling, form in list(found.items()):
        first, _, rest = spelling.partition(" ")
        if rest and first in ARTICLES:
            found.setdefault(rest, max(form, Form.SHORT))
    for whole in wholes[:2]:
        words = whole.split()
        if len(words) == 2 or max(map(len, words)) == 1:
            found.setdefault("".join(words), Form.SHORT)
        for shorter in _without_a_small_word(words):
            found.setdefault(shorter, Form.SHORT)
        for part in _parts(words):
            found.setdefault(part, Form.PART)
    headings = spellings(mended[: dividers[0].start()]) if dividers else wholes
    for initials in _initials(headings[-1].split()) if headings else ():
        found.setdefault(initials, Form.PART)
    for spelling in spelt:
        found.pop(spelling, None)
    return found


def counts_something(words: list[str]) -> bool:
    """Whether a few folded words lead up to a number of things, as "the last 5 years" does."""
    if not 2 <= len(words) <= _LONGEST_COUNT:
        return False
    *_, number, things = words
    return (number.isdigit() or number in _SPELT.split()) and things.endswith("s")


def instalment(word: str) -> str | None:
    """The digits for a folded word that numbers a sequel. Spelt out, it is more often a count."""
    return _DIGITS.get(word) if word not in _COUNTS else None


def _rewordings(spelling: str) -> list[str]:
    """The spelling itself, and with its number or its abbreviation written in other ways."""
    if numbered := _INSTALMENT.search(spelling):
        before, after = spelling[: numbered.start()], spelling[numbered.end() :]
        numbers = _SAME[_DIGITS[numbered[1]]]
        signs = ("", *(f"{sign} " for sign in INSTALMENTS))
        return [f"{before} {sign}{number}{after}" for sign in signs for number in numbers]
    words = spelling.split()
    if len(words) == 1 or _SAME.keys().isdisjoint(words):
        return [spelling]
    found = [
        " ".join((*words[:place], other, *words[place + 1 :]))
        for place, word in enumerate(words)
        for other in _SAME.get(word, ())
        # Only a sequel's number is ever Roman, and it doesn't come first.
        if other != "i" and (place or other == word or other not in _ROMAN.split())
    ]
    if instalment(words[-1]):
        found += [" ".join((*words[:-1], "part", number)) for number in _SAME[words[-1]]]
    return found


def _sides(heading: str, subtitle: str) -> Iterator[tuple[str, Form]]:
    for side in spellings(heading):
        for spelling in _rewordings(side):
            yield spelling, Form.SHORT
    for side in spellings(subtitle):
        # "Part 2" or "A Novel" could follow any title, and "Reborn" or "On Earth" almost any.
        if not (_INSTALMENT.match(f" {side}") or _KIND.fullmatch(side)):
            first, _, rest = side.partition(" ")
            stands = rest and (first in ARTICLES or len(first) > _LONGEST_GRAMMAR_WORD)
            yield side, Form.SHORT if stands else Form.PART


def _initials(words: list[str]) -> list[str]:
    """With and without an article's. Fewer than four letters would stand for too much else."""
    if len(words) < _FEWEST_INITIALS:
        return []
    letters = "".join(word[0] for word in words)
    forms = [letters, letters[1:]] if words[0] in ARTICLES else [letters]
    return [form for form in forms if len(form) >= _FEWEST_INITIALS and form.isascii()]


def _without_a_small_word(words: list[str]) -> Iterator[str]:
    """Enough must be left to tell it by, and a shop's long titles are never typed in full."""
    if _FEWEST_TO_SHORTEN <= len(words) <= _MOST_TO_SHORTEN:
        for place in range(1, len(words) - 1):
            if words[place] in _SMALL_WORDS:
                yield " ".join(words[:place] + words[place + 1 :])


def _parts(words: list[str]) -> Iterator[str]:
    """Its first words, with or without an article, and its last two or three."""
    start = int(words[0] in ARTICLES)
    for end in range(start + 1, min(len(words), start + _LONGEST_PART + 1)):
        # A number alone is a year or a count.
        if len(words[end - 1]) > _LONGEST_GRAMMAR_WORD and not "".join(words[start:end]).isdigit():
            yield " ".join(words[:end])
            if start:
                yield " ".join(words[start:end])
    for first in range(max(start + 1, len(words) - 3), len(words) - 1):
        if len(words[first]) > _LONGEST_GRAMMAR_WORD and words[first] not in INSTALMENTS:
            yield " ".join(words[first:])
