import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.cli.arguments import parse
from tests.support import ROOT, blobs, noise, people


def test_inspect(foldwise):
    answer, frame = foldwise("inspect a.csv --json"), people()
    assert set(answer) == {
        "rows",
        "target",
        "classes",
        "class_shares",
        "weights",
        "columns",
        "findings",
        "scheme",
    }
    assert (answer["rows"], answer["target"], answer["classes"]) == (
        240,
        "left",
        dict(frame.left.value_counts()),
    )
    assert answer["columns"] == [
        {"name": "id", "kind": "text", "used": False, "missing": 0},
        {
            "name": "age",
            "kind": "number",
            "used": True,
            "missing": 0,
            "mean": pytest.approx(frame.age.mean()),
        },
        {"name": "plan", "kind": "category", "used": True, "missing": 0, "levels": 3},
        {
            "name": "spend",
            "kind": "number",
            "used": True,
            "missing": frame.spend.isna().sum(),
            "mean": pytest.approx(frame.spend.mean()),
        },
    ]
    assert [(each["code"], each["columns"]) for each in answer["findings"]] == [
        ("identifier", ["id"])
    ]


def test_run_gives_the_promised_json(foldwise):
    answer = foldwise("run a.csv --classifiers tree,logistic --positive no --exclude SPEND --json")
    assert [each["classifier"] for each in answer["results"]] == ["baseline", "tree", "logistic"]
    assert set(answer["results"][2]) >= {
        *(
            "accuracy",
            "auc",
            "seconds",
            "accuracy_interval",
            "auc_interval",
            "sensitivity",
            "specificity",
        ),
        *("precision", "f1", "train_accuracy", "confusion", "error"),
    }
    (cleared, flagged), _ = answer["results"][2]["confusion"]
    assert answer["results"][2]["sensitivity"] == cleared / (cleared + flagged)
    assert (answer["positive"], answer["columns"][3]["used"], answer["verdict"]["best"]) == (
        "No",
        False,
        "logistic",
    )


@pytest.mark.parametrize(
    "flags",
    [
        "holdout --test-share 0.3",
        "subsampling --repeats 3",
        "leave-one-out",
        "grouped --by plan --folds 3",
        "time-ordered --by age",
    ],
)
def test_every_scheme_runs(foldwise, flags):
    assert "Naive Bayes" in foldwise(f"run a.csv --classifiers naive-bayes --scheme {flags}")


def test_scores_alone_train_nothing(foldwise):
    assert [
        each["classifier"] for each in foldwise("run a.csv --scores age --json")["results"]
    ] == ["baseline", "age"]


def test_save_reopen_repeat_and_predict(foldwise, tmp_path):
    first = foldwise(
        "run a.csv --classifiers logistic --folds 4 --save p.foldwise --save-model "
        "m.foldwise-model --out o --json"
    )
    assert {path.name for path in (tmp_path / "o").iterdir()} > {
        "roc.svg",
        "confusion.svg",
        "report.pdf",
        "report.docx",
        "results.xlsx",
    }
    people(60, 3).to_csv("b.csv", index=False, sep=";")
    (tmp_path / "a.csv").unlink()
    assert foldwise("run p.foldwise --json") == first
    assert "By stratified 4-fold" in foldwise("run b.csv --plan p.foldwise")
    answer = foldwise("predict m.foldwise-model b.csv --out c.csv --json")
    written = pd.read_csv("c.csv")
    assert list(written)[-4:] == ["left", "prediction", "probability_No", "probability_Yes"]
    assert answer["results"][1]["accuracy"] == (written.left == written.prediction).mean()
    assert "would replace" in foldwise("predict m.foldwise-model b.csv --out b.csv", 2)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run missing.csv", "was not found"),
        ("run a.csv --target nope", "There is no column “nope”"),
        ("run a.csv --target age", "continuous"),
        ("run a.csv --positive maybe", "has no class “maybe”"),
        ("run a.csv --classifiers magic", "no classifier “magic”"),
        ("run a.csv --folds 1", "Folds must be"),
        ("run a.csv --folds 900", "too few for 900 folds"),
        ("run a.csv --scheme holdout --folds 5", "no meaning for holdout"),
        ("run a.csv --scores plan", "cannot be an existing score"),
        ("run a.csv --frobnicate", "Unrecognized"),
        ("run one.csv", "only one class"),
        ("run three.csv --scores x0", "tells two classes apart"),
        ("predict a.csv a.csv --out b.csv", "not a Foldwise model"),
    ],
)
def test_bad_input_is_one_plain_message(foldwise, line, message):
    noise(labels=["a"]).to_csv("one.csv", index=False)
    blobs(list("abc")).to_csv("three.csv", index=False)
    error = foldwise(line, 2)
    assert message in error and error.count("\n") == 1


