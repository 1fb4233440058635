"""Findings whose remedy mends the table: codes for a blank, day numbers, a table on its side."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from engine.data.checks.finding import add_steps
from engine.data.reading.files import read_file
from engine.data.steps.rename import Rename
from engine.validation.checked_plan import check_plan
from engine.validation.edits import apply_remedy
from tests.support import codes, noise, reviewed

CHANCE = np.random.default_rng(0)
AGES = CHANCE.integers(20, 70, 80)
SCALE = CHANCE.integers(1, 6, 80)
PRESSURES = CHANCE.normal(75, 11, 80).round()
SKEWED = CHANCE.lognormal(4, 1.2, 80).round()


def with_column(values, name="v", first=()):
    frame = noise(80, 2)
    frame.insert(1, name, [*first, *values[len(first) :]])
    return frame


def after_remedy(checked, code):
    plan = apply_remedy(checked.plan, codes(checked)[code].remedies[0])
    return check_plan(checked.problem.source, plan)


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (AGES, [999] * 4),
        (AGES, [999]),
        (AGES, [998, 999, 999, -9]),
        (AGES, [-1] * 3),
        (AGES, [99] * 5),
        (SCALE, [9] * 4),
        (SCALE, [8, 9, 9]),
        (AGES - 45.5, [-999] * 2),
        (PRESSURES, [0] * 6),
    ],
)
def test_a_code_for_a_blank_is_found_and_one_click_marks_it(values, first):
    checked = reviewed(with_column(values, first=first))
    assert codes(checked)["missing-code"].columns == ("v",)
    assert "extreme-values" not in codes(checked)
    mended = after_remedy(checked, "missing-code")
    assert np.flatnonzero(mended.problem.column("v").blank).tolist() == list(range(len(first)))
    assert "missing-code" not in codes(mended)


@pytest.mark.parametrize(
    ("name", "values", "first"),
    [
        ("v", AGES + 25, [99, 99]),
        ("v", SKEWED, [999]),
        ("v", SKEWED, [0] * 20),
        ("v", SCALE - 1, [-1] * 9),
        ("v", SCALE, [8] * 4),
        ("v", PRESSURES / 300, [0] * 6),
        ("v", SKEWED * 50, [99_999] * 3),
        ("height", AGES - 20, [0] * 9),
        ("v", AGES - 20, [0] * 9),
        ("v", PRESSURES, [0] * 60),
        ("hours worked", PRESSURES, [0] * 6),
    ],
)
def test_real_values_are_no_codes(name, values, first):
    assert "missing-code" not in codes(reviewed(with_column(values, name, first)))


def test_a_files_own_label_tells_a_code_wherever_it_lies(tmp_path):
    frame = with_column(AGES + 25.0, first=[97, 99])
    labels = {"v": {97: "Refused", 99: "99 or older"}}
    pyreadstat.write_dta(frame, str(tmp_path / "a.dta"), variable_value_labels=labels)
    finding = codes(reviewed(read_file(tmp_path / "a.dta")))["missing-code"]
    assert "97 (“Refused”) may mean" in finding.message and finding.codes == (97,)


@pytest.mark.parametrize(
    ("name", "values", "offered"),
    [
        ("v", 45_000 + 7 * AGES, True),
        ("v", 45_000 + np.arange(80), True),
        ("hired", 25_000 + 300 * AGES, True),
        ("salary", 45_000 + 7 * AGES, False),
        ("v", 40_000 + 100 * AGES, False),
        ("v", 1001 * AGES, False),
    ],
)
def test_day_numbers_are_offered_as_dates(name, values, offered):
    checked = reviewed(with_column(values, name))
    assert ("serial-dates" in codes(checked)) == offered
    if offered:
        problem = after_remedy(checked, "serial-dates").problem
        column = problem.column(name)
        day = pd.Timestamp("1899-12-30") + pd.Timedelta(days=int(values[0]))
        assert column in problem.inputs and column.label(column.values[0]) == f"{day:%Y-%m-%d}"


@pytest.mark.parametrize("labels", [("tumour", "normal"), (0, 1)])
@pytest.mark.parametrize("genes", [4, 40])
@pytest.mark.parametrize("on_top", [True, False])
def test_cases_in_columns_are_found_and_turned(labels, genes, on_top):
    upright = noise(12, genes, labels=labels).rename(columns={"y": "group"}).astype(object)
    if on_top:
        upright = upright[upright.columns[::-1]]
    checked = reviewed(upright.T.add_prefix("S").reset_index(names="gene"))
    assert checked.findings[0].code == "transposed" and not checked.plan.selection.steps
    turned = after_remedy(checked, "transposed")
    assert (turned.problem.selection.target, turned.problem.counts.tolist()) == ("group", [6, 6])
    assert "transposed" not in codes(turned)


def test_an_upright_table_with_named_rows_is_not_turned():
    frame = noise(30, 8)
    frame.insert(0, "name", [f"group {letter}" for letter in range(30)])
    assert "transposed" not in codes(reviewed(frame))


def test_lists_of_choices_are_inputs_but_not_for_predicting_the_lists():
    lists = ["Bus, Train", "Train", "Bike, Bus", "Bus", "Train, Bike, Bus", "Bike"]
    frame = with_column(CHANCE.choice(lists, 80))
    checked = reviewed(frame)
    assert checked.problem.unused == ("v",)
    assert not {"identifier", "repeated-subjects"} & set(codes(checked))
    assert [each.name for each in reviewed(frame, target="v").problem.inputs] == ["x0", "x1", "y"]


def test_a_lack_of_names_is_no_finding_once_a_column_is_named(tmp_path):
    noise(80, 2).to_csv(tmp_path / "bare.csv", header=False, index=False)
    checked = reviewed(read_file(tmp_path / "bare.csv"))
    assert "import" in codes(checked)
    plan = apply_remedy(checked.plan, add_steps("", Rename("Column 1", "age")))
    assert "import" not in codes(check_plan(checked.problem.source, plan))
