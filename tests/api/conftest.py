import pytest

import crs_core
from tests.api.local import serving


@pytest.fixture(scope="package")
def pipeline(bundle):
    return crs_core.load(bundle)


@pytest.fixture(scope="package")
def running(pipeline):
    with serving(pipeline) as server:
        yield server


@pytest.fixture
def server(running):
    yield running
    running.models.script = None


@pytest.fixture(scope="package")
def keyed(pipeline):
    with serving(pipeline, b"sesame") as server:
        yield server
