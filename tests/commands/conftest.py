import pytest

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
