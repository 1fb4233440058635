"""The list, the gain and the separate test, from the command line."""

import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine.common.table import Field, Table
from engine.reporting.writers.csv_file import write_csv
from engine.storage.project_file import open_project
from tests.support import FIXTURES, blobs, patients, people

QUICK = "--classifiers logistic --folds 3"


@pytest.fixture
def model(foldwise):
    foldwise(f"run a.csv {QUICK} --save-model m")
    people(90, 1).drop(columns="left").to_csv("new.csv", index=False)


def codes(answer):
    return [each["code"] for each in answer["findings"]]


def unlearnable(rows=400):
    frame = people(rows, 2)
    return frame.assign(left=np.random.default_rng(0).permutation(frame.left))


def test_the_top_is_kept_with_its_reasons(foldwise, model):
    answer = foldwise("predict m new.csv --out all.csv --json")
    whole = pd.read_csv("all.csv")
    assert answer["expected"]["Yes"] == pytest.approx(whole.probability_Yes.sum())
    assert foldwise("predict m new.csv --out top.csv --top 7 --reasons 2 --json")["rows"] == 90
    top = pd.read_csv("top.csv")
    assert list(top.columns) == [*whole.columns, "rank", "reason_1", "reason_2"]
    assert list(top.id) == list(whole.nlargest(7, "probability_Yes").id)
    assert list(top["rank"]) == list(range(1, 8))
    assert top.reason_1[0] == f"age is high: {top.age[0]:g}"
    foldwise("predict m new.csv --out why.csv --reasons 1")
    why = pd.read_csv("why.csv")
    assert list(why.id) == list(whole.id)
    assert list(why["rank"]) == list(whole.probability_Yes.rank(ascending=False))


def test_a_workbook_says_where_its_list_came_from(foldwise, model):
    foldwise("predict m new.csv --out top.xlsx --top 5")
    sheets = pd.read_excel("top.xlsx", sheet_name=None, engine="calamine")
    assert list(sheets) == ["Predictions", "About"] and len(sheets["Predictions"]) == 5
    about = dict(sheets["About"].to_numpy())
    assert (about["Model"], about["Training data"]) == ("Logistic regression", "a.csv, 240 people")
    assert about["Threshold"] == "0.5, for “Yes” (people who left)"
    assert about["Date"] == datetime.date.today().isoformat()


def test_the_gain_is_that_of_the_top_held_out_rows(foldwise):
    money = "--case-value 300 --action-cost 20 --success 0.3"
    answer = foldwise(f"run a.csv {QUICK} --budget 40 {money} --save p.foldwise --json")
    baseline, action = (each["action"] for each in answer["results"])
    work = open_project(Path("p.foldwise"))
    caught = work.run.y_true[np.argsort(-work.run.results[1].predictions[:, 1])[:40]].sum()
    assert (action["acted"], action["caught"]) == (40, caught)
    assert action["gain"] == pytest.approx(caught * 90 - 800)
    assert action["gain_interval"][0] < action["gain"] < action["gain_interval"][1]
    assert baseline["caught"] == pytest.approx(40 * work.run.y_true.mean())
    assert work.cost_benefit.case_value == 300
    assert "Acting on the top 240 people of 240" in foldwise("run p.foldwise --budget 999")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run a.csv --case-value 5", "needs --budget"),
        ("run a.csv --budget 0", "1 or more"),
        ("run a.csv --budget 5 --success 30", "from 0 to 1"),
        ("run a.csv --budget 5 --action-cost nan", "0 or more"),
        ("run a.csv --test nowhere.csv", "nowhere.csv"),
        ("run a.csv --test new.csv --save new.csv", "would replace"),
        (f"run a.csv {QUICK} --test new.csv", "needs the outcomes"),
        ("predict m new.csv --out o.csv --top 0", "1 or more"),
    ],
)
def test_senseless_flags_are_refused(foldwise, line, message):
    people(20).drop(columns="left").to_csv("new.csv", index=False)
    if line.startswith("predict"):
        foldwise(f"run a.csv {QUICK} --save-model m")
    assert message in foldwise(line, 2)


def test_many_classes_are_ranked_by_the_one_that_is_named(foldwise):
    blobs(["a", "b", "c"]).to_csv("b.csv", index=False)
    assert "--rank-by" in foldwise(f"run b.csv {QUICK} --budget 5", 2)
    answer = foldwise(f"run b.csv {QUICK} --budget 5 --rank-by c --save-model m --json")
    assert answer["results"][1]["action"]["caught"] == 5
    foldwise("predict m b.csv --out o.csv --top 5 --rank-by B --reasons 9")
    assert set(pd.read_csv("o.csv").y) == {"b"}


