import itertools
import json

import pytest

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
