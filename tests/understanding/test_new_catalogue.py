"""The linker's counts after the catalogue has changed, with no chats to count again."""

from crs_core.data.records import Catalog, Item, Message
from crs_core.understanding.counting import learn_usage, updated_usage
from crs_core.understanding.linker import Linker, Usage

OLD = Catalog((Item("a", "Alien", 1979, "A crew in a cold ship."), Item("h", "Heat", 1995)))
NEW = Catalog(
    (
        OLD["a"],
        Item("z", "Zardoz Returns", 2030),
        Item("t", "Tonight"),
        Item("w", "Winter", description="A long winter, in winter, after winter."),
    )
)
SAID = ["I loved Alien (1979) and Heat (1995)", "an alien for tonight please", "ask zelda"] * 9
USAGE = learn_usage(OLD, [Message("user", text) for text in SAID])


def linked(text, usage):
    return [mention.key for mention in Linker(NEW, usage).link(text)]


def test_counts_stay_for_what_remains_and_go_with_what_is_removed():
    assert updated_usage(USAGE, OLD, OLD) == USAGE
    usage = updated_usage(USAGE, OLD, NEW)
    assert (usage.popularity, usage.meant) == ({"a": 9}, {"alien": 9})
    assert usage.plain == {"alien": 9, "tonight": 9, "winter": 6}


def test_new_titles_are_linked_unless_they_are_ordinary_words(tmp_path):
    USAGE.save(tmp_path / "usage.json")
    assert "zelda" not in (tmp_path / "usage.json").read_text()
    usage = updated_usage(Usage.load(tmp_path / "usage.json"), OLD, NEW)
    assert linked("something for tonight", USAGE) == ["t"]
    assert linked("something for tonight, or for winter", usage) == []
    assert linked("i loved zardoz returns", usage) == ["z"]
    assert linked("I loved Tonight", usage) == ["t"]
