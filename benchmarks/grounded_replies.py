"""Whether `/v1/chat` replies rest on the catalogue, by rules that the product doesn't share.

It reads the catalogue from its CSV and finds people with a public NER model. Shares are in percent.

    python benchmarks/grounded_replies.py --bundle bundles/redial --catalog catalog.csv \\
        --attributes genre,director,writer,star --people director,writer,star \\
        --requests requests.csv --save replies.jsonl
"""

import argparse
import csv
import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import httpx
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

NER_MODEL = "dslim/bert-base-NER"
CONTENT_WORDS = 3
# So many words in a row from a description are taken to be copied from it.
COPIED_WORDS = 4

WORD = re.compile(r"\w+")
YEAR = re.compile(r"\(?\b(?:18|19|20)\d\d\b\)?")
BRACKETED_YEAR = re.compile(r"\W{0,3} ?\((\d{4})\)")
QUOTES = ('"', "“", "*")

Words = tuple[str, ...]
Span = tuple[int, int]
Answer = dict[str, Any]  # A response, with its "request"


def words(text: str) -> Words:
    return tuple(word.casefold() for word in WORD.findall(text))


def holds(text: str, phrase: str) -> bool:
    return bool(words(phrase)) and f" {' '.join(words(phrase))} " in f" {' '.join(words(text))} "


@dataclass(frozen=True)
class Row:
    title: str
    year: str
    description: str
    values: tuple[str, ...]