def test_the_real_program_runs_from_any_folder_without_qt(tmp_path):
    people().to_csv(tmp_path / "a.csv", index=False)
    command = [
        sys.executable,
        "-X",
        "importtime",
        ROOT / "main.py",
        "run",
        "a.csv",
        "--scores",
        "age",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)["rows"] == 240
    assert "engine.cli" in done.stderr and "PySide6" not in done.stderr


def test_a_repeated_plan_names_the_columns_that_differ(foldwise):
    foldwise("run a.csv --classifiers logistic --save p.foldwise")
    people().rename(columns={"age": "years"}).to_csv("b.csv", index=False)
    answer = foldwise("run b.csv --plan p.foldwise --json")
    differing = [each["columns"] for each in answer["findings"] if each["code"] == "plan-columns"]
    assert differing == [["age"], ["years"]]
    assert [each["name"] for each in answer["columns"] if each["used"]] == ["plan", "spend"]


@pytest.fixture
def predicted(foldwise):
    """Fits `table`, and gives the probabilities of the new rows in `text`, and the findings."""

    def predict(table, text):
        table.to_csv("old.csv", index=False, sep=";")
        foldwise("run old.csv --classifiers logistic --folds 2 --save-model m.foldwise-model")
        Path("new.csv").write_text(text, "utf-8")
        answer = foldwise("predict m.foldwise-model new.csv --out p.csv --json")
        return list(pd.read_csv("p.csv").iloc[:, -1]), [f["code"] for f in answer["findings"]]

    return predict


def with_column(cells):
    return pd.DataFrame({"x": cells, "z": noise(240).x0, "left": people().left})


@pytest.mark.parametrize(
    ("cells", "clear", "short"),
    [
        (people().age.map("{:.0f}%".format), ["40%", "65%"], ["0.4", "0.65"]),
        (
            (pd.Timestamp("2020-01-01") + pd.to_timedelta(people().age * 9, "D")).dt.strftime(
                "%d/%m/%Y"
            ),
            ["2021-02-01", "2021-06-03"],
            ["01/02/2021", "03/06/2021"],
        ),
        (people().plan.replace({"basic": "01", "plus": "02"}), ["01", "02", "pro"], ["01", "02"]),
        (people().plan.replace({"basic": "NA"}), ["NA", "NA", "pro"], ["NA", "NA"]),
    ],
)
def test_a_short_file_is_read_as_the_training_file_was(predicted, cells, clear, short):
    clear, short = (
        predicted(with_column(cells), "x,z\n" + "".join(f"{cell},0.5\n" for cell in new))[0][:2]
        for new in (clear, short)
    )
    assert short == pytest.approx(clear)


def test_new_data_in_another_unit_is_warned_of(predicted):
    table = with_column(people().age.map("{} kg".format))
    assert "unit" in predicted(table, "x,z\n60 lb,0.5\n45 lb,0.1\n")[1]
    assert "unit" not in predicted(table, "x,z\n60 kg,0.5\n45 kg,0.1\n")[1]


@pytest.mark.parametrize("value", ["-1e9", "-[x]", "-", " -a", "-1; 0", "-h2", "a -b"])
def test_a_value_may_start_with_a_dash(value):
    arguments = parse(["run", "-a.csv", "--recode", "x", value, value, "--seed", "-3"])
    assert arguments.steps[0].values == ("x", value, value)
    assert (arguments.file.name, arguments.seed) == ("-a.csv", -3)


def test_recalibrate_brings_the_chances_to_the_new_rows(foldwise):
    foldwise("run a.csv --classifiers logistic --folds 3 --repeats 1 --save-model m")
    new = people(900, seed=7)
    new = new[(new.left == "No") | (np.arange(len(new)) % 3 == 0)]
    new.to_csv("new.csv", index=False)
    assert "would replace" in foldwise("recalibrate m new.csv --out m", 2)
    assert foldwise("recalibrate m new.csv --out n --json")["intercept"] == pytest.approx(
        -1.1, abs=0.4
    )
    expected = foldwise("predict n new.csv --out b.csv --json")["expected"]["Yes"]
    assert expected == pytest.approx((new.left == "Yes").sum(), abs=0.5)


def test_a_plan_keeps_out_a_leak_that_the_next_file_hides(foldwise):
    def used(flags):
        columns = foldwise(f"run new.csv --plan p {flags} --json")["columns"]
        return {each["name"] for each in columns if each["used"]}

    old = people()
    old.assign(state=old.left.map({"Yes": "gone", "No": "here"})).to_csv("old.csv", index=False)
    people(seed=1).assign(state=["gone", "here"] * 120).to_csv("new.csv", index=False)
    foldwise("run old.csv --target left --classifiers logistic --folds 2 --repeats 1 --save p")
    assert used("--include state") - used("") == {"state"}
