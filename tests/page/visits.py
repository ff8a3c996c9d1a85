"""The chat page in a browser, and bundles with other catalogues to show in it."""

from dataclasses import replace

from playwright.sync_api import expect

from crs_core.bundle.folder import Bundle
from crs_core.inference.pipeline import Pipeline


class Visit:
    def __init__(self, page, server, path):
        self.page, self.server, self.requests, self.faults = page, server, [], []
        page.on("request", lambda request: self.requests.append(request))
        page.on("pageerror", lambda error: self.faults.append(error))
        page.on("console", self._logged)
        page.goto(server.url + path)
        self.field = page.get_by_role("textbox", name="Message")
        self.last = page.get_by_role("article").last
        self.alert = page.get_by_role("alert").last

    def _logged(self, message):
        if message.type == "error" and not message.text.startswith("Failed to load resource"):
            self.faults.append(message.text)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def send(self, text):
        self.field.fill(text)
        self.field.press("Enter")

    def say(self, text):
        self.send(text)
        self.settle()

    def press(self, name):
        self.button(name).click()
        self.settle()

    def settle(self):
        expect(self.button("Send")).to_be_visible()

    def texts(self, selector):
        """In the last turn."""
        return self.last.locator(selector).all_text_contents()

    @property
    def sent(self):
        """The body of the last chat request."""
        return [r for r in self.requests if r.method == "POST"][-1].post_data_json

    @property
    def history(self):
        return [message["content"] for message in self.sent["messages"]]


def with_items(folder, change):
    """The bundle's pipeline, with `change(item)` for each item."""
    bundle = Bundle.open(folder)
    items = tuple(map(change, bundle.catalog.items))
    vars(bundle)["catalog"] = replace(bundle.catalog, items=items)
    return Pipeline(bundle)


def without_recommender(folder):
    bundle = Bundle.open(folder)
    del bundle.manifest["scores"]["recommender"]
    vars(bundle)["catalog"] = replace(bundle.catalog, items=(), attributes=())
    return Pipeline(bundle)