def test_every_classifier_is_tested_and_the_project_keeps_it(foldwise):
    frame = people(150, 5)
    frame.insert(1, "day", pd.date_range("2024-01-01", periods=150).strftime("%Y-%m-%d"))
    frame.to_csv("t.csv", index=False)
    flags = "--classifiers logistic,naive-bayes --folds 3 --save p.foldwise --save-model m"
    test = foldwise(f"run a.csv {flags} --test t.csv --json")["test"]
    assert (test["rows"], test["findings"]) == (150, [])
    by_key = {each["classifier"]: each for each in test["results"]}
    assert set(by_key) == {"baseline", "logistic", "naive-bayes"}
    alone = foldwise("predict m t.csv --out o.csv --json")["results"][1]
    assert alone == by_key[alone["classifier"]]
    scored = pd.read_csv("o.csv")
    assert alone["auc"] == pytest.approx(roc_auc_score(scored.left, scored.probability_Yes))
    february = scored[scored.day.str.startswith("2024-02")]
    month = alone["by_month"][1]
    assert (month["period"], month["rows"]) == ("2024-02", 29)
    assert month["auc"] == pytest.approx(roc_auc_score(february.left, february.probability_Yes))
    Path("t.csv").unlink()
    assert foldwise("run p.foldwise --json")["test"] == test
    assert foldwise("run p.foldwise --seed 4 --json")["test"]["rows"] == test["rows"]


def test_each_column_set_is_tested_with_its_own_columns(foldwise):
    people(200, 3).to_csv("t.csv", index=False)
    sets = "--column-set idle spend --column-set both spend,age"
    test = foldwise(f"run a.csv {QUICK} {sets} --test t.csv --json")["test"]
    aucs = {each["classifier"]: each["auc"] for each in test["results"]}
    assert aucs["logistic@idle"] < 0.62 < 0.75 < aucs["logistic@both"]


def test_a_real_fall_is_the_headline(foldwise, model):
    unlearnable().to_csv("t.csv", index=False)
    answer = foldwise("predict m t.csv --out o.csv --json")
    assert codes(answer) == ["worse-than-validated", "miscalibrated"]
    assert answer["verdict"]["text"].startswith("Logistic regression does worse here")
    assert codes(foldwise(f"run a.csv {QUICK} --test t.csv --json")["test"]) == codes(answer)


def test_shifted_columns_and_training_rows_are_found(foldwise, model):
    frame = people(300, 5).drop(columns="left")
    frame.assign(spend=np.where(frame.index % 2, np.nan, frame.spend)).to_csv("s.csv", index=False)
    (drift,) = foldwise("predict m s.csv --out o.csv --json")["findings"]
    assert (drift["code"], drift["columns"]) == ("drift", ["spend"])
    pd.concat([people()[:30], people(100, 6)]).to_csv("t.csv", index=False)
    (seen,) = foldwise("predict m t.csv --out o.csv --json")["findings"]
    assert seen["code"] == "training-rows" and "of these 130 rows" in seen["message"]


def test_a_test_counts_groups_where_it_has_them(foldwise):
    patients(40, 6).to_csv("g.csv", index=False)
    foldwise(f"run g.csv {QUICK} --scheme grouped --by patient --save-model m")
    patients(30, 20, seed=1).to_csv("with.csv", index=False)
    patients(30, 20, seed=1).drop(columns="patient").to_csv("without.csv", index=False)
    grouped = foldwise("predict m with.csv --out o.csv --json")
    plain = foldwise("predict m without.csv --out o.csv --json")
    widths = [np.ptp(each["results"][1]["auc_interval"]) for each in (grouped, plain)]
    assert widths[0] > 3 * widths[1] and "30 groups" in grouped["notes"]
    assert "uncounted-groups" in codes(plain) and "uncounted-groups" not in codes(grouped)


def test_a_model_of_format_1_still_ranks_and_says_what_it_cannot_show(foldwise):
    old, new = (FIXTURES / "version-1" / name for name in ("logistic.foldwise-model", "new.csv"))
    answer = foldwise(f"predict {old} {new} --out o.csv --top 3 --json")
    assert len(pd.read_csv("o.csv")) == 3 and "earlier release" in answer["limits"]


def test_numbers_and_awkward_text_survive_in_csv(tmp_path):
    numbers = np.array([0.1, 1 / 3, 12345678901.5, 1e-7, -2.0, np.nan])
    texts = ["a,b", 'say "x"', "two\nlines", " =1+1", "-5", "東京"]
    write_csv(Table("", [Field("n", numbers, str), Field("t,", texts)]), tmp_path / "a.csv")
    back = pd.read_csv(tmp_path / "a.csv", dtype=str, keep_default_na=False)
    assert list(back.n) == ["0.1", "0.3333333333333333", "12345678901.5", "1e-07", "-2", ""]
    assert list(back["t,"]) == [*texts[:3], "' =1+1", *texts[4:]]
