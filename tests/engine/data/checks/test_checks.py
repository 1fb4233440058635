import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from engine.common.errors import InputError
from engine.data.checks.finding import Severity
from engine.data.steps.cut import Cut
from engine.data.steps.keep import Keep
from engine.data.steps.recode import one_vs_rest
from engine.data.target import ContinuousTarget, guess_target, parse_cuts
from engine.stats.metrics import AUC
from engine.validation.checked_plan import check_plan
from engine.validation.edits import add_step, apply_remedy
from tests.support import analysed, blobs, codes, dataset_of, noise, people, read_shared, reviewed


def used(checked):
    return [column.name for column in checked.problem.inputs]


def after_remedy(checked, code, which=0):
    return check_plan(
        checked.problem.dataset, apply_remedy(checked.plan, codes(checked)[code].remedies[which])
    )


def test_a_clean_file_raises_nothing():
    assert reviewed(people().drop(columns="id")).findings == ()


@pytest.mark.parametrize(
    "ids", [np.arange(200), 1000 + 7 * np.arange(200), [f"r{n}" for n in range(200)]]
)
def test_a_row_number_in_sorted_noise_is_left_out(pool, ids):
    frame = noise().sort_values("y")
    frame.insert(0, "n", ids)
    checked = reviewed(frame)
    assert set(codes(checked)) >= {"identifier", "sorted-by-target"} and "n" not in used(checked)
    assert 0.35 < analysed(pool, frame, ["tree"]).ranked[0].value(AUC) < 0.65
    assert "n" in used(after_remedy(checked, "identifier"))


def test_twenty_thousand_text_ids_are_kept_but_not_fitted():
    checked = reviewed(people(20_000))
    assert "id" not in used(checked)
    assert checked.problem.column("id").text(5).startswith("C")


def test_tripled_noise_is_warned_of_and_the_remedy_works(pool):
    frame = pd.concat([noise(100)] * 3)
    checked = reviewed(frame)
    mended = after_remedy(checked, "duplicates")
    assert len(checked.problem) == 300 and "duplicates" not in codes(mended)
    assert analysed(pool, frame, ["tree"]).ranked[0].value(AUC) > 0.9
    assert analysed(pool, frame, ["tree"], scheme=mended.plan.scheme).ranked[0].value(AUC) < 0.65


def test_rows_that_must_repeat_are_no_duplicates():
    assert "duplicates" not in codes(
        reviewed((noise(600, 3).iloc[:, :3] > 0).assign(y=noise(600).y))
    )


@pytest.mark.parametrize("how", ["value", "blank", "category"])
def test_a_column_that_gives_the_target_away_is_left_out(how):
    frame = people()
    left, jitter = frame.left == "Yes", noise(240).x0
    tell = {
        "value": 20 * left + jitter,
        "blank": jitter.where(left),
        "category": np.where(left, "u", "v"),
    }
    frame.insert(1, "tell", tell[how])
    checked = reviewed(frame)
    assert codes(checked)["leak"].columns == ("tell",) and "tell" not in used(checked)
    assert used(reviewed(frame[["tell", "left"]])) == ["tell"]


def test_a_near_leak_is_named_but_used():
    frame = people(600)
    frame.insert(1, "tell", (frame.left == "Yes") ^ (np.arange(600) % 60 == 0))
    checked = reviewed(frame)
    assert "leak" in codes(checked) and "tell" in used(checked)
    assert "tell" not in used(after_remedy(checked, "leak"))


def test_iris_keeps_its_petals():
    assert len(used(reviewed(load_iris(as_frame=True).frame))) == 4


