"""ReDial's test Recall through a running `crs serve`, from the official file alone.

It shares no code with `crs evaluate`, so that each checks the other.

    python benchmarks/recall_over_http.py redial_dataset.zip --url http://127.0.0.1:8000

With `--raw`, messages carry no `items` and titles no years. `--lower` also drops capitals.
"""

import argparse
import json
import re
import time
import zipfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from typing import Any

import httpx

Turn = dict[str, Any]
PROTOCOLS = ("standard", "no_mention", "new")


def turns_of(dialogue: dict[str, Any], raw: bool) -> list[Turn]:
    names = {
        key: " ".join((name or "").split()) for key, name in dict(dialogue["movieMentions"]).items()
    }
    if raw:
        names = {key: re.sub(r" ?\(\d{4}\)$", "", name) for key, name in names.items()}
    turns = []
    for speaker, messages in groupby(dialogue["messages"], lambda m: m["senderWorkerId"]):
        text = " ".join(message["text"] for message in messages)
        ids = [key for key in dict.fromkeys(re.findall(r"@(\d+)", text)) if key in names]
        turns.append(
            {
                "role": "assistant" if speaker == dialogue["respondentWorkerId"] else "user",
                "content": re.sub(r"@(\d+)", lambda found: names.get(found[1], found[0]), text),
                "items": ids,
            }
        )
    return turns


def cases(archive: str, raw: bool) -> Iterator[tuple[str, list[Turn], list[str]]]:
    """The protocol, the earlier turns and the targets."""
    with zipfile.ZipFile(archive) as files:
        dialogues = [json.loads(line) for line in files.read("test_data.jsonl").splitlines()]
    for turns in (turns_of(dialogue, raw) for dialogue in dialogues):
        for n, turn in enumerate(turns):
            if n and turn["role"] == "assistant" and turn["items"]:
                named = {item for earlier in turns[:n] for item in earlier["items"]}
                yield "standard", turns[:n], turn["items"]
                if not named:
                    yield "no_mention", turns[:n], turn["items"]
                if new := [item for item in turn["items"] if item not in named]:
                    yield "new", turns[:n], new


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", help="redial_dataset.zip")
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--raw", action="store_true")
    parser.add_argument("--lower", action="store_true")
    parser.add_argument("--protocol", action="append", choices=PROTOCOLS, help="all by default")
    options = parser.parse_args()
    client = httpx.Client(base_url=options.url, timeout=120, trust_env=False)

    def ranks(case: tuple[str, list[Turn], list[str]]) -> list[int]:
        protocol, messages, targets = case
        if options.raw or options.lower:
            typed = str.lower if options.lower else str
            messages = [{"role": m["role"], "content": typed(m["content"])} for m in messages]
        body = {"messages": messages, "k": 50, "exclude_mentioned": protocol == "new"}
        answer = client.post("/v1/recommend", json=body).raise_for_status().json()
        ids = [item["id"] for item in answer["items"]]
        return [ids.index(target) + 1 if target in ids else 51 for target in targets]

    found: dict[str, list[int]] = {name: [] for name in options.protocol or PROTOCOLS}
    every = cases(options.archive, options.raw or options.lower)
    work, started = [case for case in every if case[0] in found], time.perf_counter()
    with ThreadPoolExecutor(options.clients) as pool:
        for (protocol, _, _), result in zip(work, pool.map(ranks, work), strict=True):
            found[protocol] += result
    for protocol, places in found.items():
        recalls = (100 * sum(place <= k for place in places) / len(places) for k in (1, 10, 50))
        print(f"{protocol}: {len(places)} cases, Recall@1/10/50", *(f"{r:.2f}" for r in recalls))
    print(f"{len(work)} requests in {time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
