import sqlite3
from contextlib import closing
from dataclasses import replace

import docx
import pandas as pd
import pytest
from pytest import approx

from engine import workflows
from engine.common.errors import Cancelled, InputError
from engine.data.dataset import ImportOptions
from engine.data.steps.append import Append
from engine.data.steps.join import Join
from engine.jobs.control import Control, Progress
from engine.monthly.refresh import selection_of
from engine.monthly.reuse import open_with
from engine.monthly.writing import finish
from engine.prediction.model_cache import ModelCache
from engine.prediction.new_rows import NewRows
from engine.reporting.contents import ReportSettings
from engine.storage.outputs import Output, with_output
from engine.storage.project_file import open_project, save_project
from engine.storage.set_up import SetUp
from engine.storage.sources import with_changes
from tests.log_support import orders
from tests.monthly_support import (
    ALONE,
    changes_in,
    first_month,
    log_plan,
    members,
    next_month,
    table_plan,
    until,
)

OLD, LOG = members(400, 0), orders(500, 500)


def exporting(project, folder, **names):
    outputs = tuple(Output(kind, str(folder / name)) for kind, name in names.items())
    return replace(project, outputs=outputs)


def finished(refresh, renew=None, control=None):
    renew = refresh.advice.is_to_renew if renew is None else renew
    return finish(refresh, renew, "2024-03-01", ALONE[0], control or Control(), ModelCache())


def reopened(made, folder):
    save_project(made.opened.project, folder / "p.foldwise")
    return open_project(folder / "p.foldwise")


def model_of(project):
    return workflows.fit(selection_of(project).analysis, "logistic", *ALONE)


def chances(model, path, joined=None):
    rows = NewRows(workflows.attach(path, model.import_options, *ALONE), joined=joined or {})
    return sorted(workflows.predict(model, rows, *ALONE).predictions.probabilities[:, 1])


def listed(path):
    return approx(
        sorted(pd.read_csv(path).filter(regex="(?i)probability_yes").iloc[:, 0]), abs=1e-4
    )


def test_a_kept_model_lists_the_newer_log_and_is_the_one_tested_months_later(tmp_path):
    path = tmp_path / "orders.csv"
    project = exporting(first_month(until(LOG, 360), path, log_plan()), tmp_path, list="list.csv")
    first = model_of(project)
    for day in (380, 400):
        refresh = next_month(project, until(LOG, day))
        assert refresh.changes.unseen_by(project) == ["orders.csv"]
        made = finished(refresh)
        assert not made.is_renewed and chances(first, path) == listed(made.written[0])
        project = reopened(made, tmp_path)
        assert not project.is_stale and changes_in(project).unseen_by(project) == []
    assert made.written[0].name == "list 2024-03-01 kept model (2).csv"
    assert with_changes(project, changes_in(project)).new_rows == NewRows()
    refresh = next_month(project, until(LOG, 425))
    assert refresh.advice.trial  # Had either refresh renewed it, this would be too soon.
    made = finished(refresh, renew=True)
    project = reopened(made, tmp_path)
    assert len(project.dataset) == len(until(LOG, 425)) and not (project.kept or project.is_stale)
    assert chances(model_of(project), path) == listed(made.written[0]) != chances(first, path)


@pytest.mark.parametrize("renew", [False, True])
def test_a_joined_table_and_the_new_rows_are_read_again_for_either_model(tmp_path, renew):
    sheet, rows = tmp_path / "sheet.csv", tmp_path / "new.csv"
    everyone = pd.concat([OLD, members(60, 1)])
    everyone[["id", "c"]].to_csv(sheet, index=False)
    everyone[400:420].drop(columns=["c", "left"]).to_csv(rows, index=False)
    join = Join("id", workflows.attach(sheet, ImportOptions(), *ALONE), "id", (("c", "c"),))
    project = first_month(OLD.drop(columns="c"), tmp_path / "a.csv", table_plan(join))
    new_rows = NewRows(workflows.attach(rows, model_of(project).import_options, *ALONE))
    project = exporting(replace(project, new_rows=new_rows), tmp_path, list="list.csv")
    for turn in (2, 3):
        everyone.iloc[400:, everyone.columns.get_loc("c")] *= -turn
        everyone[["id", "c"]].to_csv(sheet, index=False)
        everyone[400 + turn :].drop(columns=["c", "left"]).to_csv(rows, index=False)
        made = finished(next_month(project), renew)
        project = reopened(made, tmp_path)
        model = model_of(project)
        joined = {model.joins[0].table.digest: workflows.attach(sheet, ImportOptions(), *ALONE)}
        assert chances(model, rows, joined) == listed(made.written[0])


