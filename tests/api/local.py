"""The routes over real HTTP on loopback, with the models in this process and no Ray."""

import asyncio
import json
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import httpx
import uvicorn

from crs_core.inference.briefing import Reply
from serve_app.admission import key_digest
from serve_app.routes import api

PATIENCE = 60


class LocalModels:
    """While there is a `script`, it is called in place of the generator."""

    def __init__(self, pipeline):
        self._pipeline, self.script = pipeline, None

    async def rank(self, query):
        return next(self._pipeline.recommend_all([query]))

    async def reply(self, brief):
        return [part async for part in self.stream(brief)][-1]

    def stream(self, brief):
        return (self.script or self._written)(brief)

    async def ready(self):
        pass

    async def _written(self, brief):
        for _, part in self._pipeline.replier.stream([brief]):
            yield part


def saying(*sentences):
    """A script."""

    async def script(brief):
        for sentence in sentences:
            if isinstance(sentence, Exception):
                raise sentence
            yield sentence
        yield Reply(" ".join(sentences), "knoformer")

    return script


class Stalling:
    """A script that says its sentences, and then goes on until it is cancelled."""

    def __init__(self, *sentences):
        self._sentences, self.stalled, self.freed = sentences, threading.Event(), threading.Event()

    async def __call__(self, brief):
        try:
            for sentence in self._sentences:
                yield sentence
            self.stalled.set()
            await asyncio.Event().wait()
        finally:
            self.freed.set()


@dataclass(frozen=True)
class Server:
    url: str
    client: httpx.Client
    models: LocalModels


@contextmanager
def serving(pipeline, key=None, around=lambda app: app):
    models = LocalModels(pipeline)
    app = around(api(pipeline.bundle, models, key and key_digest(key)))
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listening],), daemon=True)
        thread.start()
        url = f"http://127.0.0.1:{listening.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
                yield Server(url, client, models)
        finally:
            server.should_exit = True
            thread.join()


def events(response):
    """Each as its name and its data, as it arrives."""
    name = None
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
        elif field == "data":
            yield name, value if value == "[DONE]" else json.loads(value)


def user(content, **fields):
    return {"role": "user", "content": content, **fields}
