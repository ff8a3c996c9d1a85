"""The replies to judge: from a bundle, a server or a saved file."""

import argparse
import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import httpx

from benchmarks.grounded_replies.catalog import read_csv

Answer = dict[str, Any]  # A response, with its "request"


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines if line.strip()]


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
