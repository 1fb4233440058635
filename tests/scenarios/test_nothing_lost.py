"""Everyday ways to lose finished work, or to take old results for new."""

import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from engine import workflows
from engine.common.words import OUT_OF_DATE
from engine.jobs.control import Control
from engine.storage.project_file import open_project, save_project
from engine.validation import runner
from engine.validation.edits import with_target
from engine.validation.runner import run_plan
from gui.session.recovery import Recovery
from tests.support import dataset_of, people, reviewed

STALE = "These results are out of date."


def leaky():
    frame = people()
    return frame.assign(copy=frame.left.map({"Yes": "gone", "No": "here"}), other=["a", "b"] * 120)


def keys(work):
    return [result.key for result in work.run.results]


def recovery_copy(user):
    recovery = user.window.files.recovery
    user.wait(lambda: recovery.is_current)
    (path,) = recovery._folder.glob("*.foldwise")
    return open_project(path)


def finish_run_and_study(user):
    before = user.cells(user.run(keys=["logistic"]).table)
    user.window.runner.study("learning", user.session.results.selection)
    user.settle()
    user.window.scheme.repeats.setValue(2)
    user.settle()
    return before


def crash_and_recover(user):
    """Leave the recovery copy as a killed process would, and open it."""
    recovery_copy(user)
    files = user.window.files
    files.recovery._is_closed = True
    files.recovery._lock.unlock()
    files.recovery = Recovery(user.session, user.window.runner.earlier)
    path = files.recovery.abandoned()
    files.opener.open_project(path, lambda: files.recovery.take_over(path))
    user.settle()


def test_a_save_during_the_checks_waits_for_them(user):
    user.open(leaky())
    with user.held(workflows, "check_plan"):
        user.session.edit(with_target(user.session.plan, "left"))
        path = user.pick("p.foldwise")
        user.menu("Save project", settle=False)
    plan = open_project(path).plan
    assert "copy" in plan.selection.left_out and plan.positive == "Yes"


@pytest.mark.parametrize("was_run", [False, True])
def test_a_project_saved_before_its_checks_opens_with_the_leak_left_out(user, pool, was_run):
    checked = reviewed(dataset_of(leaky()), target="left")
    unsettled = with_target(checked.plan, "left")
    if was_run:  # A run without a positive class is a matter for the migration of format 1.
        unsettled = unsettled.with_positive("Yes")
    wrong = replace(checked, plan=unsettled, problem=checked.problem.leaving_out(()))
    run = run_plan(wrong, pool, Control()) if was_run else None
    save_project(
        workflows.Project(checked.problem.dataset, unsettled, run), user.folder / "old.foldwise"
    )
    user.reopen(user.folder / "old.foldwise")
    assert "copy" in user.session.checked.problem.unused and user.session.is_stale == was_run
    user.click("Run")
    user.menu("Save project")
    assert "copy" in open_project(user.folder / "old.foldwise").run.problem.unused


def test_sound_results_stay_current_where_the_checks_have_changed(user, pool):
    checked = reviewed(leaky(), target="left")
    problem = checked.problem.leaving_out(("id",))
    findings = tuple(each for each in checked.findings if "copy" not in each.columns)
    plan = replace(checked.plan, selection=problem.selection)
    run = run_plan(replace(checked, plan=plan, problem=problem, findings=findings), pool, Control())
    save_project(workflows.Project(problem.dataset, plan, run), user.folder / "old.foldwise")
    user.reopen(user.folder / "old.foldwise")
    assert not user.session.is_stale and user.session.checked.problem.unused == ("id",)
    assert [each.columns for each in user.session.findings if each.leaves_out] == [("id",)]


def test_a_run_that_ends_behind_the_picker_is_saved_whole(user, monkeypatch):
    user.open()
    user.only("logistic", "tree")
    path = user.folder / "p.foldwise"
    with user.held(runner, "run_batch"):
        user.click("Run", settle=False)
        user.wait(lambda: user.session.results.run)
        user.window.close()
        stale = user.session.project
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    user.click("Save…")
    assert keys(stale) == ["baseline"] and not user.window.isVisible()
    assert set(keys(open_project(path))) == {"baseline", "logistic", "tree"}


def test_what_changes_while_the_picker_is_open_is_saved(user, monkeypatch):
    user.open()
    user.only("logistic")
    path = user.folder / "p.foldwise"

    def picker(*_):
        user.settle()
        return str(path), ""

    monkeypatch.setattr(QFileDialog, "getSaveFileName", picker)
    user.click("Run", settle=False)
    user.menu("Save project")
    assert keys(open_project(path)) == ["baseline", "logistic"] and not user.session.is_unsaved


