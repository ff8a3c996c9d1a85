import io
import sys

import pytest

from ray_jobs.cli import main
from tests.processes import CRS, running
from tests.toy import write_files


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """The folder that the commands run in, with a dataset from `crs prepare`."""
    folder = tmp_path_factory.mktemp("commands")
    write_files(folder)
    files = "--catalog catalog.csv --chats chats.jsonl --requests requests.csv --graph graph.tsv"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        with running([*CRS, "prepare", *files.split(), "--attributes=maker", "--out=data"]) as run:
            assert run.wait() == 0, run.stderr
        yield folder


@pytest.fixture
def crs(monkeypatch, capsys, tmp_path):
    """Runs the command in an empty folder. Gives its output, or else its error message."""

    def run(*arguments, typed=""):
        monkeypatch.setattr(sys, "argv", ["crs", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    return run
