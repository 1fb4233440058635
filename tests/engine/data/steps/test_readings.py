"""Percentages, dates, times, scales and ranges in steps, and what the form says of each."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

from engine.common.errors import InputError
from engine.data.dataset import ImportOptions
from engine.data.reading.files import read_file
from engine.data.steps.blank import Blank
from engine.data.steps.cut import Cut
from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.data.steps.recode import Recode
from engine.data.steps.sequence import apply_steps
from engine.data.steps.stage import Stage, StepContext
from engine.storage.migrations.formulas_2 import may_differ
from tests.support import dataset_of

TABLE = dataset_of(
    "price,disc,rate,seen,first,last,kids,billed,cleared,arrived,ref,region,q\n"
    "100,20%,0.2%,21/07/2023 08:00,2.5,2.8,3+,20230603,20230710,21:15,01/02/2023 a,North.,4\n"
    "50,30%,0.6%,13/04/2023 00:00,100,100.3,0,20231217,20240131,6:08,03/04/2023 b,South,\n"
    "10,45%,0.9%,02/01/2022 12:00,1.1,1.2,1-2,20230211,20230301,12:00,05/06/2023 c,,2\n"
)
NAN = np.nan


def applied(step, dataset=TABLE):
    stage = apply_steps(dataset, [step])
    return stage, stage.outcomes[0]


@pytest.mark.parametrize(
    ("expression", "expected", "topic"),
    [
        ("[price] * (1 - [disc])", [80, 35, 5.5], "fraction"),
        ("[price] * (1 - [disc] / 100)", [80, 35, 5.5], "divided"),
        ("[price] - [price] * [disc] / 100", [80, 35, 5.5], "divided"),
        ("[price] * (100 - [disc]) / 100", [80, 35, 5.5], "points"),
        ("[disc] + 5%", [25, 35, 50], "percent-output"),
        ("[disc] > 30%", [0, 0, 1], None),
        ("[disc] > 30", [0, 0, 1], "points"),
        ("[disc] >= 0.3", [0, 1, 1], "small-percent"),
        ("[rate] > 0.5", [0, 1, 1], "small-percent"),
        ('[disc] > "0.5%"', [1, 1, 1], None),
        ('LEN([disc] & "")', [3, 3, 3], "as-shown"),
        ("YEAR(ROUND([seen], 0))", [2023, 2023, 2022], None),
        ('[seen] <= "2023-07-21"', [1, 1, 1], "whole-day"),
        ("[last] - [first] >= 0.3", [1, 1, 0], None),
        ("INT(0.3 / 0.1) + MOD(5.5, 1.1) + (-8) ^ (1 / 3)", [1, 1, 1], None),
        ('SEARCH("o?t*h", [region])', [2, 2, NAN], None),
        ("[kids] >= 1", [1, 0, 1], "ranges"),
        ("[kids] > 3", [NAN, 0, 0], "ranges"),
        ("[kids] = 0", [0, 1, 0], "numbers"),
        ("DAYS([cleared], [billed])", [37, 45, 18], "packed"),
        ("[cleared] - [billed]", [37, 45, 18], "packed"),
        ('[billed] > "2023-06-01"', [1, 1, 0], "packed"),
        ("INT([billed] / 10000)", [2023] * 3, None),
        ("HOUR([arrived]) * 100 + MINUTE([arrived])", [2115, 608, 1200], None),
        ("[arrived] * 24 > 12", [1, 0, 0], "time"),
        ('[arrived] < "12:00"', [0, 1, 0], None),
        ("[arrived] >= 12", [1, 0, 1], "hours"),
        ("MONTH(LEFT([ref], 10))", [2, 4, 6], "date-order"),
        ('[region] = "north"', [1, 0, NAN], "loose"),
        ('[region] < "p"', [1, 0, NAN], "alphabetical"),
        ("IF([price] > 20, 1)", [1, 1, NAN], "no-otherwise"),
        ("SUMKNOWN(2, [q], [price], [q])", [108, NAN, 14], None),
        ("AVERAGEKNOWN(1, [q], [price]) + COUNT([q], [region])", [54, 51, 7], None),
        ("MINKNOWN(1, [q], [price]) + MAXKNOWN(1, [q], 3)", [8, 53, 5], None),
    ],
)
def test_a_formula_gives_the_right_values_and_tells_how_it_was_read(expression, expected, topic):
    stage, outcome = applied(Formula(expression, name="new"))
    assert stage.column("new").floats() == pytest.approx(expected, nan_ok=True)
    told = [each for each in (*outcome.reported, *outcome.remarks) if hasattr(each, "topic")]
    assert all(each.message and "price" not in each.columns for each in told)
    assert topic in [each.topic for each in told] if topic else not told


def test_the_fewest_values_must_be_given():
    with pytest.raises(InputError, match="fewest values that a row must have, from 0 to 2"):
        applied(Formula("AVERAGEKNOWN([q], [price], [first])", name="new"))


def test_a_difference_is_cut_where_it_seems_to_be():
    steps = [Formula("[last] - [first]", name="rise"), Formula("[first] * 3", name="thrice")]
    stage = apply_steps(TABLE, [*steps, Cut("rise", (0.3,)), Cut("thrice", (3.3000000000000007,))])
    assert stage.column("rise").values.tolist() == [1, 1, 0]
    assert stage.column("thrice").values.tolist() == [1, 1, 1]


def test_a_range_that_could_lie_on_either_side_is_reported():
    assert applied(Cut("kids", (1, 3)))[0].column("kids").values.tolist() == [2, 0, 1]
    for step in (Cut("kids", (4,)), Keep("[kids] < 4")):
        (finding,) = applied(step)[1].reported
        assert (finding.rows, finding.examples) == (1, ("2",))


def test_a_top_code_among_many_numbers_is_compared_too():
    ages = dataset_of(pd.DataFrame({"age": [*range(20, 90), "90+"], "y": "a"}))
    assert ages.column("age").kind == "number"
    assert applied(Keep("[age] >= 85"), ages)[0].count() == 6


def test_labels_count_by_their_codes_in_any_file(tmp_path):
    labels = {1: "Never", 2: "Rarely", 3: "Often"}
    frame = pd.DataFrame({"before": [1.0, 2, 3, 3], "after": [2.0, 3, 2, 1]})
    pyreadstat.write_sav(
        frame, tmp_path / "a.sav", variable_value_labels=dict.fromkeys(frame, labels)
    )
    dataset = read_file(tmp_path / "a.sav", ImportOptions())
    assert applied(Keep("[after] > [before]"), dataset)[0].kept.tolist() == [1, 1, 0, 0]
    assert applied(Keep('[after] >= "Rarely"'), dataset)[0].kept.tolist() == [1, 1, 1, 0]
    before = dataset.column("before")
    from_csv = type(dataset)("a.csv", (replace(before, typed=None),), dataset.row_numbers)
    assert applied(Blank("before", ("3",)), from_csv)[0].column("before").blank.sum() == 2


def test_a_typed_date_is_read_in_the_order_of_its_column():
    dataset = dataset_of("seen,y\n21/07/2023,a\n01/02/2023,b\n02/01/2023,a\n")
    assert applied(Blank("seen", ("01/02/2023",)), dataset)[0].column("seen").blank.tolist() == [
        0,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        *((Formula(each, name="new"), False) for each in ("[first] + [last]", "YEAR([seen])")),
        (Formula('IF([price] > 20, "dear", LEFT([region], 1))', name="new"), False),
        (Keep('AND([seen] >= "2023-01-01", ONEOF([region], "North"))'), False),
        (Cut("price", (50,)), False),
        (Recode("region", (("South", "North"),)), False),
        *(
            (Formula(each, name="new"), True)
            for each in (
                *("[price] * [disc]", "ROUND([seen], 0)", "[cleared] - [billed]", "[kids] + 1"),
                *("MOD([first], 1.1)", "[first] ^ 0.2", 'SEARCH("?", [ref])', "[nothing]"),
            )
        ),
        *((Keep(each), True) for each in ("[last] - [first] >= 0.3", "[kids] >= 1")),
        (Cut("kids", (1,)), True),
    ],
    ids=str,
)
def test_a_step_of_format_2_is_doubted_only_if_it_may_have_changed(step, expected):
    assert may_differ(step, Stage.of(TABLE)) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('IF([region] = "South", 1, 2)', [2, 1, 2]),
        ('IF(CONTAINS([region]; "S"); [q]; 7)', [7, 0, 7]),
        ("AVERAGE([q], [price]) + [q]", [56, 50, 8]),
        ('LEN([region] & ";" & [q])', [8, 6, 2]),
    ],
)
def test_blanks_can_be_made_to_count_as_in_a_spreadsheet(expression, expected):
    doubt = Formula(expression, name="new").blanks_in_doubt(Stage.of(TABLE), StepContext())
    assert applied(Formula(doubt.counted, name="new"))[0].column("new").values.tolist() == expected


def test_a_choice_that_a_blank_leaves_open_is_reported():
    (finding,) = applied(Formula('IF([region] = "South", "yes", "no")', name="new"))[1].reported
    assert (finding.code, finding.rows) == ("blank-condition", 1)


def test_a_workbooks_times_and_percentages_mean_what_they_do_there(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["in", "spell", "share"])
        for place, form in enumerate(("hh:mm", "[h]:mm", "0%")):
            values = [0.25, 0.5, 1.5 if place == 1 else 0.875]
            sheet.write_column(1, place, values, book.add_format({"num_format": form}))
    step = Formula("HOUR([in]) + [spell] * 24 + [share] * 8", name="new")
    stage, _ = applied(step, read_file(tmp_path / "a.xlsx", ImportOptions()))
    assert stage.column("new").values.tolist() == [14, 28, 64]


@pytest.mark.parametrize("expression", ['LEFT([ref], 10) > "15/03/2023"', "[seen] + [billed]"])
def test_what_only_format_2_accepted_does_not_keep_a_project_from_opening(expression):
    step = Formula(expression, name="new")
    with pytest.raises(InputError):
        applied(step)
    assert step.apply(Stage.of(TABLE), StepContext(is_strict=False)).outcomes
    assert may_differ(step, Stage.of(TABLE))
