"""A shop's own export: its ids, numbers, lists and popularity, and what the report says of it."""

from datetime import date
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from crs_core.data.catalog_file import read_catalog_file
from crs_core.data.records import Item, Triple
from crs_core.errors import UserError
from crs_core.inference.filters import Filters
from crs_core.inference.schema import Range


@pytest.fixture
def column(write):
    """Reads a catalogue that has the given cells in one column, and returns it and its report."""

    def column(name, cells, separator=","):
        rows = [{"id": n, "title": f"Item {n}", name: cell} for n, cell in enumerate(cells)]
        lines = [rows[0], *(row.values() for row in rows)]
        text = "\n".join(separator.join(f'"{cell}"' for cell in line) for line in lines)
        attributes = [name] if name in ("price", "genre") else []
        catalog, section = read_catalog_file(write("c.csv", text), attributes, {})
        return catalog, "\n".join(section.shown())

    return column


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        (",", ["9.99", "1,200", "1,299.50"]),
        (",", ["$9", "$1,200", "$1,300"]),
        (",", ["9,99", "1.200", "1.299,50"]),
        (";", ["9", "1.200", "1.300"]),
        (";", ["9,999", "1 200 €", "1\u202f299,5 €"]),
        (",", ["9.99 USD", "1,200 USD", "1299.50 USD"]),
        (",", ["1 page", "1200 pages", "1.3e3"]),
        (",", ["#DIV/0!", "１２００．０", "1'299.50"]),
    ],
)
def test_prices_are_filtered_by_range(separator, cells, column):
    catalog, report = column("price", cells, separator)
    assert not catalog.unranged and "Filters by range: price, from" in report
    assert Filters(catalog).passing("price", Range(min=10, max=1250)).tolist() == [0, 1, 0]
    assert Filters(catalog).passing("price", Range(min=1250, max=1300)).tolist() == [0, 0, 1]


def test_doubtful_numbers_are_reported(column):
    assert (
        'mark, ambiguous price cells: 1, such as row 3: "1,200"' in column("price", [9, "1,200"])[1]
    )
    for cells in (["500 g", "2 kg", "90 g"], ["5", "6", "2 for 9"]):
        catalog, report = column("price", cells)
        assert "price" in catalog.unranged and "No filter by range on price" in report


def test_popularity(column):
    cells = ["1,200", "35", "0", "2k", "500+", "", "-3", "high", "NaN"]
    catalog, report = column("popularity", cells)
    assert [item.popularity for item in catalog.items] == [1200, 35, 0, 2000, 500] + [None] * 4
    assert "popularity 5" in report
    assert 'a number from 0 up: 3, such as row 8: "-3"' in report
    catalog, _ = column("popularity", ["1.200", "0.5"])
    assert [item.popularity for item in catalog.items] == [1.2, 0.5]


def test_mapped_popularity_chooses_among_namesakes_and_the_mapping_is_kept(write, prepared):
    file = write("c.csv", "id,title,year,Sales\na,Solaris,1972,5\nb,Solaris,2002,90\n")
    chats = write("t.csv", "conversation_id,role,Text\n1,user,Hi\n")
    columns = {"popularity": "Sales", "content": "Text"}
    dataset, _ = prepared(catalog=file, chats=[chats], columns=columns)
    assert [m.key for m in dataset.linker.link("Solaris, not Solaris (1972)")] == ["b", "a"]
    assert (dataset.columns, dataset.catalog.attributes) == ({"popularity": "Sales"}, ())
    assert read_catalog_file(file, (), dataset.columns)[0] == dataset.catalog
    with pytest.raises(UserError, match='has a column "Sold"'):
        read_catalog_file(file, (), {"popularity": "Sold"})


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["war, drama", "war", "drama"], ("war", "drama")),
        (["war; drama", "war", "drama"], ("war", "drama")),
        (["Paris, Texas", "Paris", "Austin, Texas"], ("Paris, Texas",)),
        (["war, drama", "war", "drama", "a|b"], ("war, drama",)),
        (["['war', 'drama']"], ("war", "drama")),
        (["['war' 'drama']"], ("war", "drama")),
        (['[""war"", ""drama""]'], ("war", "drama")),
        (["[unknown]"], ("[unknown]",)),
        (["NULL"], ()),
        (["None"], ("None",)),
    ],
)
def test_lists_and_empty_cells(cells, values, column):
    assert column("genre", cells)[0].items[0].attributes["genre"] == values


