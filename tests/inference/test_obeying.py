import numpy as np
import pytest

from crs_core.data.records import Catalog, Item
from crs_core.inference.filters import Filters
from crs_core.inference.obeying import Obeying
from crs_core.understanding.wishes import Wish

# The model likes the earlier ones best, and only the last seven are red.
ITEMS = [Item(str(n), "A", n, "", {"tint": ("red" if n >= 3 else "blue",)}) for n in range(10)]
FILTERS = Filters(Catalog(tuple(ITEMS), ("tint",)))


@pytest.mark.parametrize(
    ("categories", "wanted", "named", "expected"),
    [
        (["tint"], True, [], [3, 4, 5, 6, 7, 0, 1, 2, 8, 9]),
        (["tint"], True, [1, 4], [1, 3, 4, 5, 6, 7, 8, 0, 2, 9]),
        ([], True, [], [3, 4, 5, 6, 7, 8, 9, 0, 1, 2]),
        (["tint"], False, [], [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]),
    ],
)
def test_a_category_binds_five_new_items_and_other_wishes_all(categories, wanted, named, expected):
    rows, wishes = np.arange(10), [Wish(("tint",), wanted, ("red",))]
    scores = Obeying(FILTERS, categories)(-1.0 * rows, wishes, rows >= 0, np.isin(rows, named))
    assert np.argsort(-scores).tolist() == expected


def test_meeting_two_wishes_beats_holding_every_role_of_one():
    rows = [
        ("blue", "ada", "ada"),
        ("red", "bo", "bo"),
        ("red", "ada", "bo"),
        ("red", "ada", "ada"),
    ]
    names = ("tint", "maker", "seller")
    items = (
        Item(str(n), "A", n, "", dict(zip(names, zip(row), strict=True)))
        for n, row in enumerate(rows)
    )
    obeying, everything = Obeying(Filters(Catalog(tuple(items), names)), ["tint"]), np.ones(4, bool)
    wishes = [Wish(names[:1], True, ("red",)), Wish(names[1:], True, ("ada",), message=2)]
    assert np.argsort(-obeying(np.zeros(4), wishes, everything, ~everything)).tolist() == [
        3,
        2,
        0,
        1,
    ]
