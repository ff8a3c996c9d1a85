"""Whether `/v1/chat` replies rest on the catalogue, by rules that the product doesn't share.

It reads the catalogue from its CSV and finds people with a public NER model. Shares are in percent.

    python -m benchmarks.grounded_replies --bundle bundles/redial --catalog catalog.csv \\
        --attributes genre,director,writer,star --people director,writer,star \\
        --requests requests.csv --save replies.jsonl
"""

import argparse
import json
from pathlib import Path

from benchmarks.grounded_replies.asking import collect
from benchmarks.grounded_replies.catalog import Catalog
from benchmarks.grounded_replies.reading import persons_in
from benchmarks.grounded_replies.scores import score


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