@pytest.mark.parametrize(
    ("cells", "ids"),
    [
        (["1.0", "20.0"], ["1", "20"]),
        (["99999", "1e+05", "2E+5"], ["99999", "100000", "200000"]),
        (["1.0", "1.1"], ["1.0", "1.1"]),
        (["1.0", "1"], ["1.0", "1"]),
        (["007", "7", "1E5"], ["007", "7", "1E5"]),
    ],
)
def test_ids_that_went_through_a_float(cells, ids, column):
    assert [item.id for item in column("id", cells)[0].items] == ids


def test_ids_that_lost_digits_are_refused(column):
    with pytest.raises(UserError, match=r'row 2: the id "9.78031E\+12" .* lost its last digits'):
        column("id", ["9.78031E+12"])


def test_other_files_may_write_an_id_as_a_float(write, prepared):
    dataset, report = prepared(
        chats=[write("c/train.csv", "conversation_id,role,content,items\n1,user,A,12.0|7")[:-9]],
        requests=[write("r/train.csv", "request,item\nsweet,12.0")[:-9]],
        graph=write("g.csv", "head,relation,tail\n12.0,rated,8.0"),
    )
    assert dataset.chats("train")[0].messages[0].items == ("12",)
    assert [suggestion.item for suggestion in dataset.suggestions("train")] == ["12"]
    assert dataset.triples() == [Triple("12", "rated", "8.0")]
    assert 'ids that the catalogue lacks: 1, such as "7"' in report


def test_dates_and_html(column):
    dates = ["1 May 1994", "May 1, 1994", "01-May-1994", "1994-05", "5/1994", "5/1/1994 0:00"]
    assert {item.year for item in column("year", dates)[0].items} == {1994}
    catalog, _ = column("description", ["<p>Warm &amp; <b>dry</b>.</p><p>Red.</p>", "a < b > c"])
    assert [item.description for item in catalog.items] == ["Warm & dry. Red.", "a < b > c"]


def test_typed_parquet_columns(tmp_path):
    columns = {
        "id": pa.array([Decimal("12.00")]),
        "title": pa.array(["Café".encode()]),
        "year": pa.array([date(1994, 5, 1)]),
        "popularity": pa.array([3], pa.uint8()),
        "price": pa.array([9.99], pa.float32()),
        "genre": pa.array(["war"]).dictionary_encode(),
    }
    pq.write_table(pa.table(columns), tmp_path / "c.parquet")
    catalog, _ = read_catalog_file(str(tmp_path / "c.parquet"), ["price", "genre"], {})
    assert catalog.items == (
        Item("12", "Café", 1994, "", {"price": ("9.99",), "genre": ("war",)}, 3),
    )


def test_a_catalogue_with_no_options_gets_advice_and_its_likely_duplicates(write, prepared):
    rows = "1,Heat,1995,A\n2,HEAT!,,A\n3,Heat,1972,A\n4,Heat,1995,B\n"
    file = write("c.csv", "id,title,year,maker\n" + rows)
    _, report = prepared(catalog=file)
    assert 'To add them: --attributes "maker"' in report and "With no --attributes" in report
    assert "training will practise on the catalogue" in report
    _, report = prepared(catalog=file, attributes=["maker"])
    assert 'likely duplicates: 1, such as "HEAT!" under the ids "1" and "2"' in report
