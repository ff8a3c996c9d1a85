import shutil

import pytest


@pytest.fixture(scope="module")
def folder(bundle, tmp_path_factory):
    """For `serving_scripted`, with a copy of the bundle that a test may change."""
    made = tmp_path_factory.mktemp("scripted")
    shutil.copytree(bundle, made / "served")
    return made
