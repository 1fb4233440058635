"""What the user chose survives new data, new runs and crashes, and changed files are noticed."""

import zipfile
from dataclasses import replace

import docx
import pandas as pd
import pytest
from PySide6.QtCore import QLocale

from engine import workflows
from engine.data.dataset import ImportOptions
from engine.data.steps.formula import Formula
from engine.data.steps.join import join_by
from engine.data.steps.keep import Keep
from engine.jobs.control import Control
from engine.stats.thresholds import Threshold
from engine.validation.edits import add_step, with_columns_used
from tests.gui.pages.test_pages import predict_file, validated_tab
from tests.scenarios.test_always_current import texts_in
from tests.scenarios.test_nothing_lost import crash_and_recover
from tests.support import people

STEPS = (Formula("[spend] / [age]", name="rate"), Keep("[age] > 30"))
SHOPS = pd.DataFrame({"shop": list("abcd"), "size": [10, 20, 40, 80]})


def in_shops(rows=240, seed=0):
    frame = people(rows, seed)
    frame.insert(1, "shop", (list("abcd") * rows)[:rows])
    return frame


def join(user, path, sheet=None):
    session = user.session
    table = workflows.attach(path, ImportOptions(sheet), session.io_pool, Control())
    session.edit(add_step(session.plan, join_by(session.dataset, table, [("shop", "shop")])))
    user.settle()


def test_steps_added_before_a_run_that_never_ends_are_recovered(user):
    user.run(keys=["logistic"])
    for step in STEPS:
        user.session.edit(add_step(user.session.plan, step))
    user.settle()
    user.start_slow_run()
    user.window.runner.cancel()
    user.settle()
    user.session.edit(replace(user.session.plan, seed=7))
    crash_and_recover(user)
    assert (user.session.plan.selection.steps, user.session.plan.seed) == (STEPS, 7)
    assert user.names[0] == "Logistic regression" and user.session.is_stale


def test_reading_the_data_again_changes_only_the_data(user):
    user.run(keys=["logistic"])
    session = user.session
    user.window.runner.earlier.rename(1, "March")
    predict_file(user, people(100, 3))
    settings = replace(session.project.report_settings, title="Churn")
    amounts = replace(session.project.cost_benefit, case_value=300.0)
    session.update(replace(session.project, report_settings=settings, cost_benefit=amounts))
    before = session.results.run.results[1].predictions
    people(150, 9).to_csv(user.folder / "a.csv", index=False)
    user.click("Run")
    user.click("Read it again")
    user.reopen(user.save())
    project = session.project
    assert (project.report_settings, project.cost_benefit) == (settings, amounts)
    (march,) = project.history
    assert (march.label, len(march.problem), len(project.run.problem)) == ("March", 240, 150)
    assert (march.results[1].predictions == before).all() and project.run.tries == 1
    tested = validated_tab(user)
    assert user.cells(tested.table)[0][1] == f"{session.results.selection.chosen.scored.auc:.3f}"
    user.window.runner.earlier.go_back(1)
    user.turn_to("compare")
    assert "data has been read again" in user.results.verdict.message


def test_a_file_that_is_saved_anew_with_the_same_cells_is_no_news(user):
    user.open()
    user.only("logistic")
    user.reopen(user.save())
    people().to_csv(user.folder / "a.csv", index=False)
    user.click("Run")
    assert not user.is_asked and user.session.results.verdict


def test_a_change_is_noticed_even_if_the_project_was_saved_after_it(user):
    user.open()
    people(100).to_csv(user.folder / "a.csv", index=False)
    user.reopen(user.save())
    user.click("Run")
    assert user.message == "“a.csv” has changed since it was read."


def test_a_changed_joined_file_is_noticed_and_read_again(user):
    user.open(in_shops())
    user.only("logistic")
    SHOPS.to_csv(user.folder / "shops.csv", index=False)
    join(user, user.folder / "shops.csv")
    user.click("Run")
    SHOPS.assign(size=[1, 2, 3, 4]).to_csv(user.folder / "shops.csv", index=False)
    user.click("Run")
    assert user.message == "“shops.csv” has changed since it was read."
    user.click("Read it again")
    assert user.session.results.run.problem.column("size").values.max() == 4


