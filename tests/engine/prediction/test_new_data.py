"""However a training row is spelled or saved, a model gives it the same probabilities."""

import csv
import datetime
import random

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from pytest import approx

from engine.data.reading.conform.table import conform_table
from engine.data.reading.files import read_file
from engine.jobs.control import Control
from engine.prediction import trained_model
from engine.storage.model_file import open_model, write_model
from tests.support import analysed, write_ods

ROWS = 120
PLANS = ["basic", "plus", "pro"]
SUFFIXES = [".csv", ".txt", ".xlsx", ".ods", ".parquet", ".sav", ".dta", ".xpt", ".arff"]


def training():
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "income": chance.integers(20, 190, ROWS) * 1000.0 + chance.choice([0, 500], ROWS),
            "dose": np.where(chance.random(ROWS) < 0.15, np.nan, chance.gamma(9, 0.2, ROWS)).round(
                3
            ),
            "share": chance.integers(5, 96, ROWS).astype(float),
            "seen": pd.Timestamp("2023-01-01")
            + pd.to_timedelta(chance.integers(0, 700, ROWS), "D"),
            "smoker": chance.random(ROWS) < 0.4,
            "plan": chance.choice(PLANS, ROWS),
        }
    )
    risk = frame.income / 50_000 + frame.share / 30 + frame.smoker + (frame.plan == "pro")
    return frame.assign(y=np.where(risk + chance.normal(size=ROWS) > 4.5, "yes", "no"))


def spelled(frame, chance, comma=False):
    """Each column as text, in one of its spellings."""

    def marks(text):
        return text.translate(str.maketrans(",.", ".,")) if comma else text

    orders = ["%d.%m.%Y"] if comma else ["%m/%d/%Y", "%m/%d/%y"]
    ways = {
        "income": chance.choice(["${:,.0f}", "{:.0f}", "{:,.2f} USD", "{:,.0f}", "{:.4e}", "k"]),
        "dose": chance.choice(["{:.3f}", "{:g}", " {:.5f} "]),
        "share": chance.choice(["{:g}%", "{:.1f} %", "{:g}"]),
        "seen": chance.choice([*orders, "%Y-%m-%d", "%d %b %Y", "%Y-%m-%dT00:00-08:00", "%Y%m%d"]),
        "smoker": chance.choice([("False", "True"), ("0", "1"), ("no", "YES"), ("N", "Y")]),
        "plan": chance.choice([str.upper, str.title, " {} ".format]),
    }
    blank = chance.choice(["", "NA", "?"])
    spell = {
        "income": lambda v: marks(
            f"${v / 1000:g}k" if ways["income"] == "k" else ways["income"].format(v)
        ),
        "dose": lambda v: blank if np.isnan(v) else marks(ways["dose"].format(v)),
        "share": lambda v: marks(ways["share"].format(v)),
        "seen": lambda v: v.strftime(ways["seen"]),
        "smoker": lambda v: ways["smoker"][v],
        "plan": ways["plan"],
    }
    return pd.DataFrame({name: [spell[name](v) for v in frame[name].tolist()] for name in spell})


def write_text(frame, path, chance):
    separator = chance.choice(",;\t|")
    texts = spelled(frame, chance, comma=separator == ";")
    texts = texts[chance.sample(list(texts), len(texts.columns))]
    quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16"])
    texts.to_csv(path, sep=separator, index=False, quoting=quoting, encoding=encoding)


def write_workbook(frame, path, chance):
    texts = spelled(frame, chance)
    with xlsxwriter.Workbook(path, {"default_date_format": "d-mmm-yy"}) as book:
        sheet = book.add_worksheet()
        percent = book.add_format({"num_format": "0%"})
        sheet.write_row(0, 0, list(texts))
        for place, name in enumerate(texts):
            cells = zip(frame[name].tolist(), texts[name], strict=True)
            for row, (value, text) in enumerate(cells, 1):
                if pd.isna(value) or chance.random() < 0.3:
                    sheet.write_string(row, place, text)
                elif name == "share":
                    sheet.write_number(row, place, value / 100, percent)
                else:
                    sheet.write(row, place, value)