class Phrases:
    """Finds any of many phrases in a text, as whole words in any case."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._known = set(map(words, phrases))
        self._longest = max(map(len, self._known), default=0)

    def find(self, text: str) -> Iterator[Span]:
        found, folded = list(WORD.finditer(text)), words(text)
        for first in range(len(found)):
            for last in range(first, min(first + self._longest, len(found))):
                if folded[first : last + 1] in self._known:
                    yield found[first].start(), found[last].end()


class Catalog:
    def __init__(self, path: Path, attributes: Sequence[str], people: Sequence[str]) -> None:
        lines = read_csv(path, "id", "title", *attributes, *people)
        self.rows = {
            line["id"]: Row(
                " ".join(line["title"].split()),
                line.get("year", ""),
                line.get("description", ""),
                values_of(line, [*attributes, *people]),
            )
            for line in lines
        }
        self.by_title = defaultdict[Words, list[Row]](list)
        for row in self.rows.values():
            self.by_title[words(row.title)].append(row)
        self.titles = Phrases(row.title for row in self.rows.values())
        self.values = Phrases(value for row in self.rows.values() for value in row.values)
        self.people = Phrases(name for line in lines for name in values_of(line, people))


def values_of(line: dict[str, str], columns: Sequence[str]) -> tuple[str, ...]:
    return tuple(value for name in columns for value in line[name].split("|") if value.strip())


def read_csv(path: Path, *columns: str) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.DictReader(file, restval="")
        if missing := [name for name in columns if name not in (reader.fieldnames or ())]:
            raise SystemExit(f'{path} has no column "{missing[0]}".')
        return list(reader)


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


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


def score(
    answers: Sequence[Answer], persons: Sequence[Sequence[Span]], catalog: Catalog
) -> dict[str, Any]:
    readings = [Reading(*pair, catalog) for pair in zip(answers, persons, strict=True)]
    recommending = [reading for reading in readings if reading.recommends]
    inventions = [
        {"request": reading.request, "reply": reading.text, "people": names}
        for reading in readings
        if (names := reading.invented())
    ]
    patterns = [reading.pattern() for reading in recommending]
    cuts: dict[str, Callable[[str], str]] = {
        "reply": lambda pattern: pattern,
        "first_sentence": lambda pattern: sentences(pattern)[0],
        "first_three_words": lambda pattern: " ".join(re.findall(r"<\w+>|\w[\w'’]*", pattern)[:3]),
    }
    return {
        "requests": len(readings),
        "recommend": share([reading.recommends for reading in readings]),
        "name_top_item": share([reading.top in reading.named for reading in recommending]),
        "give_true_fact": share([reading.gives_a_fact() for reading in recommending]),
        "invent_a_person": len(inventions),
        "plain": share([answer["generator"] == "plain" for answer in answers]),
        "commonest_pattern": {name: commonest([*map(cut, patterns)]) for name, cut in cuts.items()},
        "inventions": inventions,
    }


def share(flags: Sequence[bool]) -> float | None:
    return round(100 * sum(flags) / len(flags), 2) if flags else None


def commonest(patterns: Sequence[str]) -> dict[str, Any]:
    top = Counter(patterns).most_common(1)[0][0] if patterns else None
    return {"share": share([pattern == top for pattern in patterns]), "pattern": top}


def read_requests(path: Path) -> list[str]:
    if path.suffix == ".csv":
        texts = [line["request"] for line in read_csv(path, "request")]
    else:
        texts = [line["text"] for line in read_lines(path)]
    return [text for text in dict.fromkeys(texts) if text.strip()]


def ask_bundle(bundle: str, bodies: Sequence[dict[str, Any]]) -> list[Answer]:
    import crs_core
    from crs_core.inference.schema import ChatQuery

    try:
        answers = crs_core.load(bundle).chat_all([ChatQuery(**body) for body in bodies])
        return [answer.model_dump(mode="json") for answer in answers]
    except crs_core.UserError as error:
        raise SystemExit(str(error)) from None


def ask_server(url: str, bodies: Sequence[dict[str, Any]]) -> list[Answer]:
    with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:

        def ask(body: dict[str, Any]) -> Answer:
            return client.post("/v1/chat", json=body).raise_for_status().json()

        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(ask, bodies))


def collect(options: argparse.Namespace) -> list[Answer]:
    if options.replies:
        return read_lines(options.replies)[: options.limit]
    texts = read_requests(options.requests)[: options.limit]
    fields = {"k": 1, "generator": options.generator}
    bodies = [{"messages": [{"role": "user", "content": text}], **fields} for text in texts]
    found = ask_server(options.url, bodies) if options.url else ask_bundle(options.bundle, bodies)
    return [{"request": text, **answer} for text, answer in zip(texts, found, strict=True)]


def main() -> None:
    def names(listed: str) -> list[str]:
        return [name.strip() for name in listed.split(",")]

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--bundle", help="ask this bundle, in this process")
    source.add_argument("--url", help="ask a running `crs serve`, such as http://127.0.0.1:8000")
    source.add_argument("--replies", type=Path, help="score again what --save wrote")
    parser.add_argument("--catalog", type=Path, required=True, help="the catalogue's CSV")
    parser.add_argument("--attributes", type=names, default=[], help="its columns of facts: A,B")
    parser.add_argument("--people", type=names, default=[], help="the columns that hold people")
    parser.add_argument("--requests", type=Path, help="JSON Lines with text, or CSV with request")
    parser.add_argument("--limit", type=int, help="only the first so many distinct requests")
    parser.add_argument("--generator", help="by default the bundle's first")
    parser.add_argument("--save", type=Path, help="write the replies here, as JSON Lines")
    options = parser.parse_args()
    if not (options.replies or options.requests):
        parser.error("--bundle and --url need --requests")
    catalog = Catalog(options.catalog, options.attributes, options.people)
    answers = collect(options)
    if options.save:
        options.save.write_text("".join(f"{json.dumps(answer)}\n" for answer in answers))
    tops = (item["id"] for answer in answers for item in answer["items"][:1])
    if unknown := [item for item in tops if item not in catalog.rows]:
        raise SystemExit(f'{options.catalog} has no id "{unknown[0]}". Give the bundle\'s own.')
    persons = persons_in([answer["reply"] for answer in answers])
    print(json.dumps(score(answers, persons, catalog), indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
