from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

from engine import workflows
from engine.monthly import renewal
from engine.monthly.newest import newest_rows
from engine.monthly.refresh import selection_of
from engine.validation.plan import Scheme
from tests.log_support import orders
from tests.monthly_support import (
    ALONE,
    first_month,
    log_plan,
    members,
    next_month,
    table_plan,
    until,
)
from tests.support import blobs, dataset_of

OLD = members(600, 0)


@pytest.fixture
def project(tmp_path):
    return first_month(OLD, tmp_path / "members.csv", table_plan())


@pytest.mark.parametrize(
    ("change", "grounds"),
    [
        ({}, ["as-good"]),
        ({"turn": 1}, ["ranks-better"]),
        ({"shift": 1.3}, ["better-chances", "chances-off"]),
    ],
)
def test_it_renews_for_a_change_in_ranking_or_in_chances_and_not_without(project, change, grounds):
    advice = next_month(project, pd.concat([OLD, members(800, 1, month=2, **change)])).advice
    assert advice.ground in grounds and advice.trial.n_rows == 400


def test_the_test_is_of_the_newest_rows_wherever_they_are_in_the_file(project):
    newest = members(300, 2, month=3)
    frame = pd.concat([newest, OLD, members(300, 1, month=2)]).sample(frac=1, random_state=0)
    refresh = next_month(project, frame)
    found = newest_rows(project.run, refresh.checked)
    assert set(frame.id[found.is_test]) == set(newest.id)
    assert not (found.is_training & found.is_test).any()
    selection = selection_of(project)
    model = workflows.fit(selection.analysis, "logistic", *ALONE)
    rows = dataset_of(newest.to_csv(index=False))
    chances = workflows.predict(model, rows, *ALONE).predictions.probabilities[:, 1]
    assert refresh.advice.trial.old_auc == approx(roc_auc_score(newest.left, chances))


def test_new_rows_that_are_sorted_by_class_still_give_a_fair_test(tmp_path):
    old, new = (each.drop(columns="joined") for each in (OLD, members(600, 1)))
    project = first_month(old, tmp_path / "a.csv", table_plan())
    assert next_month(project, pd.concat([old, new.sort_values("left")])).advice.ground == "as-good"


def test_a_few_new_rows_tell_nothing_and_it_says_how_many_would(project):
    advice = next_month(project, pd.concat([OLD, members(30, 1, month=2)])).advice
    assert (advice.ground, advice.n_new, advice.is_to_renew) == ("too-few", 30, False)
    assert next_month(project, pd.concat([OLD, members(advice.n_needed, 1, month=2)])).advice.trial


def test_corrected_rows_are_not_new(project):
    advice = next_month(project, OLD.assign(a=OLD.a + 1)).advice
    assert (advice.ground, advice.n_corrected) == ("corrected", 600)


def test_an_id_that_only_numbers_the_rows_does_not_make_them_old(tmp_path):
    old, new = (members(600, n).assign(id=range(1, 601)).drop(columns="joined") for n in (0, 1))
    project = first_month(old, tmp_path / "a.csv", table_plan())
    assert next_month(project, new).advice.trial.n_rows == 300


def test_under_groups_no_subject_is_both_learned_from_and_tested(tmp_path):
    old, new = OLD.assign(id=np.arange(600) // 3), members(900, 1).assign(id=np.arange(900) // 3)
    plan = replace(table_plan(), scheme=Scheme("grouped", 3, by="id"))
    project = first_month(old, tmp_path / "a.csv", plan)
    frame = pd.concat([old, new.assign(id=new.id + 100)])
    refresh = next_month(project, frame)
    found = newest_rows(project.run, refresh.checked)
    assert set(frame.id[found.is_test]).isdisjoint(frame.id[found.is_training])
    assert refresh.advice.trial.n_units == frame.id[found.is_test].nunique()


def test_many_classes_are_tested_and_a_new_class_needs_a_new_model(tmp_path):
    frame = blobs(("a", "b", "c"), 120)
    project = first_month(frame[:150], tmp_path / "a.csv", table_plan(target="y"))
    assert next_month(project, frame).advice.ground == "as-good"
    advice = next_month(project, pd.concat([frame, blobs(("d",), 30)])).advice
    assert advice.is_to_renew and not advice.can_be_overruled


def test_a_model_whose_column_has_gone_is_renewed(project):
    refresh = next_month(project, OLD.drop(columns="c"))
    assert refresh.advice.ground == "unusable" and "“c”" in refresh.notes[0]


def test_a_log_is_tested_only_on_outcomes_that_began_after_all_that_was_learned(
    tmp_path, monkeypatch
):
    log = orders(900, 500)
    project = first_month(until(log, 360), tmp_path / "orders.csv", log_plan())
    soon = next_month(project, until(log, 419)).advice
    assert (soon.ground, soon.ask_again_on) == ("too-soon", "2024-02-25")
    seen, refit = [], renewal.refitted_chances
    monkeypatch.setattr(renewal, "refitted_chances", lambda *a: seen.append(a) or refit(*a))
    trial = next_month(project, until(log, 450)).advice.trial
    past, window = until(log, 390), until(log, 450).drop(until(log, 390).index)
    assert (trial.cut_off, trial.n_units) == ("2024-01-26", past.customer.nunique())
    days, newest = seen[0][0].sample.times, seen[0][3]
    assert days[newest.is_training].max() + 60 <= days[newest.is_test].min()
    model = workflows.fit(selection_of(project).analysis, "logistic", *ALONE)
    made = workflows.predict(model, dataset_of(past.to_csv(index=False)), *ALONE).predictions
    came = [made.dataset.column("customer").text(row) in set(window.customer) for row in made.rows]
    assert trial.old_auc == approx(roc_auc_score(came, made.probabilities[:, 1]))


@pytest.mark.parametrize("spelling", ["{}", "{:05}"])
def test_a_log_whose_keys_are_numbers_is_tested_too(tmp_path, spelling):
    log = orders(500, 500)
    log["customer"] = [spelling.format(int(name[1:])) for name in log.customer]
    project = first_month(until(log, 360), tmp_path / "orders.csv", log_plan())
    assert next_month(project, until(log, 450)).advice.trial.old_auc > 0.7


def test_typed_cut_offs_move_on_with_the_log(tmp_path):
    log = orders(500, 500)
    plan = log_plan(as_of=("2023-08-01", "2023-10-01"))
    project = first_month(until(log, 360), tmp_path / "orders.csv", plan)
    refresh = next_month(project, until(log, 450))
    assert refresh.checked.plan.selection.steps[0].as_of == ("2023-10-30", "2023-12-30")
    assert refresh.advice.trial


def test_a_new_column_of_a_log_is_not_learned_from(tmp_path):
    log = orders(300, 500)
    project = first_month(until(log, 360), tmp_path / "orders.csv", log_plan())
    refresh = next_month(project, until(log, 450).assign(refund=lambda rows: rows.index % 17 * 1.5))
    problem = refresh.checked.problem
    assert any("refund" in column.name for column in problem.columns)
    assert not any("refund" in column.name for column in problem.inputs)


def test_a_leak_stays_out_even_when_the_new_rows_hide_it(tmp_path):
    old = OLD.assign(status=OLD.left.map({"Yes": "gone", "No": "here"}))
    project = first_month(old, tmp_path / "a.csv", table_plan())
    assert "status" in project.plan.selection.left_out
    new = members(600, 1, month=2).assign(status=["gone", "here"] * 300)
    assert "status" in next_month(project, pd.concat([old, new])).checked.problem.unused
