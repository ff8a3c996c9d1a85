"""The relative links and anchors of the README and the docs."""

import re
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").glob("*.md"))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = (text for start, text in pairwise(tokens(page)) if start.type == "heading_open")
    return {re.sub(r"[^\w -]", "", text.content.lower()).replace(" ", "-") for text in headings}


def links(page):
    """Each relative link's file and anchor."""
    for part in (part for token in tokens(page) for part in token.children or ()):
        if target := part.attrGet("href") or part.attrGet("src"):
            url = urlsplit(target)
            if not url.scheme:
                yield page.parent / unquote(url.path or page.name), unquote(url.fragment)


def broken(page):
    return [
        (file.name, anchor)
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert broken(page) == []


def test_a_missing_page_picture_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# It's `here`\n[a](#its-here) [b](gone.md) ![c](gone.png) [d](page.md#code)\n"
        "```\n# code\n```\n"
    )
    assert broken(page) == [("gone.md", ""), ("gone.png", ""), ("page.md", "code")]


def test_the_readme_links_to_every_page():
    assert {file for file, _ in links(README)} >= set(DOCS)