def test_cancelling_before_anything_new_leaves_the_earlier_results(user):
    before = finish_run_and_study(user)
    with user.held(runner, "run_batch"):
        user.click("Run", settle=False)
        user.wait(lambda: len(user.names) == 1)
        assert keys(recovery_copy(user)) == ["baseline", "logistic"]
        user.click("Cancel", settle=False)
    assert user.cells(user.results.table) == before and user.results.verdict.lead == STALE
    assert len(user.session.project.studies) == len(recovery_copy(user).studies) == 1


def test_results_that_gave_way_to_an_unfinished_run_come_back_and_save_asks(user):
    before = finish_run_and_study(user)
    path = user.save()
    user.start_slow_run()
    user.click("Cancel")
    assert keys(recovery_copy(user)) == ["baseline", "logistic"]
    user.menu("Save project")
    assert "has not finished" in user.message
    user.click("Save the earlier results")
    assert keys(open_project(path)) == ["baseline", "logistic"]
    user.follow(user.results.verdict, "Bring back the earlier results")
    assert user.cells(user.results.table) == before and not user.session.is_stale
    assert len(user.session.project.studies) == 1
    assert [keys(each) for each in user.window.runner.earlier.set_aside] == [
        ["baseline", "naive-bayes"]
    ]


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("had_results", [False, True])
def test_a_run_that_dies_says_so_and_costs_nothing(user, monkeypatch, had_results):
    before = finish_run_and_study(user) if had_results else user.open()
    faults = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, *_: faults.append(kind))
    monkeypatch.setattr(runner, "run_batch", lambda *_: 1 / 0)
    user.click("Run")
    assert faults == [ZeroDivisionError] and user.window.run.button.text() == "Run"
    assert user.results.verdict.lead not in ("", "Running.")
    assert not had_results or user.cells(user.results.table) == before


@pytest.mark.parametrize("way", ["relative", "project", "moved project"])
def test_a_table_is_never_exported_onto_the_data_file(user, monkeypatch, way):
    monkeypatch.chdir(user.folder)
    people().to_csv("a.csv", index=False)
    user.reopen(Path("a.csv"))
    name = "a.csv"
    if way != "relative":
        project = user.save()
        if way == "moved project":
            Path("moved").mkdir()
            name = Path("a.csv").rename("moved/a.csv")
        user.reopen(project)
    content = user.pick(name).read_bytes()
    user.menu("Import receipt…")
    user.click("Export the receipt…")
    assert "would replace" in user.message and Path(name).read_bytes() == content


@pytest.mark.parametrize("way", ["quit", "escape"])
def test_an_export_finishes_whatever_follows(user, way):
    user.run()
    user.save()
    path = user.pick("r.pdf")
    user.menu("Export report…")
    user.click("Save…", settle=False)
    user.menu("Quit" if way == "quit" else "Cancel", settle=False)
    assert user.window.isVisible()
    user.settle()
    if way == "quit":  # The project now remembers a report, which is a change.
        user.click("Don't save")
    assert path.stat().st_size > 10_000 and user.window.isVisible() == (way == "escape")


def test_quitting_stops_at_an_export_that_fails(user):
    user.run()
    user.save()
    user.pick("r.pdf").mkdir()
    user.menu("Export report…")
    user.click("Save…", settle=False)
    user.menu("Quit")
    assert "could not be saved" in user.message and user.window.isVisible()


def test_charts_into_a_used_folder_are_asked_about(user):
    user.run(keys=["naive-bayes"])
    folder = user.pick("charts")
    folder.mkdir()
    for name in ("roc.png", "importance-tree.svg", "importance-final.svg"):
        (folder / name).write_text("old")
    user.menu("Export all charts…")
    assert "already holds 2 chart files" in user.message
    assert (folder / "roc.png").read_text() == "old"
    user.click("Replace them")
    assert all((folder / f"roc.{kind}").stat().st_size > 1000 for kind in ("png", "svg", "pdf"))
    assert [path.name for path in folder.glob("importance*")] == ["importance-final.svg"]


def test_old_results_are_marked_wherever_they_go(user):
    view = user.run(leaky().drop(columns="copy")[["age", "other", "left"]])
    user.menu("Enlarge the confusion matrix")
    user.choose(user.window.dataset.target, "other")
    assert view.verdict.isVisible() and view.verdict.lead == STALE
    user.menu("Copy the results table")
    assert QApplication.clipboard().text().splitlines()[-1] == OUT_OF_DATE
    user.click("Export ROC curves")
    numbers = user.pick("numbers.csv")
    user.click("Export numbers…")
    chart = user.pick("chart.svg")
    user.click("Save…")
    assert OUT_OF_DATE in numbers.read_text("utf-8") and OUT_OF_DATE in chart.read_text("utf-8")


