"""A text that may support a claim, and the ways in which it is searched."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from crs_core.data.numbers import as_number
from crs_core.understanding.attributes import stem
from crs_core.understanding.memory import by_word
from crs_core.understanding.words import phrase

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
NUMBER_WORDS = {
    **{word: n for n, word in enumerate(f"{_UNITS} {_TEENS}".split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
}
DIGITS = r"\d+(?:[.,]\d+)*(?:(?<=0)['’]?s\b)?"
_DIGITS = re.compile(DIGITS)
_THOUSANDS = re.compile(r"\d{1,3},\d{3}")
_BREAK = re.compile(r"[,;\n]")
_CAPITALS = re.compile(r"\b(?=([A-Z]\w+) ([A-Z]\w+))")
_ENDING = re.compile(r"(?<=\w{4})(?:an|ese|ish|s|[aeiouy])+$")

Number = float | str


class Evidence:
    """Each index is made on first use, since most sentences need few of them."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.padded = f" {phrase(text)} "

    def has(self, words: str) -> bool:
        """Whether it has these folded words, whole and in a row."""
        return f" {words} " in self.padded

    def has_name(self, words: str) -> bool:
        """A middle name may be left out, but two people's names may not be spliced."""
        if self.has(words):
            return True
        parts = words.split()
        return len(parts) > 1 and self.has(parts[0]) and self._pairs.issuperset(pairwise(parts))

    def has_number(self, written: str) -> bool:
        number = _number(written)
        if number in self._numbers:
            return True
        if not (isinstance(number, str) and number[:-1].isdecimal()):
            return False
        decade = number[:-1]
        return any(
            year[:3] + "0" == decade or year[2] + "0" == decade
            for year in re.findall(r"(?<!\d)[12]\d{3}(?!\d)", self.text)
        )

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(map(stem, self.padded.split()))

    @cached_property
    def roots(self) -> frozenset[str]:
        return frozenset(map(root, self.padded.split()))

    @cached_property
    def full_names(self) -> list[tuple[str, str]]:
        """Neighbouring capitalised words, folded."""
        return [(phrase(first), phrase(last)) for first, last in _CAPITALS.findall(self.text)]

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        pairs: set[tuple[str, str]] = set()
        for part in _BREAK.split(self.text):
            words = phrase(part).split()
            pairs.update(pairwise(words))
            pairs.update(
                (a, c) for a, b, c in zip(words, words[1:], words[2:], strict=False) if b != "and"
            )
        return pairs

    @cached_property
    def _numbers(self) -> set[Number]:
        words = self.padded.split()
        spelt = [word for word in words if word in NUMBER_WORDS]
        if spelt:
            spelt += [f"{a} {b}" for a, b in pairwise(words) if a in spelt and b in spelt]
        return set(map(_number, _DIGITS.findall(self.text) + spelt))


@lru_cache(maxsize=4096)
def catalog_evidence(text: str) -> Evidence:
    """It is remembered, so it is not for users' text."""
    return Evidence(text)


@by_word
def root(word: str) -> str:
    """What "America", "American" and "Americans" share."""
    return _ENDING.sub("", word if len(word) < 4 else word.removesuffix("s"))


def _number(written: str) -> Number:
    """Its value, or where it has no clear one, as with "90s" and "1.2.3", its spelling."""
    if not written[0].isdigit():
        return float(sum(NUMBER_WORDS.get(word, 0) for word in phrase(written).split()))
    value = as_number(written.replace(",", "") if _THOUSANDS.fullmatch(written) else written)
    return re.sub("['’]", "", written) if value is None else value
