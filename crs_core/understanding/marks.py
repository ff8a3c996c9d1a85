"""The signs by which a writer shows that a phrase is a name: a year, quotes and capitals."""

import re
from dataclasses import dataclass

from crs_core.understanding.words import Span

_YEAR = re.compile(r" *[(\[] *(-?\d{3,4}) *[)\]]")
_BARE_YEAR = re.compile(r"[\"”’']?,? [(\[]?(?:from )?(\d{4})\b")
_SENTENCE_BREAK = re.compile(r"[.!?…\n:;。]")
_INNER_BREAK = re.compile(r"[!?]\s|\n|\w{4}\.\s")
_LETTERS = re.compile(r"\D.")
_EDGES = re.compile(r"(\W*).*?(\W*)", re.DOTALL)
_QUOTES = frozenset("\"'“”‘’«»„*_「」『』《》")
_APOSTROPHES = ("'", "’")


@dataclass(slots=True)
class Place:
    """The words `first` to `last` of a text, both included."""

    text: str
    spans: list[Span]
    first: int
    last: int

    @property
    def start(self) -> int:
        return self.spans[self.first][0]

    @property
    def end(self) -> int:
        return self.spans[self.last][1]

    def word(self, number: int) -> str:
        start, end = self.spans[number] if 0 <= number < len(self.spans) else (0, 0)
        return self.text[start:end]

    def gap(self, number: int) -> str:
        """What stands between a word and the one before it. The text's ends are line breaks."""
        if not 0 < number < len(self.spans):
            return "\n"
        return self.text[self.spans[number - 1][1] : self.spans[number][0]]

    def splits_a_word(self) -> bool:
        """True of "don" and "t" in "don't", but not of a name before "'s"."""
        after = self.last + 1
        return self.gap(self.first) in _APOSTROPHES or (
            self.gap(after) in _APOSTROPHES and self.word(after).lower() != "s"
        )

    def runs_over_sentences(self, name: str) -> bool:
        return (
            self.first < self.last
            and bool(_INNER_BREAK.search(self.text, self.start, self.end))
            and not _SENTENCE_BREAK.search(name)
        )

    def extent(self, title: str) -> tuple[int, int, int | None]:
        """The span with the title's own outer punctuation and a "(year)", and that year."""
        start, end = self.start, self.end
        if not (title[0].isalnum() and title[-1].isalnum()) and (edges := _EDGES.fullmatch(title)):
            start -= len(edges[1]) * self.text.endswith(edges[1], 0, start)
            end += len(edges[2]) * self.text.startswith(edges[2], end)
        if year := _YEAR.match(self.text, end):
            return start, year.end(), int(year[1])
        return start, end, None

    def loose_year(self) -> int | None:
        """A year that follows in any form. It can choose among titles, but proves nothing."""
        year = _BARE_YEAR.match(self.text, self.end)
        return int(year[1]) if year else None

    def quoted(self) -> bool:
        after = self.text[self.end : self.end + 3].lstrip(".,!?")[:1]
        return self.text[self.start - 1 : self.start] in _QUOTES and after in _QUOTES

    def opens_sentence(self, number: int) -> bool:
        return bool(_SENTENCE_BREAK.search(self.gap(number)))

    def title_case(self, name: str) -> bool:
        """Whether it has a capital that grammar doesn't call for and that no longer name owns."""
        long = [n for n in range(self.first, self.last + 1) if _LETTERS.match(self.word(n))]
        if not long:
            return False
        # Many languages capitalise only a title's first word.
        telling = long[0] if name[1:].islower() and name[0].isupper() else long[-1]
        if not self.capitalised(telling) or self.opens_sentence(telling):
            return False
        if self.word(telling).isupper() and (not name.isupper() or self.text.isupper()):
            return False
        before, after = self.first - 1, self.last + 1
        return not (
            self.gap(self.first) == "-"
            or self.gap(after) in ("-", *_APOSTROPHES)
            or (self.gap(after) == " " and self.capitalised(after))
            or (
                self.gap(self.first) == " "
                and self.capitalised(before)
                and not self.opens_sentence(before)
            )
        )

    def capitalised(self, number: int) -> bool:
        word = self.word(number)
        return len(word) > 1 and word[0].isupper()

    def has_capital(self) -> bool:
        return any(map(self.capitalised, range(self.first, self.last + 1)))

    def caseless(self) -> bool:
        """Whether it is in a script with no capitals, so that their absence says nothing."""
        written = self.text[self.start : self.end]
        return written.upper() == written.lower() and not written.isdigit()