def write_statistics(frame, path, chance):
    frame = frame.assign(smoker=frame.smoker.astype(float))
    if path.suffix == ".xpt":
        return pyreadstat.write_xport(frame, str(path))
    labels = {"plan": dict(enumerate(PLANS, 1))}
    labels |= chance.choice([{}, {"smoker": {0: "No", 1: "Yes"}}, {"share": {5: "least"}}])
    frame = frame.assign(plan=[PLANS.index(plan) + 1 for plan in frame.plan])
    if chance.random() < 0.5:
        frame = frame.assign(seen=frame.seen.dt.date)
    getattr(pyreadstat, f"write_{path.suffix[1:]}")(frame, str(path), variable_value_labels=labels)


def write(frame, path, chance):
    if path.suffix in (".csv", ".txt"):
        write_text(frame, path, chance)
    elif path.suffix == ".xlsx":
        write_workbook(frame, path, chance)
    elif path.suffix == ".ods":
        cells = spelled(frame, chance).assign(income=frame.income.tolist())
        write_ods(path, [list(cells), *cells.to_numpy().tolist()])
    elif path.suffix == ".parquet":
        zone = chance.choice([None, datetime.timezone(datetime.timedelta(hours=-8))])
        kinds = {"dose": "float32", "income": "int64", "plan": "category"}
        frame.assign(seen=frame.seen.dt.tz_localize(zone)).astype(kinds).to_parquet(path)
    elif path.suffix == ".arff":
        kinds = {"seen": 'date "yyyy-dd-MM"', "smoker": "{False,True}", "plan": "string"}
        head = "".join(f"@attribute {name} {kinds.get(name, 'numeric')}\n" for name in frame)
        rows = frame.to_csv(index=False, header=False, na_rep="?", date_format="%Y-%d-%m")
        path.write_text(f"@relation r\n{head}@data\n{rows}")
    else:
        write_statistics(frame, path, chance)


def saved_from(text, key, pool, folder):
    analysis = analysed(pool, text, [key])
    run = analysis.run
    path = folder / "a.foldwise-model"
    write_model(
        trained_model.fit(analysis, key, pool, Control()),
        path,
    )
    saved = open_model(path)
    return saved, saved.model.predict_proba(run.problem.inputs, run.problem.rows)


def probabilities(saved, path):
    dataset = read_file(path, saved.import_options)
    reading = conform_table(saved.card.columns, dataset)
    return saved.model.predict_proba(reading.columns, np.arange(len(dataset)))


@pytest.fixture(scope="module")
def trained(pool, tmp_path_factory):
    frame = training()
    written = frame.assign(
        income=frame.income.map("${:,.0f}".format),
        share=frame.share.map("{:g}%".format),
        seen=frame.seen.dt.strftime("%m/%d/%Y"),
    )
    saved, expected = saved_from(written, "logistic", pool, tmp_path_factory.mktemp("model"))
    assert [column.name for column in saved.card.columns] == list(frame)[:-1]
    return saved, expected


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_training_row_gets_the_same_probabilities(trained, tmp_path, suffix):
    saved, expected = trained
    frame = training().drop(columns="y")
    for seed in range(60 if suffix == ".csv" else 15):
        chance = random.Random(f"{suffix} {seed}")
        rows = chance.sample(range(ROWS), chance.choice([1, 1, 2, 5, 40]))
        path = tmp_path / f"{seed}{suffix}"
        write(frame.iloc[rows].reset_index(drop=True), path, chance)
        assert probabilities(saved, path) == approx(expected[rows], abs=1e-6), path


@pytest.mark.parametrize("key", ["naive-bayes", "nearest-neighbours", "mlp"])
def test_what_never_varied_in_training_has_no_effect(pool, tmp_path, key):
    saved, _ = saved_from(training()[["income", "seen", "y"]], key, pool, tmp_path)
    path = tmp_path / "new.csv"
    path.write_text("income,seen\n90000,2023-06-01\n90000,2023-06-01 14:30\n")
    at_midnight, later = probabilities(saved, path)
    assert later == approx(at_midnight, abs=1e-6)
