"""The tutorial's commands, word for word but for the recipe and the port."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.processes import running

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


@pytest.mark.ray
def test_a_spreadsheet_becomes_an_endpoint(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    text = TUTORIAL.read_text(encoding="utf-8").replace("crs train default", "crs train smoke")
    *steps, serve, ask = re.findall(r"(?s)```sh\n(.*?)```", text)
    with running(["bash", "-ec", "".join(steps)]) as run:
        assert run.wait() == 0, run.stderr
        assert "On practice chats (synthetic): This bundle" in run.stdout
        assert 'Added: 1\n  015 "Silver Down"\nChanged: 0\nRemoved: 1' in run.stdout
    assert "synthetic" in Path("report.html").read_text(encoding="utf-8")

    with running(["bash", "-c", "exec " + serve.replace("8000", "0")]) as server:
        url = server.wait_for(r"(?s)Serving at (\S+).*Ctrl-C")[1]
        printed = subprocess.check_output(["bash", "-c", ask.replace("http://127.0.0.1:8000", url)])
    answer = json.loads(printed)
    assert answer["items"][0]["id"] == "015" and "Silver Down" in answer["reply"]

    tables = [pq.read_table(file).to_pylist() for file in tmp_path.rglob("*.parquet")]
    others = [file.read_text(encoding="utf-8") for file in tmp_path.glob("*/**/*.json")]
    seen = repr([answer, tables, others])
    assert "7,00" in seen, "a price"
    assert not re.search(r"\b(6,80|5,20|Cost)\b", seen)
