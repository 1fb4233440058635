"""From a raw log to a model, and from a newer raw log to a list."""

import sqlite3
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

from engine.storage.project_file import open_project
from tests.log_support import orders

QUICK = "--classifiers logistic --workers 1"
MENDED = "--formula gross [amount]*2 --where [amount]>5 --recode channel phone shop"


@pytest.fixture
def log(foldwise):
    frame = orders(200, 460)
    frame.to_csv("new.csv", index=False)
    frame[frame.date <= "2024-02-04"].to_csv("old.csv", index=False)
    return frame


def test_a_model_takes_a_newer_raw_log_however_it_is_written(foldwise, log):
    made = foldwise(
        f"run old.csv {MENDED} --cases customer date --ahead 60 {QUICK} --save-model m --json"
    )
    assert (made["target"], made["scheme"]["name"]) == ("again", "time-ordered")
    assert made["results"][1]["auc_interval"][0] > 0.6
    answer = foldwise("predict m new.csv --out a.csv --json")
    listed = pd.read_csv("a.csv").set_index("customer")
    kept = log[log.amount > 5]
    assert set(listed.as_of) == {log.date.max()} and "results" not in answer
    assert listed.gross_sum.to_dict() == approx(
        (2 * kept.groupby("customer").amount.sum()).to_dict()
    )
    german = log.assign(date=pd.to_datetime(log.date).dt.strftime("%d.%m.%Y"))
    german.to_csv("de.csv", index=False, sep=";", decimal=",")
    foldwise("predict m de.csv --out b.csv")
    assert pd.read_csv("b.csv").probability_yes.tolist() == approx(listed.probability_yes.tolist())
    listed.drop(columns=listed.filter(regex="^pr").columns).to_csv("cases.csv")
    foldwise("predict m cases.csv --out c.csv")
    assert pd.read_csv("c.csv").probability_yes.tolist() == approx(listed.probability_yes.tolist())
    one = listed.index[5]
    log[log.customer == one].to_csv("one.csv", index=False)
    foldwise(f"predict m one.csv --as-of {log.date.max()} --out d.csv")
    assert pd.read_csv("d.csv").probability_yes[0] == approx(listed.probability_yes[one])
    with zipfile.ZipFile("m") as model:
        assert b"C000" not in model.read("manifest.json")


def test_a_newer_log_tests_the_model_at_its_latest_whole_window(foldwise, log):
    flags = "--cases customer date --ahead 60 --counting [amount]>30"
    test = foldwise(f"run old.csv {flags} {QUICK} --test new.csv --save p --save-model m --json")
    answer = foldwise("predict m new.csv --as-of 2024-02-04 --out a.csv --json")
    assert answer["results"][1]["auc"] == test["test"]["results"][1]["auc"]
    came = log[(log.date > "2024-02-04") & (log.amount > 30)].customer
    listed = pd.read_csv("a.csv")
    assert (listed.again == "yes").equals(listed.customer.isin(came))
    reopened = open_project(Path("p")).run
    assert reopened.folds.horizon == 60 and reopened.folds.groups is not None
    assert foldwise("run p --json")["results"] == test["results"]


def test_a_log_that_lacks_a_column_is_told_its_raw_name(foldwise, log):
    foldwise(f"run old.csv --cases customer date --ahead 60 {QUICK} --save-model m")
    log.drop(columns="amount").to_csv("b.csv", index=False)
    assert "needs “amount”" in foldwise("predict m b.csv --out a.csv", 2)


def test_a_query_asks_for_the_summaries_and_says_so(foldwise, log):
    foldwise(f"run old.csv {MENDED} --cases customer date --ahead 60 {QUICK} --save-model m")
    foldwise("predict m new.csv --out a.csv")
    foldwise("export m --out q.sql")
    listed, query = pd.read_csv("a.csv"), Path("q.sql").read_text("utf-8")
    assert "give it the columns that result" in " ".join(query.replace("--", "").split())
    database = sqlite3.connect(":memory:")
    listed.drop(columns=listed.filter(regex="^pr").columns).to_sql("cases", database)
    scored = pd.read_sql(query, database)
    database.close()
    assert scored.probability_yes.tolist() == approx(listed.probability_yes.tolist(), abs=1e-4)


