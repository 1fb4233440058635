import numpy as np
import pandas as pd
import pytest
from pytest import approx

from engine.data.checks.finding import Severity
from engine.data.selection import ColumnSet, ScoreColumn
from engine.stats.metrics import AUC
from engine.storage.project import Project
from engine.storage.project_file import open_project, save_project
from engine.validation import schemes
from engine.validation.checked_plan import check_plan
from engine.validation.edits import apply_remedy
from engine.validation.plan import AUTOMATIC, Scheme
from tests import tables
from tests.benchmarks.automatic import CLEAN
from tests.support import InProcess, analysed, blobs, codes, reviewed, sites


def automatic(frame, **more):
    return reviewed(frame, scheme=AUTOMATIC, **more)


def auc(frame, key, scheme):
    analysis = analysed(InProcess(), frame, [key], scheme=scheme)
    return next(e for e in analysis.ranked if e.result.key == key).score(AUC).value


def why(checked):
    return schemes.why(checked.plan, checked.scheme, checked.findings)


def warnings(checked):
    return {each.code for each in checked.findings if each.severity == Severity.WARNING}


def smote(seed=0, **more):
    return tables.oversampled(tables.measured(seed, signal=0, shift=-1.8, **more), seed)


def stamped():
    frame = tables.copied(0, 5)
    frame.insert(0, "logged", np.random.default_rng(0).uniform(0, 1000, len(frame)).round(3))
    return frame


@pytest.mark.parametrize(("rows", "repeats"), [(1000, 5), (1001, 3), (4000, 2), (4001, 1)])
def test_small_tables_get_repeats(automatic_repeats, rows, repeats):
    assert automatic(tables.measured(0, rows)).scheme == Scheme("k-fold", 10, repeats)


def test_repeats_count_subjects_and_give_way_to_the_user(automatic_repeats):
    frame = tables.visits(0, 300, 5)
    assert automatic(frame).scheme == Scheme("grouped", 10, 5, by="patient")
    asked = reviewed(frame, scheme=Scheme("auto", 4, 2))
    assert asked.scheme == Scheme("grouped", 4, 2, by="patient") and len(asked.folds) == 8
    assert automatic(tables.visits(0, 6, 10)).scheme == Scheme("grouped", 6, 1, by="patient")


@pytest.mark.parametrize("make", CLEAN.values(), ids=list(CLEAN))
def test_a_clean_table_is_not_punished(make):
    for seed in range(3):
        checked = automatic(make(seed))
        assert checked.scheme == Scheme() and not checked.problem.set_aside
        assert set(checked.problem.unused) <= {"id"} and not warnings(checked)
    assert "found no copies" in why(checked)


def test_tight_classes_and_grids_are_not_taken_for_copies_or_blends():
    grid = pd.DataFrame(np.indices((16, 16, 3)).reshape(3, -1).T * 1.25).add_prefix("x")
    grid["y"] = np.where(grid.x0 + grid.x1 > 22, "a", "b")
    for frame in (blobs(list("abcdefghijklmnop"), 12), grid):
        checked = automatic(frame)
        assert checked.scheme == Scheme() and len(checked.problem) == len(frame)


@pytest.mark.parametrize(
    ("frame", "key", "code"),
    [
        (tables.copied(0, 5), "tree", "duplicates"),
        (tables.copied(0, 5, jitter=0.03), "tree", "duplicates"),
        (stamped(), "tree", "duplicates"),
        (tables.notes(0), "logistic", "duplicates"),
        (smote(), "nearest-neighbours", "synthetic-rows"),
        (tables.visits(0, 100), "nearest-neighbours", "repeated-subjects"),
        (tables.drifting(0, rate=5), "logistic", "date"),
    ],
    ids=["copies", "jitter", "stamps", "texts", "smote", "visits", "drift"],
)
def test_noise_scores_as_noise_unless_a_method_is_named_and_then_it_is_doubted(frame, key, code):
    assert auc(frame, key, Scheme()) > 0.68
    assert auc(frame, key, AUTOMATIC) == approx(0.5, abs=0.11)
    named, chosen = reviewed(frame), automatic(frame)
    assert named.scheme == Scheme() and len(named.problem) == len(frame) and not why(named)
    assert warnings(named) == {code} and not warnings(chosen) and code in codes(chosen)
    doubt = next(each for each in named.findings if each.severity == Severity.WARNING)
    assert not warnings(
        check_plan(named.problem.source, apply_remedy(named.plan, doubt.remedies[0]))
    )


