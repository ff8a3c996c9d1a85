import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.api.local import PATIENCE
from tests.page.visits import Visit

QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


# Not for the session: Playwright runs an event loop on this thread, and other tests start theirs.
@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which(os.environ.get("CHROMIUM", "chromium"))):
        refuse = pytest.fail if os.environ.get("CI") else pytest.skip
        refuse("The page's tests need Chromium. Run `make browser`, or set CHROMIUM to its path.")
    expect.set_options(timeout=1000 * PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET.split())


@pytest.fixture
def visit(browser):
    """Opens a server's page. No visit may throw, break the policy, or ask for an outside URL."""
    visits = []

    def opened(server, path="", **device):
        visits.append(Visit(browser.new_page(reduced_motion="reduce", **device), server, path))
        return visits[-1]

    yield opened
    for each in visits:
        each.page.close()
        each.server.models.script = None
        assert not each.faults
        assert all(request.url.startswith(each.server.url) for request in each.requests)
