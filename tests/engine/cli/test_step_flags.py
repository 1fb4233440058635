"""Steps on the command line, in projects, and repeated by a saved model."""

import json
import zipfile
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.cli import dispatch
from engine.data.problem import build_problem
from engine.storage.codec import from_json
from engine.storage.migrations.project_1 import migrate_plan
from engine.storage.project_file import open_project
from engine.validation.plan import Plan
from tests.support import FIXTURES, blobs, dataset_of, people

QUICK = ("--classifiers", "logistic", "--folds", "3")
MENDING = (
    *("--rename", "age", "years", "--blank", "years", "999"),
    *("--recode", "plan", "bsic", "basic", "--recode", "left", "1", "gone"),
    *("--formula", "rate", "[spend] / [years]", "--where", "AND([years] >= 40, [years] <= 60)"),
)
FEES = "plan,fee,support\nbasic,5,mail\nplus,7,phone\npro,12,phone\n"


@pytest.fixture
def foldwise(pool, monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(dispatch, "Pool", lambda *_: pool)
    monkeypatch.chdir(tmp_path)

    def command(*arguments, fails=False):
        status = dispatch.run_command([*arguments, "--json"])
        out, err = capsys.readouterr()
        assert status == (2 if fails else 0), err
        return err if fails else json.loads(out)

    return command


def raw(rows=240, seed=0):
    frame = people(rows, seed).replace({"left": {"Yes": 1, "No": 0}})
    frame.loc[::17, "age"] = 999
    frame.loc[frame.index[frame.plan == "basic"][:3], "plan"] = "bsic"
    return frame


def mended(frame):
    """By pandas, as MENDING does it, less the filter."""
    frame = frame.rename(columns={"age": "years"}).replace({"years": {999: np.nan}})
    frame = frame.replace({"plan": {"bsic": "basic"}, "left": {1: "gone"}})
    return frame.assign(rate=frame.spend / frame.years)


def written(name, frame):
    frame.to_csv(name, index=False)
    return name


def predicted(foldwise, model, file, *flags):
    answer = foldwise("predict", model, file, "--out", "p.csv", *flags)
    return answer, pd.read_csv("p.csv")


def found(answer):
    return {each["code"]: each for each in answer["findings"]}


def test_steps_give_the_results_and_the_model_of_a_table_mended_by_hand(foldwise):
    clean = mended(raw())
    by_hand = written("clean.csv", clean[clean.years.between(40, 60)])
    expected = foldwise("run", by_hand, "--target", "left", *QUICK, "--save-model", "clean")
    answer = foldwise("run", written("a.csv", raw()), *MENDING, *QUICK, "--save-model", "m")
    assert [each["name"] for each in answer["columns"]] == ["id", "years", "plan", "spend", "rate"]
    assert (answer["target"], answer["classes"]) == ("left", expected["classes"])
    assert answer["results"][1]["auc"] == approx(expected["results"][1]["auc"])
    assert [each["changed"] for each in answer["steps"]][1:3] == [15, 3]

    new = raw(60, 1)
    theirs = predicted(foldwise, "clean", written("mended.csv", mended(new)))[1]
    answer, ours = predicted(foldwise, "m", written("new.csv", new))
    assert ours.probability_gone.tolist() == approx(theirs.probability_gone.tolist(), abs=1e-6)
    assert ours.iloc[:, :5].equals(pd.read_csv("new.csv"))
    inside = mended(new).years.between(40, 60)
    assert "unseen-category" not in found(answer)
    assert f"{sum(~inside)} rows are outside" in found(answer)["outside-filter"]["message"]
    assert np.sum(answer["results"][1]["confusion"]) == sum(inside)

    for variant in (new.drop(columns="left"), new.rename(columns={"age": "Years"}).assign(left="")):
        answer, table = predicted(foldwise, "m", written("other.csv", variant))
        assert "results" not in answer and table.probability_gone.equals(ours.probability_gone)
    for row in (0, int(np.argmax(new.plan == "bsic"))):
        alone = predicted(foldwise, "m", written("one.csv", new[row : row + 1]))[1]
        assert alone.probability_gone[0] == approx(ours.probability_gone[row], abs=1e-6)
    assert "training-rows" in found(predicted(foldwise, "m", "a.csv")[0])
    lacking = written("lacking.csv", new.drop(columns="age"))
    assert "needs “age”" in foldwise("predict", "m", lacking, "--out", "p.csv", fails=True)


def test_a_model_needs_only_what_its_inputs_are_made_from(foldwise):
    frame = people().assign(site=["x", "y", "z"] * 80, born="1980-05-17")
    frame["seen"] = pd.date_range("2020-01-13", periods=240, freq="20D").strftime("%d/%m/%Y")
    foldwise(
        *("run", written("a.csv", frame), "--target", "left", *QUICK, "--save-model", "m"),
        *("--formula", "days", "DAYS([seen], [born])", "--formula", "idle", "LEN([id])"),
        *("--where", '[site] <> "z"', "--exclude", "site", "--exclude", "seen"),
    )
    whole = predicted(foldwise, "m", "a.csv")[1]
    assert frame.seen[1] == "02/02/2020" and frame.seen[4] == "02/04/2020"
    answer, one = predicted(
        foldwise, "m", written("b.csv", frame.drop(columns=["id", "site"])[4:5])
    )
    assert one.probability_Yes[0] == approx(whole.probability_Yes[4], abs=1e-6)
    assert "unchecked-filter" in found(answer) and "outside-filter" not in found(answer)


def test_words_that_a_formula_joins_are_learned_from_and_repeated(foldwise):
    frame = people()
    mood = np.where(frame.left == "Yes", "slow and rude", "quick and kind")
    mood[::5] = "much as usual"
    frame.insert(1, "title", [f"the help was {each} on visit {n}" for n, each in enumerate(mood)])
    steps = ("--formula", "story", '[title] & " with " & [plan]', "--exclude", "title")
    answer = foldwise("run", written("a.csv", frame), *steps, *QUICK, "--save-model", "m")
    assert answer["columns"][-1] == {"name": "story", "kind": "text", "used": True, "missing": 0}
    whole = predicted(foldwise, "m", "a.csv")[1]
    one = predicted(foldwise, "m", written("b.csv", frame[1:2]))[1]
    assert one.probability_Yes[0] == approx(whole.probability_Yes[1], abs=1e-6)


def test_a_cut_target_with_a_class_set_aside_is_repeated(foldwise):
    steps = ("--cut", "age", "45; 55", "--where", '[age] <> "45 to under 55"')
    foldwise(
        "run", written("a.csv", people()), *steps, "--target", "age", *QUICK, "--save-model", "m"
    )
    new = people(50, 1)
    new.loc[:4, "age"] = np.nan
    answer, table = predicted(foldwise, "m", written("new.csv", new))
    middle = sum(new.age.between(45, 55, "left"))
    assert len(table) == 50 and f"{middle} rows are" in found(answer)["outside-filter"]["message"]
    assert np.sum(answer["results"][1]["confusion"]) == 45 - middle


def test_joined_and_appended_files_are_in_the_project_and_not_in_the_model(foldwise):
    Path("fees.csv").write_text(FEES)
    files = ("--append", written("more.csv", people(40, 2)), "--join", "fees.csv", "plan")
    run = ("run", written("a.csv", people()), *files, "--formula", "cost", "[fee] * [age]", *QUICK)
    for name in ("fees.csv", "more.csv"):
        assert "would replace" in foldwise(*run, "--save", name, fails=True)
    first = foldwise(*run, "--save", "p.foldwise", "--save-model", "m")
    assert (first["rows"], first["target"]) == (280, "left")
    with zipfile.ZipFile("m") as model:
        assert str(Path.cwd()).encode() not in model.read("manifest.json")
        assert not [name for name in model.namelist() if name.endswith(".parquet")]

    new = people(20, 3)
    file = written("new.csv", new)
    assert "--join FILE plan" in foldwise("predict", "m", file, "--out", "p.csv", fails=True)
    looked_up = predicted(foldwise, "m", file, "--join", "fees.csv", "plan")[1]
    merged = written("merged.csv", new.merge(pd.read_csv("fees.csv"), how="left"))
    assert predicted(foldwise, "m", merged)[1].probability_Yes.equals(looked_up.probability_Yes)
    Path("few.csv").write_text(FEES.removesuffix("pro,12,phone\n"))
    assert "join" in found(predicted(foldwise, "m", file, "--join", "few.csv", "plan")[0])
    over = ("predict", "m", file, "--join", "few.csv", "plan", "--out", "few.csv")
    assert "would replace" in foldwise(*over, fails=True)

    for name in ("a.csv", "more.csv", "fees.csv"):
        Path(name).unlink()
    assert foldwise("run", "p.foldwise") == first
    again = foldwise("run", "p.foldwise", "--seed", "1", "--save", "p.foldwise")
    assert again["columns"] == first["columns"]
    repeated = foldwise("run", file, "--plan", "p.foldwise", "--join", "few.csv", "plan")
    assert len(repeated["steps"]) == 3 and "join" in found(repeated)


def test_classes_from_another_file_are_not_needed_to_predict(foldwise):
    frame = people()
    classes = ("--join", written("classes.csv", frame[["id", "left"]]), "id")
    file = written("a.csv", frame.drop(columns="left"))
    foldwise("run", file, *classes, "--target", "left", *QUICK, "--save-model", "m")
    assert "results" not in predicted(foldwise, "m", file)[0]
    assert "training-rows" in found(predicted(foldwise, "m", file, *classes)[0])


def test_new_data_in_two_files_is_joined_for_any_model(foldwise):
    frame = people()
    foldwise("run", written("a.csv", frame), *QUICK, "--save-model", "m")
    whole = predicted(foldwise, "m", "a.csv")[1]
    parts = (
        written("b.csv", frame.drop(columns="age")),
        written("c.csv", frame[["id", "age"]][::-1]),
    )
    joined = predicted(foldwise, "m", parts[0], "--join", parts[1], "id")[1]
    assert joined.probability_Yes.equals(whole.probability_Yes)


def test_a_model_of_a_turned_table_takes_cases_either_way(foldwise):
    frame = blobs(["ill", "well"]).round(3).rename(index="S{}".format).rename_axis("gene")
    frame.T.rename_axis("gene").to_csv("a.csv")
    answer = foldwise("run", "a.csv", "--transpose", *QUICK, "--save-model", "m")
    assert answer["classes"] == {"ill": 20, "well": 20}
    frame.to_csv("rows.csv")
    in_rows = predicted(foldwise, "m", "rows.csv")[1]
    assert predicted(foldwise, "m", "a.csv")[1].probability_ill.equals(in_rows.probability_ill)


def test_flags_apply_in_the_order_typed(foldwise):
    file = written("a.csv", people().assign(code=[-1, 2, 3] * 80)[["code", "age", "left"]])
    blank, formula = ("--blank", "code", "-1"), ("--formula", "minus", "-[code]")
    for flags, missing in (((*blank, *formula), 80), ((*formula, *blank), 0)):
        assert foldwise("inspect", file, *flags)["columns"][-1]["missing"] == missing
    assert "Did you mean [age]" in foldwise("inspect", file, "--where", "[aeg] > 1", fails=True)


def test_reports_and_methods_list_the_steps(foldwise):
    foldwise("run", written("a.csv", raw()), *MENDING, *QUICK, "--out", "out")
    paragraphs = [each.text for each in docx.Document("out/report.docx").paragraphs]
    assert "2. In “years”, mark “999” as blank (15 rows changed)." in paragraphs
    methods = paragraphs[paragraphs.index("5. Methods") + 1]
    assert "change “bsic” to “basic”" in methods and "“years” is from 40 to 60" in methods


def old_selection(**settings):
    with zipfile.ZipFile(FIXTURES / "version-1" / "project.foldwise") as archive:
        plan = json.loads(archive.read("manifest.json"))["plan"]
    plan["selection"] |= {"filters": [], "scores": []} | settings
    return from_json(migrate_plan(plan), Plan).selection


def old_filter(column, values=None, least=None, most=None):
    return {"column": column, "values": values, "least": least, "most": most}


def test_format_1s_cuts_merges_dropped_classes_and_filters_become_steps():
    frame = people().assign(day=pd.date_range("2020-01-01 18:00", periods=240), n=[1, 2, 3] * 80)
    frame.loc[::9, "plan"] = None
    selection = old_selection(
        target="age",
        cuts=[40, 50, 60],
        dropped=["40 to under 50"],
        merges=[["Under 40", "far"], ["60 or more", "far"]],
        filters=[
            old_filter("plan", ["basic", "pro", ""]),
            old_filter("n", ["1", "3"]),
            old_filter("day", None, 18262 + 10, 18262 + 200 + 1 - 1e-5),
            old_filter("spend", None, 5.5, 300),
        ],
    )
    problem = build_problem(dataset_of(frame), selection)
    kept = ~frame.age.between(40, 50, "left") & (frame.plan != "plus") & (frame.n != 2)
    kept &= frame.spend.between(5.5, 300) & frame.index.isin(range(10, 201))
    assert problem.rows.tolist() == frame.index[kept].tolist()
    assert problem.classes == ("far", "50 to under 60")
    assert problem.y_true.tolist() == frame.age[kept].between(50, 60, "left").tolist()


def test_the_stored_project_of_format_1_poses_its_stored_rows():
    work = open_project(FIXTURES / "version-1" / "project.foldwise")
    (step,) = work.plan.selection.steps
    assert step.describe() == "Keep rows where “age” is from 30 to 80"
    assert (
        build_problem(work.dataset, work.plan.selection).rows.tolist()
        == work.run.problem.rows.tolist()
    )


def test_a_model_that_joins_by_two_keys_looks_new_rows_up_by_both(foldwise):
    frame = people().assign(year=[2020, 2021, 2021] * 80)
    fees = frame[["plan", "year"]].drop_duplicates()
    fees["fee"] = np.arange(len(fees)) ** 2
    join = ("--join", written("fees.csv", fees), "plan,year")
    foldwise("run", written("a.csv", frame), *join, "--target", "left", *QUICK, "--save-model", "m")
    new = frame.head(20)
    looked_up = predicted(foldwise, "m", written("new.csv", new), *join)[1]
    merged = predicted(foldwise, "m", written("merged.csv", new.merge(fees, how="left")))[1]
    assert looked_up.probability_Yes.equals(merged.probability_Yes)
