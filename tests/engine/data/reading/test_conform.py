"""New cells are read by what a model knows of their column."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from pytest import approx

from engine.common.table import Table
from engine.data.dataset import ImportOptions, date_text
from engine.data.fields import column_field
from engine.data.kinds import as_kind
from engine.data.reading.conform.table import conform_table
from engine.data.reading.files import read_file, read_pasted
from engine.data.schema import ColumnSchema
from engine.reporting.writers.sheets import write_table

INCOMES = [f"${amount:,}" for amount in range(2000, 200_000, 9000)]
US_DATES = ["12/19/2023", "05/09/2023", "06/29/2023", "11/05/2024"]


def table(cells, separator=";", other="a"):
    return "\n".join(f'"{a}"{separator}{b}' for a, b in [("x", "z"), *((c, other) for c in cells)])


def learned(cells, kind=None):
    dataset = read_pasted(table(cells))
    column = dataset.columns[0]
    return ColumnSchema.of(as_kind(column, kind or column.kind, dataset))


def new_rows(text, *needed):
    return read_pasted(text, ImportOptions(model_columns=needed))


def read(known, cells, **how):
    reading = conform_table([known], new_rows(table(cells, **how), "x"))
    return reading.columns[0], [finding.code for finding in reading.findings]


@pytest.mark.parametrize(
    ("cell", "value", "codes"),
    [
        ("$180,000", 180_000, []),
        ("180.000,00 USD", 180_000, []),
        ("$180k", 180_000, []),
        ("$0.18M", 180_000, []),
        ("180k", 180_000, ["unit"]),
        ("180000", 180_000, ["unit"]),
        ("$180.000", 180_000, ["ambiguous"]),
        ("$180", 180, ["out-of-range"]),
        ("€180,000", np.nan, ["unit"]),
        ("$180 pcm", np.nan, ["unit"]),
        ("$180,000?", np.nan, ["unreadable"]),
        ("#DIV/0!", np.nan, ["unreadable"]),
        ("n/a", np.nan, []),
    ],
)
def test_no_character_of_a_sum_goes_unexplained(cell, value, codes):
    column, found = read(learned(INCOMES), [cell], separator=",", other="0.1")
    assert column.values == approx([value], nan_ok=True)
    assert found == codes


@pytest.mark.parametrize(
    ("trained", "cells", "values", "codes"),
    [
        (["70 kg", "90 kg"], ["80KG", "80 kgs", "176 lb"], [80, 80, np.nan], ["unit"]),
        (["70", "90"], ["80 kg"], [80], ["unit"]),
        (["10%", "90%"], ["0.57"], [57], ["unit"]),
        (["0.1", "0.9"], ["57%"], [0.57], ["unit"]),
        (["1,286", "0,435"], ["1,100"], [1.1], []),
        (["950", "1.200", "2.350,5"], ["1.200"], [1200], []),
        (["1.5", "2.5"], ["1,5", "2.25", "2"], [1.5, 2.25, 2], []),
        (["0", "1"], ["TRUE", "no", "1"], [1, 0, 1], []),
        (["0.6", "4"], ["<0.5"], [0.25], ["stand-in"]),
        (["0", "10", "Inf"], ["inf", "3"], [11, 3], []),
        (["0", "10", "10", "10"], ["Inf"], [10], ["stand-in"]),
        (["45000", "45400"], ["2024-01-15"], [45306], []),
    ],
)
def test_numbers_in_the_known_unit_and_notation(trained, cells, values, codes):
    column, found = read(learned(trained), cells)
    assert column.values == approx(values, nan_ok=True)
    assert found == codes


def test_a_model_of_format_1_has_its_doubts_too():
    whole = ColumnSchema("x", "number", (), 0, 200_000, learned(INCOMES).notation)
    assert "ambiguous" in read(whole, ["180.000"], separator=",", other="0.1")[1]
    assert read(whole, ["$180k"])[0].values == approx([180_000])
    thousands = ColumnSchema("x", "number", (), 0, 200, whole.notation)
    assert read(thousands, ["$180k"])[0].values == approx([180])


@pytest.mark.parametrize(
    ("trained", "cell", "date", "codes"),
    [
        (US_DATES, "01/07/2023", "2023-01-07", []),
        (US_DATES, "01.07.2023", "2023-07-01", ["ambiguous"]),
        (US_DATES, "13/07/2023", "2023-07-13", []),
        (["19/12/2023", "09/05/2023"], "01/07/2023", "2023-07-01", []),
        (["2023-01-31", "2023-12-31"], "01/07/2023", "2023-01-07", ["ambiguous"]),
        ([f"23-11-{day:02}" for day in range(1, 29)], "23-11-05", "2023-11-05", []),
        (US_DATES, "2023-06-01 09:00-08:00", "2023-06-01 09:00:00", []),
        (US_DATES, "2023-06-01T09:00:00Z", "2023-06-01 09:00:00", []),
        (US_DATES, "June 1, 2023 9:05 PM EST", "2023-06-01 21:05:00", []),
        (US_DATES, "45306", "2024-01-15", []),
        (US_DATES, "20240115", "2024-01-15", []),
        (US_DATES, "2023-02-30", "", ["unreadable"]),
        (US_DATES, "2023-06-01 09:00 or so", "", ["unreadable"]),
    ],
)
def test_dates(trained, cell, date, codes):
    column, found = read(learned(trained), [cell])
    assert (date_text(column.values[0]), found) == (date, codes)


@pytest.mark.parametrize(
    ("trained", "cells", "names"),
    [
        (["True", "False"], ["1", "0", "yes", "N", "1.0"], ["True", "False"] * 2 + ["True"]),
        (["no", "yes"], ["TRUE", "0"], ["yes", "no"]),
        (["0", "1"], ["yes", "False"], ["1", "0"]),
        (["1.5", "2.5"], ["1,5", "2.50"], ["1.5", "2.5"]),
        (["007", "010"], ["7", "010"], ["007", "010"]),
        (["1.1", "1.10", "1.2"], ["1.10", "1.1"], ["1.10", "1.1"]),
        (["NA", "EU"], ["NA", "eu ", "", "n/a"], ["NA", "EU", "", ""]),
    ],
)
def test_other_ways_of_writing_a_category(trained, cells, names):
    column, found = read(learned(trained, "category"), cells)
    assert ([column.label(code) for code in column.values], found) == (names, [])


@pytest.mark.parametrize(
    ("trained", "cell"),
    [(["F", "M"], "0"), (["1.1", "1.10", "1.2"], "1.20"), (["maybe", "no", "yes"], "1")],
)
def test_a_likeness_is_no_match(trained, cell):
    assert read(learned(trained, "category"), [cell])[1] == ["unseen-category"]


def test_unseen_categories_follow_the_known_ones_and_keep_their_text():
    column, _ = read(learned(["b", "c"]), ["c", "Gold", "", "a", "gold"])
    assert column.levels == ("b", "c", "Gold", "a")
    assert column.values.tolist() == [1, 2, -1, 3, 2]
    assert column.text(4) == "gold"


def labelled(folder, values, labels):
    path = folder / "a.sav"
    frame = pd.DataFrame({"x": np.array(values, float)})
    pyreadstat.write_sav(frame, str(path), variable_value_labels={"x": labels})
    return path


def test_a_scale_labelled_only_at_its_ends_is_read_by_its_codes(tmp_path):
    ends = {1: "none", 7: "always"}
    known = ColumnSchema.of(read_file(labelled(tmp_path, range(1, 8), ends)).columns[0])
    for options in (ImportOptions(), ImportOptions(model_columns=("x",))):
        reading = conform_table([known], read_file(labelled(tmp_path, [1, 2, 7], ends), options))
        assert (reading.columns[0].values.tolist(), reading.findings) == ([1, 2, 7], ())
    assert read(known, ["None", "2", "always"])[0].values.tolist() == [1, 2, 7]


def test_labels_and_their_codes_stand_for_each_other(tmp_path):
    path = labelled(tmp_path, [2, 1, 2], {1: "yes", 2: "no"})
    by_label = ColumnSchema.of(read_file(path).columns[0])
    column, _ = read(by_label, ["2", "1", "No"])
    assert [column.label(code) for code in column.values] == ["no", "yes", "no"]
    by_code = learned(["1", "2"], "category")
    new = read_file(path, ImportOptions(model_columns=("x",)))
    assert conform_table([by_code], new).columns[0].values.tolist() == [1, 0, 1]


def test_a_workbooks_numbers_owe_nothing_to_a_decimal_mark(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Other").write_row(0, 0, list("abcdefghijklmnopqrst"))
        book.add_worksheet("Cases").write_column(0, 0, ["x", 1.234, "2.345", "n/a"])
    new = read_file(tmp_path / "a.xlsx", ImportOptions(model_columns=("x",)))
    column = conform_table([learned(["1,5", "2.350,5"])], new).columns[0]
    assert column.values == approx([1.234, 2345, np.nan], nan_ok=True)


CASES = [f"C{row},{40 + 3 * row},{'ab'[row % 2]}" for row in range(6)]


@pytest.mark.parametrize(
    "lines",
    [
        [*CASES[:2], "C9,,", *CASES[2:]],
        [*CASES, "Mary Jones,,"],
        ["C9,,", "C8,,", "C7,1,a"],
        ["C9,pending,", *CASES],
        [*CASES, "Average,0.39,"],
        [*CASES, "Total knee,12,"],
        [*CASES[:3], "C9,1,5,a", *CASES[3:]],
        ["C1,2021,2022"],
    ],
)
def test_as_many_rows_out_as_in(lines):
    dataset = new_rows("\n".join(["case,n,g", *lines]), "n", "g")
    assert dataset.row_numbers.tolist() == list(range(2, len(lines) + 2))


@pytest.mark.parametrize(
    "strays",
    [["Total,285,"], ["Average,47.5,"], ["", "Our own records"], ["Source: records"], ["```"]],
)
def test_what_is_surely_no_case_is_skipped_and_said(strays):
    dataset = new_rows("\n".join(["Report", "case,n,g", *CASES, *strays]), "n", "g")
    said = conform_table([ColumnSchema("n", "number")], dataset).findings
    assert len(dataset) == 6
    assert f"row {8 + len(strays)}." in " ".join(finding.message for finding in said)


@pytest.mark.parametrize(
    ("text", "needed", "cells"),
    [
        ("x\n1,5\n\n2,5\n", "x", ["1,5", "", "2,5"]),
        ("seen on\n2024-01-31 09:00\n", "seen on", ["2024-01-31 09:00"]),
        ("a;x\n1,5;2,5\n", "x", ["2,5"]),
        ("red,big\n", "Column 2", ["big"]),
    ],
)
def test_the_models_names_settle_the_layout_of_a_short_file(text, needed, cells):
    column = new_rows(text, needed).column(needed)
    assert [column.text(row) for row in range(len(column.values))] == cells


@pytest.mark.parametrize("units", [",-,", ",kg,", ",(kg),-"])
def test_a_row_of_units_is_no_case(units):
    assert len(new_rows("\n".join(["case,n,g", units, *CASES]), "n", "g")) == len(CASES)


def test_cells_that_pass_through_are_written_as_they_came(tmp_path):
    text = "x,icd,phone,price\n1.5,250.0,555 123 456,12.50\n2,250.00,555 123 457,3.25\n"
    text += "3,250.1,555 123 458,1.00\n"
    dataset = conform_table([ColumnSchema("x", "number")], new_rows(text, "x")).dataset
    out = Table("t", [column_field(column, np.arange(3)) for column in dataset.columns])
    write_table(out, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text
    write_table(out, tmp_path / "out.xlsx")
    first = pd.read_excel(tmp_path / "out.xlsx", engine="calamine", dtype=object).iloc[0]
    assert first.tolist() == [1.5, "250.0", "555 123 456", 12.5]
