import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from crs_core.data import download
from crs_core.data.dataset import Dataset
from crs_core.data.prepare import Sources, prepare

CATALOG = """\
id,title,year,description,genre,cost
007,Alien,1979,"A crew, far out.",horror|sci-fi,SECRET
12,Amélie,2001,,comedy,SECRET
13,Heat,,,,SECRET
"""


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes, or a list of JSON lines, and returns the path as text."""

    def write(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(line) + "\n" for line in content)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.fixture
def prepared(tmp_path, write):
    """Prepares a dataset, by default on a catalogue of three, and returns it and the report."""
    numbers = itertools.count()

    def prepared(**sources):
        if "catalog" not in sources:
            sources = {"catalog": write("shop.csv", CATALOG), "attributes": ["genre"], **sources}
        out = tmp_path / "out" / str(next(numbers))
        report = prepare(Sources(**sources), out)
        return Dataset.open(out), str(report)

    return prepared


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A URL on loopback, and what it sends next: bodies with the length that it announces."""
    queue = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not queue:
                self.send_error(503)
                return
            body, length = queue.pop(0)
            self.send_response(200)
            self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(download, "PAUSES", (0, 0, 0))
        monkeypatch.setenv("CRS_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield f"http://127.0.0.1:{server.server_port}/set", queue
        server.shutdown()
