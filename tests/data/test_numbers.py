import pytest

from crs_core.data.numbers import as_number
from crs_core.data.rows import Row

CLEAR = {
    "−2": -2,
    ".5": 0.5,
    "1e3": 1000,
    "1.200": 1.2,
    "0,125": 0.125,
    "1234,567": 1234.567,
    "15,99 €": 15.99,
    "$1,299.00": 1299,
    "1.299,50": 1299.5,
    "1,200,300": 1_200_300,
    "1.200.300": 1_200_300,
}


@pytest.mark.parametrize(("written", "number"), CLEAR.items())
def test_cells_and_attribute_values_read_alike(written, number):
    assert as_number(written) == Row("f", "row 2", {"score": written}).number("score") == number


@pytest.mark.parametrize(
    "written", ["1,200", "-$1,200", "1,2,3", "2-4", "5 kg", "1e999", "inf", ""]
)
def test_unclear_numbers(written):
    assert as_number(written) is None
