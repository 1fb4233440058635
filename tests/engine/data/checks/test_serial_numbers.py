"""Whole numbers that name rows, and whole numbers that only happen to differ."""

import numpy as np
import pytest

from tests.support import noise, reviewed


def is_left_out(name, values, place=1):
    frame = noise(len(values), 2)
    frame.insert(place, name, values)
    findings = reviewed(frame).findings
    return any(each.code == "identifier" and each.columns == (name,) for each in findings)


def drawn(least, most, rows, seed=0):
    return least + np.random.default_rng(seed).choice(most - least, rows, replace=False)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("CLIENTNUM", drawn(1, 5000, 40)),
        ("k", drawn(708_000_000, 830_000_000, 40)),
        ("k", drawn(100_000, 999_999, 60)),
        ("k", drawn(1, 20_000, 1500)),
        ("k", drawn(1, 900_000_000, 300)),
        ("k", [f"{number:06}" for number in drawn(1, 90_000, 30)]),
    ],
)
def test_a_unique_whole_number_is_an_id_whatever_its_name(name, values):
    assert is_left_out(name, values)


@pytest.mark.parametrize("place", [0, 1])
@pytest.mark.parametrize("rows", [12, 40, 300])
@pytest.mark.parametrize("typical", [45_000, 400_000, 3_000_000])
def test_amounts_that_all_differ_are_not(typical, rows, place):
    for seed in range(3):
        amounts = np.random.default_rng(seed).lognormal(np.log(typical), 0.5, rows).astype(int)
        assert not is_left_out("k", amounts, place)


def test_nor_is_a_measure_by_name_that_is_sorted_or_evenly_spread():
    assert not is_left_out("income", np.sort(drawn(20_000, 90_000, 30)), 0)
    assert not is_left_out("house price", drawn(100_000, 999_999, 60))
    assert not is_left_out("age", drawn(30, 42, 12))