@pytest.mark.parametrize("pattern", ["S{0:02}_visit{1}", "P{0:03}"])
def test_repeated_subjects_are_offered_grouped_folds(pattern):
    frame = noise(120)
    frame.insert(0, "code", [pattern.format(*divmod(row, 4)) for row in range(120)])
    mended = after_remedy(reviewed(frame), "repeated-subjects")
    folds = mended.folds
    assert "repeated-subjects" not in codes(mended)
    assert all(not set(folds.test(f) // 4) & set(folds.train(f) // 4) for f in range(len(folds)))


def test_a_date_is_offered_time_order():
    frame = noise(120)
    frame.insert(0, "seen", pd.date_range("2024-01-01", periods=40).repeat(3))
    mended = after_remedy(reviewed(frame), "date")
    assert mended.plan.scheme.key == "time-ordered" and "date" not in codes(mended)


def test_a_rare_class_is_named_with_three_remedies():
    frame = blobs(["a", "b", "c"], 30)
    frame.loc[:1, "y"] = "odd"
    checked = reviewed(frame)
    assert "“odd” (2 rows)" in codes(checked)["rare-class"].message
    assert after_remedy(checked, "rare-class", 0).problem.classes == ("a", "b", "c")
    assert "odd or a" in after_remedy(checked, "rare-class", 1).problem.classes
    assert after_remedy(checked, "rare-class", 2).plan.scheme.folds == 2


def test_idle_and_coded_columns_and_imbalance():
    frame = noise(400, 2, labels=["a"] * 19 + ["b"])
    frame.insert(0, "same", 1)
    frame.insert(0, "sparse", frame.x0.where(frame.x1 > 1.2))
    frame.insert(0, "region", np.arange(400) % 7)
    checked = reviewed(frame)
    found = {code: finding.columns for code, finding in codes(checked).items()}
    assert found == {
        "constant": ("same",),
        "mostly-empty": ("sparse",),
        "category-codes": ("region",),
        "imbalance": ("y",),
    }
    assert after_remedy(checked, "category-codes").problem.column("region").kind == "category"


def test_a_continuous_target_is_explained_and_can_be_cut():
    with pytest.raises(ContinuousTarget, match="Cut it into classes"):
        reviewed(people(), target="age")
    problem = reviewed(
        people(), target="age", selection={"steps": (Cut("age", parse_cuts("60; 40,5")),)}
    ).problem
    assert problem.classes == ("Under 40.5", "40.5 to under 60", "60 or more")
    assert problem.counts[2] == (people().age >= 60).sum()
    with pytest.raises(InputError):
        parse_cuts("1,000")


def test_filters_merges_and_unlabelled_rows():
    frame = people()
    frame.loc[:4, "left"] = None
    rules = (Keep('ONEOF([PLAN], "Basic", "pro")'), Keep("[age] >= 45"))
    checked = reviewed(frame, selection={"steps": rules})
    assert (
        len(checked.problem)
        == (frame.left.notna() & (frame.plan != "plus") & (frame.age >= 45)).sum()
    )
    assert "5 rows with no “left” are set aside." in [each.message for each in checked.findings]
    three = reviewed(blobs([1, 2, 3]))
    assert three.problem.classes == ("1", "2", "3") and three.plan.positive is None
    step = one_vs_rest("y", ("2",), three.problem.classes)
    two = check_plan(three.problem.source, add_step(three.plan, step))
    assert (two.problem.classes, two.plan.positive) == (("Not 2", "2"), "2")


def test_one_class_is_refused_by_name():
    dataset = dataset_of(noise(labels=["a"]))
    with pytest.raises(InputError, match="“y” has only one class"):
        reviewed(dataset, target=guess_target(dataset))


@pytest.mark.parametrize(
    ("labels", "positive"),
    [(["yes", "yes", "no"], "yes"), ([1, 1, 0], "1"), (["a", "b", "b"], "a")],
)
def test_the_positive_class(labels, positive):
    assert reviewed(noise(labels=labels)).plan.positive == positive


@pytest.mark.parametrize(
    ("name", "target", "counts", "finding"),
    [
        ("benchmark/votes.csv", "party", [267, 168], ("duplicates",)),
        ("benchmark/cancer.csv", "class", [458, 241], ("identifier", "sample_code_number")),
        ("benchmark/rain.csv", "RainTomorrow", [110316, 31877], ("leak", "RISK_MM")),
        ("published/Telco-Customer-Churn.csv", "Churn", [5174, 1869], ("identifier", "customerID")),
        ("published/bank-additional.csv", "y", [3668, 451], ("missing-code", "pdays")),
        ("published/winequality-red.csv", "quality", [10, 53, 681, 638, 199, 18], ("duplicates",)),
        ("published/titanic3.xls", "survived", [809, 500], ("leak", "boat")),
        ("published/pima-indians-diabetes.csv", "Column 9", [500, 268], ("import",)),
        ("published/credit-g.arff", "class", [300, 700], None),
        ("published/mammography.csv", "Column 7", [10923, 260], ("imbalance", "Column 7")),
        ("published/CTG.xls", "NSP", [1655, 295, 176], ("leak", "CLASS")),
        ("published/bankloan.sav", "default", [517, 183], ("set-aside",)),
        ("published/diagnosis.data", "Column 7", [61, 59], ("import",)),
        ("published/parkinsons.data", "status", [48, 147], ("repeated-subjects", "name")),
    ],
)
def test_published_files(name, target, counts, finding):
    checked = reviewed(read_shared(name, "Raw Data" if "CTG" in name else None), target=target)
    found = [(each.code, *each.columns) for each in checked.findings]
    assert checked.problem.counts.tolist() == counts and not checked.error
    assert finding in found if finding else not found
    assert "physician-fee-freeze" not in checked.plan.selection.left_out


def test_subjects_are_found_whatever_their_column_is_called():
    frame = noise(60).loc[np.repeat(np.arange(60), 4)].reset_index(drop=True)
    frame.iloc[:, :5] += np.random.default_rng(1).normal(0, 0.05, (240, 5))
    checked = reviewed(frame.assign(mouse=np.repeat(np.arange(60), 4)), target="y")
    assert codes(checked)["repeated-subjects"].columns == ("mouse",)
    assert "repeated-subjects" not in codes(after_remedy(checked, "repeated-subjects"))


def test_a_column_filled_in_for_one_class_only_is_a_possible_leak():
    frame = people(400)
    frame.insert(1, "reason", np.where((frame.left == "Yes") & (frame.index % 3 == 0), "price", ""))
    finding = codes(reviewed(frame))["leak"]
    assert finding.columns == ("reason",) and "only ever filled in for “Yes”" in finding.seen


def test_copies_that_differ_only_in_their_date_are_duplicates():
    frame = pd.concat([noise(100)] * 2)
    frame.insert(0, "sent", pd.date_range("2024-01-01", periods=200))
    assert "100 rows" in codes(reviewed(frame))["duplicates"].seen


def test_following_every_remedy_comes_to_an_end():
    frame = pd.concat([people(120)] * 2).assign(day=pd.date_range("2024-01-01", periods=240))
    checked, plans = reviewed(frame, target="left"), []
    while warnings := [each for each in checked.findings if each.severity == Severity.WARNING]:
        assert checked.plan not in plans
        plans.append(checked.plan)
        checked = after_remedy(checked, warnings[0].code)
    assert plans
