"""A row gets the same chance in each export as in `predict`, however its file writes its cells."""

import re
import zipfile
from dataclasses import replace
from random import Random

import numpy as np
import pandas as pd
import pytest

from engine.common.errors import InputError
from engine.deployment.calculator import formulas
from tests import sharing_support as support
from tests.sharing_support import Trial, fitted
from tests.step_support import generated

ROWS = 60


def accounting(value):
    return "$ -" if value % 7 < 1 else f"(${-value:,.2f})" if value < 0 else f"${value:,.2f}"


def limited(value):
    return "<0.5" if value < -2000 else ">9.5" if value > 3000 else f"{abs(value) / 400:.2f}"


NUMBERS = {
    "accounting": accounting,
    "limits": limited,
    "minus after": lambda value: f"{abs(value):.1f}{'-' if value < 0 else ''}",
    "thousands": lambda value: f"€{abs(value) / 10:.0f}{'k' if value > 0 else ''}",
    "swiss": lambda value: f"CHF {value:,.2f}".replace(",", "'"),
    "units": lambda value: f"{abs(value) / 50:.1f} {'kg' if value > 0 else 'KGS'}",
    "percent": lambda value: f"{abs(value) / 41:.0f}%",
}
DATES = {
    "named": "%d %b %Y",
    "american": "%B %d, %Y",
    "short": "%d-%b-%y",
    "afternoon": "%m/%d/%Y %I:%M %p",
    "year first": "%Y/%m/%d %I:%M:%S %p",
    "month": "%b %Y",
    "packed date": "%Y%m%d",
}


def table_of(numbers=(), dates=(), seed=0):
    random = Random(seed)
    start = pd.Timestamp("2022-01-01")
    columns = {
        name: [NUMBERS[name](random.uniform(-4000, 4000)) for _ in range(ROWS)] for name in numbers
    }
    for name in dates:
        moments = (start + pd.Timedelta(minutes=random.randrange(10**6)) for _ in range(ROWS))
        columns[name] = [each.strftime(DATES.get(name, name)) for each in moments]
    return pd.DataFrame(columns).assign(y=[random.choice("ab") for _ in range(ROWS)])


def trial_of(table, **plan):
    plan = plan or {"selection": {"included": tuple(table)[:-1]}}
    light = {"regularisation": 1.0}  # So that a misread cell shows, though the classes are noise.
    return Trial(fitted(table, ["logistic"], settings=light, **plan)["logistic"], table)


def in_sqlite(trial, folder, convert=str):
    query = trial.shared(folder / "a.sql").read_text("utf-8")
    return support.in_sqlite(query, trial.cases, convert, without=())


def check_query(trial, folder, convert=str):
    trial.check(support.sql_answers(in_sqlite(trial, folder, convert), trial.saved.card.classes))


@pytest.fixture(scope="module")
def spelled():
    table = table_of(NUMBERS, DATES)
    trial = trial_of(table)
    kinds = [each.kind for each in trial.saved.card.columns]
    assert kinds == ["number"] * len(NUMBERS) + ["date"] * len(DATES)
    return trial


def test_the_query_reads_every_training_cell(spelled, tmp_path):
    check_query(spelled, tmp_path)
    check_query(spelled, tmp_path, support.typed)
    held = (tmp_path / "a.sql").read_text("utf-8") + repr(spelled.saved.card.columns)
    assert not [cell for cell in spelled.cases["accounting"] if cell in held and cell != "$ -"]


def test_a_spelling_that_an_export_cannot_read_stops_it(tmp_path):
    trial = trial_of(table_of(["swiss"], ["%A, %d %B %Y"]))
    for suffix in (".sql", ".xlsx"):
        with pytest.raises(
            InputError, match=r"could not read “%A.*such as “\w+day, \d\d \w+ 2013”"
        ):
            trial.shared(tmp_path / f"a{suffix}")
    assert trial.shared(tmp_path / "a.html").exists()  # Its dates are picked from a calendar.


def test_a_fraction_is_read_as_predict_reads_it(tmp_path):
    trial = trial_of(table_of(["percent"]))
    cells = ["85%", "0.85", "85", "2", "0.02", "0"]
    table = in_sqlite(
        replace(trial, cases=pd.DataFrame({"percent": cells})), tmp_path, support.typed
    )
    for cell, answer in zip(cells, support.sql_answers(table, ("a", "b")), strict=True):
        replace(trial, cases=pd.DataFrame({"percent": [cell]})).check([answer])
    assert table["probability_b"].round(9).nunique() == 3
    assert table["remark"].notna().tolist() == [False, True, False, False, True, False]


