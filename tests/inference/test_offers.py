import pytest

from crs_core.data.records import Catalog, Item, Message
from crs_core.inference.offers import Offers
from crs_core.understanding.linker import Linker, Usage
from crs_core.understanding.turns import link_messages

ITEMS = (
    Item("saga", "The Quill Saga", 1917, "A sailor finds a Mug at sea.", {"kind": ("Romance",)}),
    *(Item(t, t, attributes={"kind": ()}) for t in ("Quill Saga", "Mug", "1917", "Romance", "Up")),
)
CATALOG = Catalog(ITEMS, ("kind",))
LINKER = Linker(CATALOG, Usage(popularity={"saga": 99}))


def found(*messages, link=True):
    linked = link_messages(messages, LINKER)
    if not link:  # As when it takes every bare title for a word.
        linked = [[m for m in mentions if m.key == "saga"] for mentions in linked]
    return [m.key for m in Offers(CATALOG)(messages, linked)[-1] if m.kind == "item"]


@pytest.mark.parametrize("link", [False, True])
@pytest.mark.parametrize("title", ["Quill Saga", "Mug", "1917", "Romance", "Up"])
def test_an_exact_name_is_the_item(title, link):
    assert found(Message("assistant", f"You might like {title}."), link=link) == [title]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("It is from 1917.", []),
        ("Its kind is Romance.", []),
        ("A sailor finds a Mug at sea.", []),
        ("Up for another? Mugs are up next.", []),
        ("Then try Mug.", ["Mug"]),
        ("As you liked The Quill Saga (1917), try Up.", ["saga", "Up"]),
    ],
)
def test_what_is_told_of_an_item_names_no_other(reply, expected):
    asked = Message("user", "The Quill Saga (1917)")
    assert found(asked, Message("assistant", reply), link=False) == expected


def test_users_and_given_ids_are_left_to_the_linker():
    assert found(Message("user", "Try Mug."), link=False) == []
    assert found(Message("assistant", "Try Mug.", ())) == []