def test_a_kept_model_lists_the_rows_that_have_no_outcome_now(tmp_path):
    frame = pd.concat([OLD, members(20, 1).assign(left="")])
    project = replace(first_month(frame, tmp_path / "a.csv", table_plan()), new_rows=NewRows())
    project, waiting = exporting(project, tmp_path, list="list.csv"), members(9, 2).assign(left="")
    made = finished(next_month(project, pd.concat([OLD, members(20, 1), waiting])))
    assert not made.is_renewed and set(pd.read_csv(made.written[0]).id) == set(waiting.id)
    made = finished(next_month(made.opened.project, pd.concat([OLD, members(20, 1)])))
    assert not made.written and "none is left to predict" in made.messages[0]


def test_every_output_is_written_beside_the_last_and_names_its_model(tmp_path):
    names = {"list": "l.xlsx", "report": "r.docx", "slides": "s.pptx", "workbook": "w.xlsx"}
    names |= {"model": "m.foldwise-model", "shared": "q.sql"}
    project = exporting(first_month(OLD, tmp_path / "a.csv", table_plan()), tmp_path, **names)
    project = replace(project, report_settings=ReportSettings("Mine", ("summary",)))
    for name in names.values():
        (tmp_path / name).write_text("edited")
    made = finished(next_month(project, pd.concat([OLD, members(50, 1)])))
    assert made.is_renewed and len(made.written) == len(names)
    assert all((tmp_path / name).read_text() == "edited" for name in names.values())
    assert len(pd.read_excel(made.written[0], engine="calamine")) == 450
    assert "Mine (renewed model)" in [
        each.text for each in docx.Document(made.written[1]).paragraphs
    ]
    assert workflows.open_model(made.written[4]).card.rows == 450


def test_cancelling_leaves_no_file(tmp_path):
    project = first_month(OLD, tmp_path / "a.csv", table_plan())
    project = exporting(project, tmp_path, shared="q.sql", list="l.csv")
    control = Control()
    control.report = lambda news: (
        isinstance(news, Progress) and news.label.endswith(".csv") and control.cancel()
    )
    with pytest.raises(Cancelled):
        finished(next_month(project, pd.concat([OLD, members(50, 1)])), control=control)
    assert [each.name for each in tmp_path.iterdir()] == ["a.csv"]


def test_rows_that_the_set_up_does_not_fit_are_refused(tmp_path):
    project = first_month(OLD, tmp_path / "a.csv", table_plan())
    with pytest.raises(InputError, match=r"does not fit.*“left”"):
        next_month(project, OLD.drop(columns="left"))


def test_an_output_takes_the_place_of_one_that_would_hold_the_same():
    first, top = Output("list", "/a/list.csv"), Output("list", "/a/top.csv", is_top_only=True)
    again, book = Output("list", "/a/other.csv"), Output("list", "/a/list.xlsx")
    assert with_output((first, top, book), again) == (top, book, again)


def test_a_log_s_set_up_suits_a_log_of_other_years(tmp_path):
    project = first_month(LOG, tmp_path / "a.csv", log_plan(as_of=("2023-08-01", "2023-10-01")))
    orders(300, 500, 1, "2026-01-01").to_csv(tmp_path / "b.csv", index=False)
    opened, _ = open_with(SetUp.of(project), tmp_path / "b.csv", *ALONE)
    assert opened.checked.problem.cut_offs.horizon == 60 and not opened.checked.error


@pytest.mark.parametrize("kind", ["zip", "sqlite"])
def test_a_change_is_noticed_in_a_zip_and_in_a_database(tmp_path, kind):
    path = tmp_path / f"members.{kind}"

    def write(frame):
        if kind == "zip":
            frame.to_csv(path, index=False, compression={"method": "zip", "archive_name": "a.csv"})
        else:
            with closing(sqlite3.connect(path)) as database:
                frame.to_sql("members", database, index=False, if_exists="replace")

    write(OLD)
    project = workflows.open_source(path, ImportOptions(), *ALONE)
    write(OLD)
    assert not changes_in(project).names
    write(OLD[1:])
    assert len(changes_in(project).dataset) == len(OLD) - 1


def test_a_kept_model_lists_a_log_with_the_rows_of_its_appended_file(tmp_path):
    early, more = until(LOG, 200), tmp_path / "more.csv"
    until(LOG, 360).drop(early.index).to_csv(more, index=False)
    plan = log_plan()
    steps = Append(workflows.attach(more, ImportOptions(), *ALONE)), *plan.selection.steps
    plan = replace(plan, selection=replace(plan.selection, steps=steps))
    project = exporting(first_month(early, tmp_path / "a.csv", plan), tmp_path, list="list.csv")
    until(LOG, 450).drop(early.index).to_csv(more, index=False)
    until(LOG, 450).to_csv(whole := tmp_path / "whole.csv", index=False)
    refresh = next_month(project)
    assert refresh.advice.trial
    assert chances(model_of(project), whole) == listed(finished(refresh, False).written[0])
