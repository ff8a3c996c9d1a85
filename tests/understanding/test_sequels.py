from crs_core.data.records import Catalog, Item
from crs_core.understanding.sequels import Sequels

YEARS = {
    "The Harbour": 1990,
    "Harbour II": 1992,
    "The Harbour: Part 3": 1995,
    "Harbour 4: Low Tide": None,
    "Harbour Two": 1960,
    "Harbour 9 Diner": 2000,
    "Harbour Lights": 2001,
    "Harbour 1944": 2002,
}
SEQUELS = Sequels(Catalog(tuple(Item(title, title, year) for title, year in YEARS.items())))


def test_sequels_are_numbered_and_no_older():
    assert SEQUELS.of(["The Harbour"]) == {
        "Harbour II",
        "The Harbour: Part 3",
        "Harbour 4: Low Tide",
    }


def test_a_sequel_stands_for_no_other():
    assert SEQUELS.of(["Harbour II", "Harbour Lights"]) == set()
