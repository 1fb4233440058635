"""The quick ways of reading agree with each other, and with the full reader."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.data.reading.cells.number_cells import NumberCells
from engine.data.reading.cells.plain import (
    LOSSLESS_NUMBER,
    plain_number,
    plain_numbers,
    prove_decimal_point,
)
from engine.data.reading.cells.unique_strings import matches


@given(st.from_regex(r"-?[0-9]{1,20}(\.[0-9]{1,20})?", fullmatch=True))
def test_a_plain_number_has_one_value_however_it_is_read(text):
    texts = pa.array([text])
    assert plain_number(text) == plain_numbers(texts)[0] == NumberCells.of(texts).with_point[0]


@pytest.mark.parametrize("text", ["", "1,5", "1 000", "$5", "5%", "(5)", "١٢", "1.2.3"])
def test_what_is_not_plain(text):
    texts = pa.array([text])
    assert plain_number(text) is None and plain_numbers(texts) is None
    assert not matches(texts, LOSSLESS_NUMBER).any()


def test_a_number_whose_value_would_lose_digits():
    texts = pa.array(["0", "-0.5", "1.5e-05", "007", "1234567890123456"])
    assert matches(texts, LOSSLESS_NUMBER).tolist() == [True, True, True, False, False]


def test_three_places_do_not_prove_a_decimal_point():
    assert not prove_decimal_point(["12", "1.250"]) and prove_decimal_point(["1.250", "2.5"])