def test_cases_take_their_history_from_several_logs(foldwise, log):
    people = pd.DataFrame({"customer": log.customer.unique(), "offered": "2023-10-01"})
    people.loc[::2, "offered"] = "2023-12-01"
    later = log[log.date > "2023-12-01"].customer
    people.assign(took=people.customer.isin(later)).to_csv("people.csv", index=False)
    calls = orders(200, 460, seed=1)[["customer", "date"]].rename(columns={"date": "at"})
    calls.to_csv("calls.csv", index=False)
    logs = "--history new.csv customer date --history calls.csv customer at"
    made = foldwise(f"run people.csv {logs} --target took {QUICK} --save-model m --json")
    assert {"count", "calls_count"} <= {each["name"] for each in made["columns"] if each["used"]}
    assert "up to “offered”" in made["steps"][0]["text"]
    assert "--history FILE customer date" in foldwise("predict m people.csv --out a.csv", 2)
    foldwise(f"predict m people.csv {logs} --out a.csv")
    log.assign(amount=log.amount.mask(log.date > "2023-12-01", 1e6)).to_csv("b.csv", index=False)
    logs = "--history calls.csv customer at --history b.csv customer date"
    foldwise(f"predict m people.csv {logs} --out c.csv")
    assert pd.read_csv("a.csv").equals(pd.read_csv("c.csv"))
    foldwise(f"predict m people.csv {logs} --as-of 2024-03-01 --out c.csv")
    assert not pd.read_csv("a.csv").equals(pd.read_csv("c.csv"))


def test_a_history_with_no_cut_off_is_in_doubt(foldwise, log):
    people = pd.DataFrame({"customer": log.customer.unique()})
    people.assign(y=["a", "b"] * 100).to_csv("people.csv", index=False)
    verdict = foldwise(f"run people.csv --history new.csv customer date {QUICK} --json")["verdict"]
    assert "rows from after the outcome" in verdict["text"]


def test_a_log_is_joined_to_a_second_log_and_a_sheet(foldwise, log):
    orders(200, 460, seed=1)[["customer", "date"]].to_csv("calls.csv", index=False)
    sheet = pd.DataFrame({"customer": log.customer.unique(), "tier": ["a", "b"] * 100})
    sheet.to_csv("sheet.csv", index=False)
    more = "--history calls.csv customer date --join sheet.csv customer"
    made = foldwise(
        f"run old.csv --cases customer date --ahead 60 {more} {QUICK} --save-model m --json"
    )
    assert "“tier”" in made["verdict"]["text"]
    assert foldwise(f"predict m new.csv {more} --out a.csv --json")["rows"] == 200


def test_two_cut_offs_give_one_test_and_every_export(foldwise, log):
    flags = "--cases customer date --ahead 60 --as-of 2023-07-01 --as-of 2023-10-01"
    made = foldwise(f"run old.csv {flags} {QUICK} --tune --out out --sections all --json")
    assert made["scheme"]["folds"] == 1 and made["results"][1]["auc_interval"]
    assert Path("out/slides.pptx").exists()


@pytest.mark.parametrize(
    "flags", ["--ahead 9", "--as-of 2023-05-05", "--cases customer date --counting 1"]
)
def test_a_flag_about_a_log_is_not_ignored(foldwise, log, flags):
    assert "Give" in foldwise(f"inspect old.csv {flags}", 2)


def test_a_raw_log_is_inspected_and_a_run_says_which_flags_it_needs(foldwise, log):
    seen = foldwise("inspect new.csv --json")
    assert (seen["rows"], seen["target"], seen["findings"][0]["code"]) == (len(log), None, "log")
    assert seen["columns"][2]["mean"] == approx(log.amount.mean())
    assert "--cases customer date --ahead DAYS" in foldwise(f"run new.csv {QUICK}", 2)


def test_a_log_that_only_ran_on_has_not_shifted_but_dearer_orders_have(foldwise, log):
    def shifted(name):
        findings = foldwise(f"predict m {name} --out {name}.xlsx --json")["findings"]
        return {c for each in findings if each["code"] == "drift" for c in each["columns"]}

    foldwise(f"run old.csv --cases customer date --ahead 60 {QUICK} --save-model m")
    log.assign(amount=log.amount * 3).to_csv("dear.csv", index=False)
    assert not {"days_since_first", "count", "amount_sum"} & shifted("new.csv")
    assert "amount_mean" in shifted("dear.csv")