def test_a_workbook_to_predict_is_joined_to_its_own_sheet(user):
    def write(name, frame, shops):
        with pd.ExcelWriter(user.pick(name), engine="xlsxwriter") as book:
            frame.to_excel(book, sheet_name="People", index=False)
            shops.to_excel(book, sheet_name="Shops", index=False)

    write("march.xlsx", in_shops(), SHOPS)
    user.click("Open…")
    user.only("logistic")
    join(user, user.folder / "march.xlsx", "Shops")
    user.click("Run")
    write("april.xlsx", in_shops(40, 1).drop(columns="left"), SHOPS.assign(size=[11, 21, 41, 81]))
    user.turn_to("predict").choices.ask_rows()
    user.settle()
    user.reopen(user.save())
    user.turn_to("predict")
    inputs = user.window.stage.predictor.prediction.predictions.inputs
    assert set(next(each for each in inputs if each.name == "size").values) == {11, 21, 41, 81}


def test_a_reference_level_is_saved_and_reported(user):
    user.run(keys=["plain-logistic"])
    tab = user.turn_to("explain", "model")
    user.choose(tab.reference, "pro")
    shown = user.cells(tab.pane.table)[1]
    user.reopen(user.save())
    path = user.pick("r.docx")
    user.menu("Export report…")
    user.click("Save…")
    rows = [[cell.text for cell in row.cells] for t in docx.Document(path).tables for row in t.rows]
    assert shown[1] == "pro (reference)" and shown[:3] in [row[:3] for row in rows]


def test_a_listed_case_follows_the_next_run(user):
    user.run(keys=["plain-logistic"])
    page = predict_file(user, people(30, 4).drop(columns="left"))
    page.list.table.activated.emit(page.list.table.model().index(0, 0))
    user.settle()
    tab = user.window.stage.explain.case
    before, name = tab.chance.lead, tab.name.text()
    user.session.select(with_columns_used(user.session.plan.selection, ["age"], False))
    user.click("Run")
    user.turn_to("explain", "case")
    assert tab.name.text() == name and tab.chance.lead != before and len(tab.form.fields) == 2


def test_a_stored_test_follows_the_threshold_and_gives_its_flow_of_rows(user):
    user.run(keys=["logistic"])
    new = people(200, 5)
    new.loc[:79, "left"] = None
    predict_file(user, new)
    predict_file(user, people(20, 6).drop(columns="left"))
    user.reopen(user.save())
    user.session.edit(user.session.plan.with_threshold("logistic", Threshold("fixed", 0.01)))
    user.settle()
    tested = validated_tab(user)
    found = next(row for row in user.cells(tested.table) if row[0] == "Sensitivity")
    assert found[1] == found[3] == "100.0%"
    path = user.pick("r.docx")
    user.menu("Export report…")
    user.click("Save…")
    assert "Set aside: 80 rows with no “left”" in texts_in(path)


@pytest.mark.parametrize("rows", [1, 6])
def test_a_few_labelled_rows_are_too_few_to_judge(user, rows):
    user.run(keys=["logistic"])
    predict_file(user, people(rows, 4))
    assert "too few" in user.turn_to("test").sentence.lead


def test_closing_the_export_dialog_ends_its_preview(user):
    user.run(keys=["logistic"])
    user.menu("Export this chart or table…", settle=False)
    dialog = user.dialog
    user.wait(lambda: user.session.tasks.busy("export-preview"))
    dialog._soon.start(0)
    dialog.reject()
    user.qtbot.wait(200)
    user.settle()
    assert not user.session.tasks.busy()


def test_a_list_is_written_as_this_computers_spreadsheet_reads_it(user):
    user.run(keys=["logistic"])
    new = people(30, 4).drop(columns="left").assign(note="a; 1.5, b")
    page = predict_file(user, new)
    path, usual = user.pick("list.csv"), QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    try:
        page.list.export()
        user.settle()
    finally:
        QLocale.setDefault(usual)
    listed = pd.read_csv(path, sep=";", decimal=",").sort_values("id", ignore_index=True)
    pd.testing.assert_frame_equal(listed[new.columns], new.sort_values("id", ignore_index=True))
    assert listed.probability_Yes.between(0, 1).all()


def test_slides_are_wide_and_list_their_notes_master(user):
    user.run(keys=["logistic"])
    path = user.pick("s.pptx")
    user.menu("Export slides…")
    with zipfile.ZipFile(path) as deck:
        text = deck.read("ppt/presentation.xml").decode()
    assert "screen4x3" not in text
    assert (
        text.index("sldMasterIdLst") < text.index("<p:notesMasterId ") < text.index("<p:sldIdLst")
    )