def test_a_project_that_another_window_saved_is_not_replaced_unasked(user):
    user.open()
    path = user.save()
    user.window.scheme.folds.setValue(3)
    user.menu("Save project")
    assert not user.is_asked
    theirs = open_project(path)
    save_project(replace(theirs, plan=replace(theirs.plan, seed=12345)), path)
    user.menu("Save project")
    assert "another window" in user.message
    mine = user.pick("mine.foldwise")
    user.click("Save under another name…")
    assert (open_project(path).plan.seed, open_project(mine).plan.seed) == (12345, 0)


def test_one_edit_counts_as_unsaved_until_it_is_undone(user):
    user.open()
    assert not user.session.is_unsaved
    user.window.scheme.folds.setValue(3)
    user.menu("Quit")
    assert "changes to its set-up" in user.message
    user.click("Cancel")
    user.menu("Undo")
    assert not user.session.is_unsaved


@pytest.mark.parametrize("change", [{"case_value": 250.0}, {"action_cost": 7.0}, {"success": 0.5}])
def test_changed_stakes_count_as_unsaved(user, change):
    user.open()
    before = user.session.project
    user.session.update(replace(before, cost_benefit=replace(before.cost_benefit, **change)))
    assert user.session.is_unsaved
    user.session.update(before)
    assert not user.session.is_unsaved


def test_import_options_keep_the_set_up_and_count_as_unsaved(user):
    user.open()
    user.window.scheme.folds.setValue(3)
    user.save()
    user.menu("Import options…")
    user.choose(user.dialog.pickers["decimal"], "Point")
    user.click("Open")
    assert user.session.dataset.asked.decimal == "." and user.session.plan.scheme.folds == 3
    assert user.session.is_unsaved


def test_import_options_that_the_set_up_does_not_fit_are_asked_about(user):
    user.open()
    user.window.scheme.folds.setValue(3)
    user.menu("Import options…")
    user.choose(user.dialog.pickers["header_row"], "No row")
    user.click("Open")
    assert "does not fit" in user.message and user.session.plan.selection.target == "left"


def test_edits_made_while_a_file_loads_are_kept_or_asked_about(user):
    people().to_csv(user.pick("a.csv"), index=False)
    with user.held(workflows, "open_source"):
        user.click("Open…", settle=False)
        user.only("tree")
        user.window.scheme.folds.setValue(3)
    plan = user.session.plan
    assert ([c.key for c in plan.classifiers], plan.scheme.folds) == (["tree"], 3)
    user.save()
    people().to_csv(user.pick("b.csv"), index=False)
    with user.held(workflows, "open_source"):
        user.click("Open…", settle=False)
        user.window.scheme.folds.setValue(4)
    assert "Save this work" in user.message and user.session.dataset.name == "a.csv"


def test_a_refused_edit_does_not_take_the_one_before_it_along(user):
    user.open()
    with user.held(workflows, "check_plan"):
        user.window.scheme.folds.setValue(3)
        user.session.edit(with_target(user.session.plan, "id"))
    assert user.is_asked and user.session.checked.plan.scheme.folds == 3


def test_the_selected_classifier_is_saved(user):
    user.run(keys=["logistic", "tree"]).table.selectRow(1)
    user.reopen(user.save())
    user.turn_to("predict")
    user.click("Save the model…")
    assert any("Decision tree" in each.text() for each in user.dialog.findChildren(QLabel))


def test_recovery_is_offered_beside_an_open_file_and_has_later_thresholds(user):
    user.run().first.threshold.value.setValue(0.3)
    thresholds = user.session.plan.thresholds
    files = user.window.files
    assert recovery_copy(user).plan.thresholds == thresholds != ()
    crashed = files.recovery
    crashed._is_closed = True
    crashed._lock.unlock()  # As the death of its process would.
    files.recovery = Recovery(user.session, user.window.runner.earlier)
    files.offer_recovery(user.window.recovery)
    user.open(name="b.csv")
    user.click("Don't save")
    assert user.window.recovery.isVisible()
    user.follow(user.window.recovery, "Recover it")
    assert user.session.plan.thresholds == thresholds and user.session.results.verdict
    assert keys(recovery_copy(user)) and not crashed._folder.exists()


@pytest.mark.parametrize("through_project", [False, True])
@pytest.mark.parametrize(("answer", "rows"), [("Read it again", 100), ("Run on the old rows", 240)])
def test_a_data_file_that_has_changed_is_offered_again(user, through_project, answer, rows):
    user.open()
    user.only("logistic")
    project = user.save()
    people(100).to_csv(user.folder / "a.csv", index=False)
    later = project.stat().st_mtime + 5
    os.utime(user.folder / "a.csv", (later, later))
    if through_project:
        user.reopen(project)
    user.click("Run")
    assert "has changed" in user.message and user.session.results.run is None
    user.click(answer)
    assert len(user.session.results.run.problem) == rows and len(user.names) == 2
