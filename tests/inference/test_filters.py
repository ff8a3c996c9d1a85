import pytest

from crs_core.data.records import Catalog, Item
from crs_core.errors import UserError
from crs_core.inference.filters import Filters
from crs_core.inference.pipeline import make_query
from crs_core.inference.schema import Query


def within(prices, **bounds):
    items = tuple(Item(price, "A thing", attributes={"price": (price,)}) for price in prices)
    catalog, query = Catalog(items, ("price",)), make_query(Query, "", filters={"price": bounds})
    query.check_names(catalog)
    filters = Filters(catalog)
    allowed = filters.allowed(query, filters.named(()))
    return [price for price, kept in zip(prices, allowed, strict=True) if kept]


def test_a_range_reads_numbers_as_spreadsheets_save_them():
    prices = ["$9.99", "15,99 €", "20", "1,299.00", "1.299,50", "n/a"]
    assert within(prices, max=20) == prices[:3]
    assert within(prices, min=1299, max=1300) == prices[3:5]


@pytest.mark.parametrize("prices", [["1,200", "5"], ["2-4"], ["cheap"]])
def test_a_range_over_unclear_values_is_refused(prices):
    with pytest.raises(UserError, match=f'"{prices[0]}" is not one clear number'):
        within(prices, min=0)


def test_a_named_items_twin_is_left_out_but_not_its_remake():
    items = (Item("a", "Up & Go", 1990), Item("b", "up and go", 1990), Item("c", "Up & Go", 2005))
    filters = Filters(Catalog((*items, Item("d", "Up & Go"))))
    named = filters.named(["a"])
    assert filters.allowed(make_query(Query, ""), named).tolist() == [False, False, True, False]
    assert filters.allowed(make_query(Query, "", exclude_mentioned=False), named).all()