def test_a_few_copies_are_kept_together():
    frame = tables.measured(0, 1000)
    checked = automatic(pd.concat([frame, frame[:3]]))
    assert (checked.folds.groups[:3] == checked.folds.groups[1000:]).all()
    assert why(checked).endswith("since 3 rows are copies of others.")


def test_a_class_that_was_copied_among_few_categories_is_found():
    frame = tables.categories(1, 600, 5).assign(y=np.resize(["yes", *["no"] * 9], 600))
    assert automatic(frame).scheme.key == "k-fold"
    assert automatic(pd.concat([frame, *[frame[frame.y == "yes"]] * 6])).scheme.key == "grouped"


@pytest.mark.parametrize(("columns", "places"), [(4, 3), (5, 2), (40, 12)])
def test_just_the_synthetic_rows_are_set_aside(columns, places):
    real = tables.measured(1, columns=columns, shift=-2, places=places)
    checked = automatic(tables.oversampled(real, 1, places))
    assert len(set(checked.problem.rows) ^ set(range(400))) <= (0 if places > 3 else 10)
    assert checked.plan.positive == "yes" and "synthetic rows" in why(checked)


def test_the_date_stays_an_input_only_where_the_calendar_foretells():
    assert automatic(tables.drifting(1, 1500)).problem.unused == ("seen",)
    both = automatic(tables.drifting(1, 1500, weekend=2))
    assert both.scheme == Scheme("time-ordered", 5, by="seen") and not both.problem.unused
    assert automatic(tables.drifting(1, 1500, rate=0, weekend=2)).scheme == Scheme()


def test_a_date_of_birth_is_no_clock_and_a_row_without_a_date_is_not_tested():
    frame = tables.drifting(0)
    assert automatic(frame.rename(columns={"seen": "date of birth"})).scheme == Scheme()
    frame.loc[590:, "seen"] = None
    checked = automatic(frame)
    assert checked.scheme.key == "time-ordered" and checked.folds.rows.max() == 589


def test_subjects_keep_to_one_period_or_else_are_grouped_without_the_date(tmp_path):
    frame = tables.drifting(0, 1200, rate=5)
    brief = frame.assign(patient=[f"P{row // 3:04}" for row in range(1200)])
    analysis = analysed(InProcess(), brief, target="y", scheme=AUTOMATIC)
    run = analysis.run
    assert run.scheme.key == "time-ordered"
    for fold in range(5):
        assert set(brief.patient[run.folds.train(fold)]).isdisjoint(
            brief.patient[run.folds.test(fold)]
        )
    save_project(Project(run.problem.source, run.plan).with_run(run), tmp_path / "a.foldwise")
    again = open_project(tmp_path / "a.foldwise").run
    assert again.plan.scheme == AUTOMATIC and again.scheme == run.scheme
    assert (again.folds.groups == run.folds.groups).all()
    followed = automatic(
        frame.assign(patient=[f"P{row % 300:04}" for row in range(1200)]), target="y"
    )
    assert followed.scheme == Scheme("grouped", by="patient") and "seen" in followed.problem.unused


def test_drift_is_seen_in_a_few_subjects_that_are_followed_throughout():
    frame = tables.drifting(0, 1200, rate=5).assign(patient=np.arange(1200) % 60 // 2)
    assert "seen" in automatic(frame, target="y").problem.unused


def test_dated_visits_without_drift_are_only_grouped():
    chosen = {automatic(tables.dated_visits(seed)).scheme.key for seed in range(15)}
    assert chosen == {"grouped"}


def test_the_column_of_groups_is_no_input_unless_insisted_on():
    frame, scheme = sites(4, 60), Scheme("grouped", 4, by="site")
    assert automatic(frame).scheme == Scheme()
    assert reviewed(frame, scheme=scheme).problem.unused == ("site",)
    for selection in ({"included": ("site",)}, {"column_sets": (ColumnSet("a", ("site", "x")),)}):
        assert "site" not in reviewed(frame, scheme=scheme, selection=selection).problem.unused


def test_subjects_are_found_whatever_their_column_is_called():
    frame = tables.visits(0).drop(columns="age")
    names = {each: "".join("abcdefghij"[int(d)] for d in each[1:]) for each in frame.patient}
    frame = frame.assign(patient=frame.patient.map(names)).rename(columns={"patient": "who"})
    frame.loc[::7, "y"] = "yes"
    assert automatic(frame.sample(frac=1, random_state=0)).scheme == Scheme("grouped", by="who")


def test_scores_alone_are_tested_by_subject():
    checked = automatic(tables.visits(0), keys=(), selection={"scores": (ScoreColumn("x0"),)})
    assert checked.scheme == Scheme("all", by="patient") and checked.folds.groups.max() == 59