@pytest.fixture(scope="module")
def odd_cases(spelled):
    """Training rows, then one with a fraction, and last one that only Foldwise can read."""
    cases = spelled.cases[:10].copy()
    cases.loc[8, "percent"] = "0.85"
    cases.loc[9, "swiss"] = "CHF 2k"
    as_meant = replace(spelled, cases=cases[:9].replace({"percent": {"0.85": "85%"}}))
    return cases, as_meant


def test_a_cell_that_only_foldwise_reads_gets_no_answer(spelled, odd_cases, tmp_path):
    table = in_sqlite(replace(spelled, cases=odd_cases[0]), tmp_path)
    assert table["prediction"].isna().tolist() == [False] * 9 + [True]
    assert np.isnan(table["probability_a"][9])
    assert "“swiss” is not read as a number, so there is no answer" in table["remark"][9]


def test_the_page_reads_the_training_files_numbers(odd_cases, tmp_path):
    trial = trial_of(table_of(NUMBERS))
    cases = odd_cases[0][list(NUMBERS)]
    (page,) = support.in_chromium(tmp_path, [(trial.shared(tmp_path / "a.html"), cases)])
    withheld = page["answers"].pop()
    assert not withheld["chances"] and "no answer" in withheld["remarks"]
    replace(trial, cases=odd_cases[1].cases).check(support.page_answers(page, ("a", "b")))


def test_the_calculator_reads_them_too_and_shows_any_error(
    spelled, odd_cases, tmp_path, monkeypatch
):
    path = spelled.shared(tmp_path / "a.xlsx")
    # As where a program lacks one of the functions.
    monkeypatch.setitem(formulas._TEMPLATES, "lower", "LACKING({0})")
    broken = spelled.shared(tmp_path / "b.xlsx")
    cases, as_meant = odd_cases
    jobs = [(path, cases, ("a", "b")), (broken, cases[:1], ("a", "b"))]
    answers, (of_broken,) = support.in_libreoffice(tmp_path, jobs)
    as_meant.check([each[:2] for each in answers[:9]])
    assert np.isnan(answers[9][1]).all() and "no answer" in answers[9][2]
    assert of_broken[0].startswith("#") and np.isnan(of_broken[1]).all()


def test_the_calculator_uses_only_functions_that_excel_for_the_web_has(trials, tmp_path):
    everywhere = (
        "ABS COS COUNT DATE DAY EXACT EXP FIND IF IFERROR IFNA INDEX INT ISNA ISNUMBER LEFT LEN LN "
        "LOG10 LOWER MAX MID MIN MOD MONTH NA NUMBERVALUE OR PI POWER RIGHT ROW SIN SQRT "
        "SUBSTITUTE SUM SUMPRODUCT TIMEVALUE TRIM UPPER VALUE YEAR"
    )
    with zipfile.ZipFile(trials["logistic with steps"].shared(tmp_path / "a.xlsx")) as book:
        sheets = "".join(book.read(each).decode() for each in book.namelist() if "sheets/" in each)
    written = " ".join([*re.findall("<f>(.*?)</f>", sheets), *formulas._TEMPLATES.values()])
    assert set(re.findall(r"([A-Z][A-Z0-9]+)\(", written)) <= set(everywhere.split())


def generated_trial(seed):
    case = generated(seed, most_steps=24)
    return trial_of(case.table, **case.plan)


@pytest.mark.parametrize("seed", range(4))
def test_any_steps_give_a_row_its_own_chance_in_the_query(seed, tmp_path):
    check_query(generated_trial(seed), tmp_path)


def test_any_steps_give_a_row_its_own_chance_in_the_calculator_and_the_page(tmp_path):
    trial = generated_trial(5)
    cases, classes = trial.cases[:12], trial.saved.card.classes
    (answers,) = support.in_libreoffice(
        tmp_path, [(trial.shared(tmp_path / "a.xlsx"), cases, classes)]
    )
    trial.check([each[:2] for each in answers])
    read = trial.predictions.dataset  # A page's dates are picked from a calendar.
    for column in (each for each in read.columns if each.kind == "date"):
        cases = cases.assign(**{column.name: list(map(column.label, column.values[:12]))})
    (page,) = support.in_chromium(tmp_path, [(trial.shared(tmp_path / "a.html"), cases)])
    trial.check(support.page_answers(page, classes))


def test_answers_and_errors_in_other_languages_are_read_by_the_query(tmp_path):
    table = table_of(["swiss"]).assign(q=["yes", "no", "no"] * 20, r=["a", "b", "", "c"] * 15)
    trial = trial_of(table, target="y")
    cases = table[:4].assign(q=["Não", "ДА", "Sim", "はい"], r=["#Н/Д", "#¡VALOR!", "A", "b"])
    check_query(replace(trial, cases=cases), tmp_path)
