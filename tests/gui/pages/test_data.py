import docx
import pandas as pd
import pyreadstat
from PySide6.QtCore import QItemSelectionModel, Qt
from PySide6.QtWidgets import QApplication

from engine.data.steps.formula import Formula
from engine.data.steps.keep import Keep
from engine.validation.edits import add_step
from tests.support import blobs, people


def select(user, *names):
    table = user.window.stage.data.columns.list.table
    listed, flag = [row[0] for row in user.cells(table)], QItemSelectionModel.SelectionFlag
    table.selectRow(listed.index(names[0]))
    for name in names[1:]:
        table.selectionModel().select(
            table.model().index(listed.index(name), 0), flag.Select | flag.Rows
        )
    user.settle()


def give_step(user, step):
    user.session.edit(add_step(user.session.plan, step))
    user.settle()


def test_it_opens_on_the_column_that_separates_best(user):
    user.open()
    page = user.window.stage.page
    assert page.sentence.lead == "Of 240 people, 41.7% left."
    assert page.sentence.message == "“age” and “plan” differ most between the classes."
    assert [row[:3] for row in user.cells(page.columns.list.table)] == [
        ["left", "target", "0%"],
        ["id", "text", "0%"],
        ["age", "number", "0%"],
        ["plan", "category", "0%"],
        ["spend", "number", "8%"],
    ]
    assert page.columns.canvas.chart.title == "age" and page.columns.canvas.height() >= 300
    for name in ("left", "id", "spend"):
        select(user, name)
        assert page.columns.canvas.chart.title == name and page.columns.canvas.drawing


def test_columns_are_found_ticked_and_changed_together(user):
    user.open(
        blobs(list("abc")).assign(site=[1, 2] * 30, ward=[1, 2, 3, 4] * 15).iloc[:, [5, 6, 0, 1, 4]]
    )
    tab = user.window.stage.data.columns
    select(user, "site", "ward")
    next(each for each in tab.kind.menu().actions() if each.text() == "Category").trigger()
    user.settle()
    assert [c.kind for c in user.session.checked.problem.inputs][:2] == ["category"] * 2
    user.click("Leave out")
    assert user.session.checked.problem.unused == ("site", "ward") and tab.use.text() == "Use"
    user.qtbot.keyClicks(tab.list.search, "X1")
    model = tab.list.table.model()
    model.setData(model.index(0, 0), Qt.CheckState.Unchecked, Qt.ItemDataRole.CheckStateRole)
    user.settle()
    assert [c.name for c in user.session.checked.problem.inputs] == ["x0"] and model.rowCount() == 1
    user.choose(tab.one_class, "c")
    assert tab.canvas.chart.panels[1].heading == "Share of rows marked “c”, with 95% intervals"


def test_a_sorted_list_keeps_its_selection_and_a_button_opens_its_step(user):
    user.open()
    tab = user.window.stage.data.columns
    select(user, "spend")
    tab.list.table.sort_by(3)
    assert [user.cells(tab.list.table)[row][0] for row in tab.list.table.selected_rows()] == [
        "spend"
    ]
    user.click("Mark as blank…")
    assert user.dialog.windowTitle() == "Mark values as blank"
    user.click("Cancel")
    give_step(user, Formula("[spend] / [age]", name="ratio"))
    assert tab.canvas.chart.title == "ratio" and user.window.dataset.target.findText("ratio") > 0


def test_rows_follow_the_steps_and_are_searched_sorted_and_exported(user):
    frame = people()
    user.open(frame)
    tab = user.turn_to("data", "rows")
    assert user.cells(tab.table)[0][:3] == ["2", "No", frame.id[0]]
    give_step(user, Keep("[age] >= 50"))
    kept = frame[frame.age >= 50]
    assert user.window.dataset.summary.text().startswith(f"{len(kept)} people (filtered)")
    user.qtbot.keyClicks(tab.search, "pro")
    user.settle()
    tab.table.sort_by(3)
    wanted = kept[kept.plan == "pro"].sort_values("age", ascending=False, kind="stable")
    assert [int(row[0]) for row in user.cells(tab.table)] == list(wanted.index + 2)
    for name, read in (
        ("out.csv", pd.read_csv),
        ("out.xlsx", lambda p: pd.read_excel(p, engine="calamine")),
    ):
        path = user.pick(name)
        user.click("Export the rows…")
        pd.testing.assert_frame_equal(read(path).drop(columns="Row"), wanted.reset_index(drop=True))


def test_the_summary_table_is_copied_as_a_table(user):
    user.open()
    tab = user.turn_to("data", "summary")
    user.choose(tab.average, "Median")
    user.click("Copy")
    pasted = QApplication.clipboard().mimeData()
    assert pasted.html().count("<tr>") == len(user.cells(tab.table)) + 1
    assert pasted.text().splitlines()[2].startswith("age, median (quartiles)\t")
    QApplication.clipboard().clear()


def test_variable_labels_show_and_can_stand_for_names(user):
    labels = {"age": "Age in years", "left": "Left us"}
    pyreadstat.write_sav(people(), user.pick("a.sav"), column_labels=labels)
    user.click("Open…")
    tab = user.window.stage.data.columns
    assert (
        tab.list.table.model().index(2, 0).data(Qt.ItemDataRole.AccessibleDescriptionRole)
        == "Age in years"
    )
    user.only("logistic")
    user.click("Run")
    user.turn_to("data")
    assert tab.canvas.chart.title == "Age in years" and not user.session.is_stale
    user.reopen(user.save())
    assert user.results.first.roc.chart.title.endswith("people who left")
    drivers = user.turn_to("explain", "importance")
    assert drivers.importance.shown.dots[0].label == "Age in years"
    path = user.pick("r.docx")
    user.menu("Export report…")
    user.click("Save…")
    assert docx.Document(path).paragraphs[0].text == "Predicting Left us"


def test_rows_show_while_no_column_has_classes(user):
    user.open(people()[["age", "spend"]].dropna())
    user.click("Cancel")
    page = user.window.stage.page
    assert page.tabs.key == "rows" and len(user.cells(page.tabs.current.table)) == 220
