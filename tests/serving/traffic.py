"""Steady requests in the background, and bundles whose answers can be told apart."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import cycle
from threading import Event

import httpx

import crs_core
from crs_core.bundle.folder import BUNDLE, Bundle
from crs_core.bundle.sealing import seal
from crs_core.bundle.updating import write_update
from tests.toy import TITLES

TEXTS = [f"I love my {title}, my-secret-words" for title in list(TITLES.values())[:4]]
KINDS = ("recommend", "chat", "stream")


@dataclass(frozen=True)
class Asked:
    kind: str
    text: str
    started: float
    answer: dict  # Or an error's body.


def saying(text, **fields):
    return {"messages": [{"role": "user", "content": text}], **fields}


def ask(client, kind, text):
    """A stream's items must be those of its last event."""
    started, route = time.monotonic(), "/v1/recommend" if kind == "recommend" else "/v1/chat"
    response = client.post(
        route, json=saying(text, **({"stream": True} if kind == "stream" else {}))
    )
    assert response.status_code == 200 or "Retry-After" in response.headers, response.text
    if kind != "stream" or response.is_error:
        return Asked(kind, text, started, response.json())
    events = [json.loads(line[5:]) for line in response.iter_lines() if line.startswith("data:")]
    assert "error" in events[-1] or events[0].items() <= events[-1].items()
    return Asked(kind, text, started, events[-1])


@contextmanager
def traffic(url, headers=None):
    """Yields the list that fills as answers come. Each kind of request has a client."""
    asked, stop = [], Event()

    def keep_asking(kind):
        with httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client:
            for text in cycle(TEXTS):
                asked.append(ask(client, kind, text))
                if stop.wait(0.1):
                    return

    with ThreadPoolExecutor(len(KINDS)) as pool:
        clients = pool.map(keep_asking, KINDS)
        try:
            yield asked
        finally:
            stop.set()
        list(clients)


def gist(answer):
    return (
        answer["bundle_version"],
        [item["title"] for item in answer["items"]],
        answer.get("reply"),
    )


def assert_right(asked, *bundles):
    """Each is what one of the bundles answers by itself, and each bundle has answered."""
    pipelines = {(p := crs_core.load(bundle)).bundle.version: p for bundle in bundles}
    assert not [each.answer for each in asked if "error" in each.answer]
    assert {each.answer["bundle_version"] for each in asked} == pipelines.keys()
    expected = {}
    for each in asked:
        verb = "recommend" if each.kind == "recommend" else "chat"
        if (key := (each.answer["bundle_version"], verb, each.text)) not in expected:
            expected[key] = gist(getattr(pipelines[key[0]], verb)(each.text).model_dump())
        assert gist(each.answer) == expected[key]


def publish_renamed(source, out):
    """As `crs update --overwrite`, for a catalogue in which all ids and titles are new."""
    old = Bundle.open(source)
    items = [replace(i, id=f"new-{i.id}", title=f"Royal {i.title}") for i in old.catalog.items]
    with BUNDLE.publish(out, overwrite=True) as folder:
        write_update(folder, old, replace(old.catalog, items=tuple(items)), old.manifest["columns"])
    return out


def damage(bundle, sealed=False):
    """If it is `sealed` again, only loading the model shows the damage."""
    manifest = Bundle.open(bundle).manifest
    weights = next((bundle / "recommender").rglob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:100])
    if sealed:
        (bundle / "manifest.json").unlink()
        seal(bundle, {name: value for name, value in manifest.items() if name != "version"})
