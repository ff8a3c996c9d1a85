"""The docs' tables from each paper's equations to the code and its tests."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HEADINGS = {"click": "CLICK", "knoformer": "Knoformer"}


def index(paper):
    section = (ROOT / "docs" / "equations.md").read_text().split(f"\n## {HEADINGS[paper]}\n")[1]
    lines = [line for line in section.split("\n#")[0].splitlines() if line.startswith("| ")]
    return [line.strip("| ").split(" | ") for line in lines[1:]]


def defines(file, dotted):
    body = ast.parse(file.read_text()).body
    for name in dotted.split("."):
        body = next((node.body for node in body if getattr(node, "name", "") == name), [])
    return bool(body)


@pytest.mark.parametrize(("paper", "equations"), [("click", 12), ("knoformer", 11)])
def test_every_equation_has_code_and_a_test_that_exist(paper, equations):
    rows = index(paper)
    assert [int(row[0]) for row in rows if row[0].isdigit()] == list(range(1, equations + 1))
    for equation, _, code, tests in rows:
        for cell, folder in ((code, "crs_core"), (tests, "tests")):
            names = re.findall("`(.+?)`", cell)
            assert names, equation
            for name in names:
                file, dotted = name.split("::")
                assert defines(ROOT / folder / paper / file, dotted), name
