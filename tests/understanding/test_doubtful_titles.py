"""Titles that are also words, places, people or other rows. All of the text is model-written."""

import pytest

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.counting import learn_usage
from crs_core.understanding.linker import Linker

MAZE = "A boy wakes among walls."
MENTIONS = [
    (Item("up", "Up", 2009), 20),
    (Item("it", "It", 2017), 20),
    (Item("chicago", "Chicago", 2002), 10),
    (Item("five", "The Last Five Years", 2014), 10),
    (Item("junk", "Emma Stone", 2017), 1),
    (Item("patch", "Patch Adams", 1998), 10),
    (Item("maze", "The Maze Runner", 2014, MAZE), 10),
    (Item("maze again", "Maze Runner", None, MAZE), 1),
    (Item("ring", "The Ring", 2002, "A tape kills."), 10),
    (Item("other ring", "Ring", None, "A boxer returns."), 1),
    (Item("grit69", "True Grit", 1969), 2),
    (Item("grit10 again", "True Grit", 2010), 1),
    (Item("grit10", "True Grit", 2010), 10),
]
ABOUT = "Two who loved to pick at things live in Chicago for the last of their years."
CATALOG = Catalog(
    (
        *(Item(i.id, i.title, i.year, i.description, {"star": ()}) for i, _ in MENTIONS),
        *(
            Item(f"filler{n}", f"Filler {n}", 2000, ABOUT, {"star": ("Emma Stone", "Patch Adams")})
            for n in range(4)
        ),
    ),
    ("star",),
)
TALK = [
    *(Message("user", f"I loved {i.name}", (i.id,)) for i, n in MENTIONS for _ in range(n)),
    *[Message("user", "i loved it", ())] * 100,
    *[Message("user", "we pick up the last of it, as we did for years", ())] * 200,
]
LINKER = Linker(CATALOG, learn_usage(CATALOG, TALK))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("i loved up", ["up"]),
        ("i loved it", []),
        ("we pick up", []),
        ("I loved It", ["it"]),
        ("I loved Chicago", ["chicago"]),
        ("I live in Chicago", []),
        ("He sang in Chicago (2002)", ["chicago"]),
        ("out in the last 5 years", []),
        ("Try The Last 5 Years", ["five"]),
        ("I loved Emma Stone", ["emma stone"]),
        ("I loved Emma Stone (2017)", ["junk"]),
        ("I loved Patch Adams", ["patch"]),
        ("I loved Maze Runner", ["maze"]),
        ("I loved Ring", ["other ring"]),
        ("true grit", ["grit10"]),
        ("true grit 1969", ["grit69"]),
        ("True Grit (2010)", ["grit10"]),
    ],
)
def test_links(text, expected):
    assert [mention.key for mention in LINKER.link(text)] == expected


def test_the_literal_reading_also_takes_a_person_for_the_value():
    assert [m.kind for m in LINKER.link_literally("It stars Emma Stone.")] == ["value"]
