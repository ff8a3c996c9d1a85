"""The signs by which a writer shows that a phrase is a name: a year, quotes and capitals."""

import re
from collections.abc import Container
from dataclasses import dataclass
from typing import Literal

from crs_core.understanding.neighbours import END
from crs_core.understanding.words import Span

_YEAR = re.compile(r" *[(\[] *(-?\d{3,4}) *[)\]]")
_BARE_YEAR = re.compile(r"[\"”’']?,? [(\[]?(?:from )?(\d{4})\b")
_YEAR_AFTER = re.compile(r",? \(?(?:the|in|of) (\d{4})\b")
_YEAR_BEFORE = re.compile(r"\b(\d{4})(?:['’]s)? (?:[a-z]+ of )?$")
_SENTENCE_BREAK = re.compile(r"[.!?…\n:;。\]]")
_CLAUSE_BREAK = re.compile(r"(?<=\w)(?![ '’-]\w)\W++(?=\w)")
_INNER_BREAK = re.compile(r"[!?]\s|\n|\w{4}\.\s")
_LETTERS = re.compile(r"\D.")
_EDGES = re.compile(r"(\W*).*?(\W*)", re.DOTALL)
_QUOTES = frozenset("\"'“”‘’«»„*_「」『』《》")
_APOSTROPHES = ("'", "’")
_SIGNS = ("*", "+", ".", "-")
_JOINERS = ("-", *_APOSTROPHES)
_LINE_END = re.compile(r"[ \t.*_]*(?:\n|$|[(\[]| [-–—] )")
_PAUSE = re.compile(r"[,;()/\"“”\[\]]|\.\s")
_PUNCTUATION = re.compile(r"[,;:(/.–-]")
_ANY_YEAR = re.compile(r"\W*\d{3}")
_CONNECTORS = frozenset(("the", "a", "of", "on", "to", "for", "at"))
_MOST_CONNECTORS = 2
_EARSHOT = 100

Case = Literal["title", "lower", "unclear"]


