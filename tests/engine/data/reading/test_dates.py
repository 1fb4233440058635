"""Dates whose order, century or language a single cell does not show."""

import datetime

import pandas as pd
import pytest
from babel.dates import format_date

from engine.data.reading.cells.calendar_names import LANGUAGES
from engine.data.reading.conform.table import conform_table
from engine.data.schema import ColumnSchema
from tests.support import dataset_of


def table(**columns):
    return dataset_of(pd.DataFrame(columns).assign(y="a"))


def shown(column):
    return [column.label(value) for value in column.values]


def years(column):
    return [int(text[:4]) for text in shown(column)]


@pytest.mark.parametrize("language", LANGUAGES)
def test_months_are_known_by_their_names_and_abbreviations(language):
    days = [datetime.date(2023, month, 14) for month in range(1, 13)]
    forms = {"long": "d MMMM y", "short": "d. MMM y"}
    cells = {key: [format_date(day, form, language) for day in days] for key, form in forms.items()}
    dataset = table(**cells)
    assert shown(dataset.column("long")) == shown(dataset.column("short")) == list(map(str, days))


@pytest.mark.parametrize(
    "cell",
    [
        "1er mars 2023",
        "Mittwoch, 1. März 2023",
        "01-Mrz-23",
        "1 de marzo de 2023",
        "1 марта 2023 г.",
        "maart 2023",
    ],
)
def test_a_date_is_read_as_its_language_writes_it(cell):
    assert shown(table(x=[cell] * 3).column("x")) == ["2023-03-01"] * 3


def test_other_words_make_no_date():
    dataset = table(a=["12 boxes 2023"] * 3, b=["Invoice 3 March 2023"] * 3)
    assert {column.kind for column in dataset.columns} == {"category"}


def test_another_column_shows_which_part_is_the_month():
    dataset = table(period=["01/04/2023", "01/09/2023"], settled=["14/09/2024", "05/12/2024"])
    assert shown(dataset.column("period")) == ["2023-04-01", "2023-09-01"]
    assert all(note.quiet for note in dataset.notes)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("dob", [1924, 1927, 1929, 1951, 1966]),
        ("Geburtsdatum", [1938, 1955, 2010, 2018]),
        ("matures", [2024, 2026, 2028, 2030, 2033]),
        ("enlisted", [1927, 1929, 1930, 1931, 1934, 1936]),
        ("hired", [1966, 1998, 2005, 2019]),
    ],
)
def test_two_digit_years_fall_in_the_century_that_the_table_shows(name, expected):
    cells = [f"14/10/{year % 100:02}" for year in expected]
    column = table(**{name: cells, "seen": "24/12/2019"}).column(name)
    assert years(column) == expected
    (alone,) = conform_table([ColumnSchema.of(column)], table(**{name: cells[:1]})).columns
    assert years(alone) == expected[:1]


def test_a_model_of_children_takes_later_births():
    column = table(dob=["14/10/15", "14/10/18"], seen="24/12/2019").column("dob")
    (new,) = conform_table([ColumnSchema.of(column)], table(dob=["14/10/25"])).columns
    assert years(new) == [2025]


@pytest.mark.parametrize("name", ["order date", "x"])
@pytest.mark.parametrize("n_dates", [1, 15])
def test_dates_beside_day_numbers_are_all_dates(name, n_dates):
    days = pd.date_range("2023-03-15", periods=30).strftime("%Y-%m-%d").tolist()
    cells = [*days[:n_dates], *range(45000 + n_dates, 45030)]
    assert shown(table(**{name: cells}).column(name)) == days


@pytest.mark.parametrize(
    ("none", "date"),
    [("00000000", "20231112"), ("99999999", "20231112"), ("0000-00-00", "2023-11-12")],
)
def test_what_programs_write_for_no_date_is_blank(none, date):
    column = table(**{"paid date": [none, date, none, date]}).columns[0]
    assert shown(column) == ["", "2023-11-12", "", "2023-11-12"]


def test_amounts_of_a_day_stay_numbers():
    assert table(**{"sales day": [0, 12000, 30000]}).columns[0].kind == "number"
