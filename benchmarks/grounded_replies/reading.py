"""What one reply says."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from benchmarks.grounded_replies.asking import Answer
from benchmarks.grounded_replies.catalog import WORD, Catalog, Phrases, Row, Span, holds, words

NER_MODEL = "dslim/bert-base-NER"
CONTENT_WORDS = 3
# So many words in a row from a description are taken to be copied from it.
COPIED_WORDS = 4

YEAR = re.compile(r"\(?\b(?:18|19|20)\d\d\b\)?")
BRACKETED_YEAR = re.compile(r"\W{0,3} ?\((\d{4})\)")
QUOTES = ('"', "“", "*")


class Reading:
    """One reply, with the titles and people in it. `persons` are where the NER model sees one."""

    def __init__(self, answer: Answer, persons: Sequence[Span], catalog: Catalog) -> None:
        self.catalog, self.request, self.text = catalog, answer["request"], answer["reply"]
        self.top = catalog.rows[answer["items"][0]["id"]] if answer["items"] else None
        self.recommends = answer["type"] == "recommendation" and self.top is not None
        # A person of one word, such as Common, needs the capital to be told from the word.
        listed = [
            (start, end)
            for start, end in catalog.people.find(self.text)
            if " " in self.text[start:end] or self.text[start].isupper()
        ]
        self.people = outermost([*listed, *persons])
        titles = dict(self._titles())
        # The "Michael" of "Michael Mann" names no film.
        self.titles = {s: titles[s] for s in outermost([*titles, *self.people]) if s in titles}
        self.named = [row for rows in self.titles.values() for row in rows]
        self.rows = [*self.named, *([self.top] if self.top else [])]

    def _titles(self) -> Iterator[tuple[Span, list[Row]]]:
        """In the catalogue's own capitals. A year in brackets tells namesakes apart."""
        for start, end in self.catalog.titles.find(self.text):
            said = WORD.findall(self.text[start:end])
            namesakes = self.catalog.by_title[words(self.text[start:end])]
            rows = [row for row in namesakes if WORD.findall(row.title) == said]
            if year := BRACKETED_YEAR.match(self.text, end):
                rows, end = [row for row in rows if row.year in ("", year[1])], year.end()
            elif not self.text[:start].endswith(QUOTES) and all(map(is_slight, said)):
                rows = [row for row in rows if row is self.top and not row.year]
            if rows:
                yield (start, end), rows

    def gives_a_fact(self) -> bool:
        if self.top is None:
            return False
        rest = painted(self.text, [(span, "_") for span in self.titles])
        content = {word for word in words(self.top.description) if not is_slight(word)}
        shared = content & set(words(rest))
        return len(shared) >= CONTENT_WORDS or any(holds(rest, value) for value in self.top.values)

    def invented(self) -> list[str]:
        sources = [self.request]
        sources += [text for r in self.rows for text in (r.title, r.description, *r.values)]
        names = (re.sub(r"['’]s$", "", self.text[start:end]) for start, end in self.people)
        return [
            n for n in dict.fromkeys(names) if words(n) and not any(holds(s, n) for s in sources)
        ]

    def pattern(self) -> str:
        """Masked and lower-cased. A list of values is one mask, however long it is."""
        values = [*self.catalog.values.find(self.text), *self.people]
        masks = [
            *((found.span(), "<year>") for found in YEAR.finditer(self.text)),
            *((span, "<value>") for span in values),
            *((span, "<description>") for span in self._copied()),
            *((span, "<title>") for span in self.titles),
        ]
        masked = " ".join(painted(self.text, masks).lower().split())
        masked = re.sub(r"<value>(?:(?:,? and|,? or|,)? <value>)+", "<value>", masked)
        return re.sub(r"<description>(?:[^\w<]*<description>)+", "<description>", masked)

    def _copied(self) -> Iterator[Span]:
        """The runs of words that come from a description, whole sentences or cut ones."""
        phrases = []
        for sentence in (s for row in self.rows for s in sentences(row.description)):
            said = words(sentence)
            starts = range(max(len(said) - COPIED_WORDS, 0) + 1)
            phrases += [" ".join(said[n : n + COPIED_WORDS]) for n in starts]
        runs: list[Span] = []
        for start, end in Phrases(phrases).find(self.text):
            if runs and start < runs[-1][1]:
                runs[-1] = (runs[-1][0], max(end, runs[-1][1]))
            else:
                runs.append((start, end))
        return iter(runs)


def is_slight(word: str) -> bool:
    """Too common to be a fact, or a title such as "It", on its own."""
    return word.casefold() in ENGLISH_STOP_WORDS or word.isdigit() or len(word) < 2


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[.!?])\s+", text)


def outermost(spans: Sequence[Span]) -> list[Span]:
    def inside(a: Span, b: Span) -> bool:
        return a != b and b[0] <= a[0] and a[1] <= b[1]

    return sorted({span for span in spans if not any(inside(span, other) for other in spans)})


def painted(text: str, masks: Sequence[tuple[Span, str]]) -> str:
    """Each span gives way to its mask. Where they overlap, the longer wins, and then the later."""
    cover = [""] * len(text)
    for (start, end), mask in sorted(masks, key=lambda pair: pair[0][1] - pair[0][0]):
        cover[start:end] = [mask] * (end - start)
    runs = groupby(zip(cover, text, strict=True), lambda pair: pair[0])
    return "".join(mask or "".join(letter for _, letter in run) for mask, run in runs)


def persons_in(replies: Sequence[str]) -> list[list[Span]]:
    from transformers import pipeline

    tagger = pipeline("token-classification", NER_MODEL, aggregation_strategy="first")
    return [
        [
            (found["start"], found["end"])
            for found in tagger(reply)
            if found["entity_group"] == "PER"
        ]
        if reply.strip()
        else []
        for reply in replies
    ]