def clauses(text: str) -> int:
    """How many of its words have something other than a space or a joiner after them."""
    return 1 + len(_CLAUSE_BREAK.findall(text))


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

    @property
    def written(self) -> str:
        return self.text[self.spans[self.first][0] : self.spans[self.last][1]]

    def word(self, number: int) -> str:
        start, end = self.spans[number] if 0 <= number < len(self.spans) else (0, 0)
        return self.text[start:end]

    def gap(self, number: int) -> str:
        """What stands between a word and the one before it. The text's ends are line breaks."""
        if not 0 < number < len(self.spans):
            return "\n"
        return self.text[self.spans[number - 1][1] : self.spans[number][0]]

    def neighbours(self, words: list[str], dated: bool = False) -> tuple[str, str]:
        """The folded word on each side, past a "(year)" if `dated`. Empty where there is none."""
        after = self.last + 1 + dated
        right = self.gap(after)
        if dated:
            right = right.removeprefix(")")
        return (
            words[self.first - 1] if self.gap(self.first) == " " else "",
            words[after] if right == " " else "" if right in _JOINERS else END,
        )

    def bare(self) -> bool:
        """Whether it is in lower case in the run of a sentence, which rules out every mark."""
        text, spans, first, last = self.text, self.spans, self.first, self.last
        if not first or last + 1 == len(spans):
            return False
        start, end = spans[first][0], spans[last][1]
        return (
            text[spans[first - 1][1] : start] == " " == text[end : spans[last + 1][0]]
            and text[start:end].islower()
        )

    def splits_a_word(self) -> bool:
        """True of "don" and "t" in "don't" and of "X" in "X+Y", but not of a name before "'s"."""
        left, right = self.gap(self.first), self.gap(self.last + 1)
        if self.end - self.start == 1 and (left in _SIGNS or right in _SIGNS):
            return True
        return left in _APOSTROPHES or (
            right in _APOSTROPHES and self.word(self.last + 1).lower() != "s"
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

    def nearby_year(self) -> int | None:
        """A `loose_year`, or one as in "the 1984 Dune" and "Dune, the 1984 one"."""
        year = _YEAR_AFTER.match(self.text, self.end) or _YEAR_BEFORE.search(
            self.text, max(0, self.start - 20), self.start
        )
        return self.loose_year() or (int(year[1]) if year else None)

    def quoted(self) -> bool:
        start, end = self.start, self.end
        if self.text[start - 1 : start] not in _QUOTES:
            return False
        return self.text[end : end + 3].lstrip(".,!?")[:1] in _QUOTES

    def link_text(self) -> bool:
        """Whether it is all that a Markdown link shows."""
        return self.text.endswith("[", 0, self.start) and self.text.startswith("](", self.end)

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
        if self.word(telling).isupper() and (not name.isupper() or self._shouted()):
            return False
        before, after = self.first - 1, self.last + 1
        return not (
            self.gap(self.first) == "-"
            or self.gap(after) in _JOINERS
            or (self.gap(after) == " " and self.capitalised(after))
            or (
                self.gap(self.first) == " "
                and self.capitalised(before)
                and not self.opens_sentence(before)
            )
        )

    def case(self, name: str) -> Case:
        """Capitals that open a sentence or are part of shouting tell nothing, either way."""
        written = self.written
        if written.islower():
            return "lower"
        if written.isupper() and (not name.isupper() or self._shouted()):
            return "unclear"
        if self.first == self.last:
            telling = (
                written[0].isupper() and written != "I" and not self.opens_sentence(self.first)
            )
            return "title" if telling else "unclear"
        capitals = [
            number
            for number in range(self.first, self.last + 1)
            if self.word(number)[0].isupper()
            and self.word(number) != "I"
            and not self.opens_sentence(number)
        ]
        # Many languages capitalise only a title's first word.
        tails_off = self.word(self.last).islower() and not name[1:].islower()
        if not capitals:
            return "lower" if tails_off else "unclear"
        return "unclear" if tails_off and capitals == [self.first] else "title"

    def _shouted(self) -> bool:
        return self.text[max(0, self.start - _EARSHOT) : self.end + _EARSHOT].isupper()

    def tied_capital(self, known: Container[int]) -> int | None:
        """The nearest other capital that is tied to it: as in "Talk Radio", or "Son of Rambo".

        The words at the `known` places belong to names of their own.
        """
        if self.gap(self.first) == "-":
            return self.first - 1
        owned = self.last + 2
        if self.possessive() and self.gap(owned) == " " and self.capitalised(owned):
            return None if owned in known else owned
        ties: list[tuple[int, int]] = []
        for edge, step in ((self.first, -1), (self.last, 1)):
            for distance in range(1, _MOST_CONNECTORS + 2):
                number = edge + step * distance
                if self.gap(number + (step < 0)) not in (" ", "-"):
                    break
                if self.word(number).lower() in _CONNECTORS:
                    continue
                named = self.capitalised(number) and number not in known
                if named and (not self.opens_sentence(number) or self._heads_short_line(number)):
                    ties.append((distance, number))
                break
        return min(ties)[1] if ties else None

    def _heads_short_line(self, number: int) -> bool:
        """Whether a word opens an entry of a list, where its capital is more than grammar."""
        rest = _LINE_END.match(self.text, self.end)
        return number > 0 and "\n" in self.gap(number) and rest is not None and "\n" in rest[0]

    def own_line(self) -> bool:
        """Whether it is a line of a list, or the whole text, but for a remark after it."""
        return "\n" in self.gap(self.first) and bool(_LINE_END.match(self.text, self.end))

    def numbers_a_name(self, known: Container[int]) -> bool:
        """Whether it follows a name, as a sequel's number does."""
        before = self.first - 1
        return self.gap(self.first) == " " and (before in known or self.capitalised(before))

    def between_commas(self) -> bool:
        return "," in self.gap(self.first) and "," in self.gap(self.last + 1)

    def closes(self, number: int) -> bool:
        """Whether a word ends a clause or an entry of a list."""
        return self.gap(number + 1) != " " or self.word(number + 1) in ("and", "or", "&")

    def broken(self, name: str) -> bool:
        """Whether punctuation parts its words, where the name has none."""
        return bool(_PAUSE.search(self.written)) and not _PUNCTUATION.search(name)

    def possessive(self) -> bool:
        return self.gap(self.last + 1) in _APOSTROPHES

    def follows_lower_case(self) -> bool:
        return self.gap(self.first) == " " and self.word(self.first - 1).islower()

    def may_be_dated(self) -> bool:
        return bool(_ANY_YEAR.match(self.text, self.end))

    def capitalised(self, number: int) -> bool:
        word = self.word(number)
        return len(word) > 1 and word[0].isupper()

    def has_capital(self) -> bool:
        return any(map(self.capitalised, range(self.first, self.last + 1)))

    def caseless(self) -> bool:
        """Whether it is in a script with no capitals, so that their absence says nothing."""
        written = self.written
        return written.upper() == written.lower() and not written.isdigit()
