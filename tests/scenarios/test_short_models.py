"""The points score and the short model, from the settings to the report."""

from dataclasses import replace

import docx
from PySide6.QtCore import Qt

from engine.classifiers.entry import Choice
from engine.data.steps.rename import Rename
from engine.jobs.control import Control
from engine.reporting.charts import studies
from engine.reporting.selection import ResultSelection
from engine.stats.credit_scale import CreditScale
from engine.validation.edits import add_step
from engine.validation.plan import Scheme
from engine.validation.studies.curves import complexity_curve
from tests.engine.classifiers.test_short_models import clinic
from tests.support import InProcess, analysed, reviewed


def start(user, key):
    user.open(clinic(500).iloc[:, 6:])
    user.only(key)
    user.session.edit(replace(user.session.plan, scheme=Scheme(folds=3)))
    user.settle()


def report_rows(user):
    path = user.pick("r.docx")
    user.menu("Export report…")
    for key, box in user.dialog.sections.items():
        box.setChecked(key in ("model", "methods"))
    user.click("Save…")
    document = docx.Document(path)
    rows = [[cell.text for cell in row.cells] for table in document.tables for row in table.rows]
    return rows, " ".join(each.text for each in document.paragraphs)


def test_the_card_is_printed_scaled_kept_and_reported(user):
    start(user, "points")
    user.click("Run")
    tab = user.turn_to("explain", "model")
    card = tab.pane.shown
    path = user.pick("card.pdf")
    user.click("Save as PDF to print…")
    assert b"/Count 1" in path.read_bytes()
    tab.list.setCurrentRow(2)
    tab.scale.score.setValue(700)
    user.settle()
    bands = user.cells(tab.pane.table)
    assert "A score of 700" in tab.pane.note.text() and not user.session.results.is_stale
    case = user.turn_to("explain", "case")
    case.open_row(3)
    user.settle()
    assert "Its total on the card is" in case.chance.message
    user.reopen(user.save())
    assert user.session.plan.credit_scale == CreditScale(700)
    rows, text = report_rows(user)
    assert all([column, condition, str(n)] in rows for column, condition, n in card.lines)
    assert all(each[:3] in [row[:3] for row in rows] for each in bands)
    assert "For the points score" in text and "how often each column was chosen" in text


def test_a_ticked_column_is_always_chosen_even_after_a_rename(user):
    start(user, "lasso")
    user.click("All classifiers…")
    user.click("Settings")
    user.dialog.editors["always"].findItems("town", Qt.MatchFlag.MatchExactly)[0].setCheckState(
        Qt.CheckState.Checked
    )
    user.click("OK")
    user.session.edit(add_step(user.session.plan, Rename("town", "city")))
    user.settle()
    user.click("Run")
    user.reopen(user.save())
    result = user.session.results.run.results[1]
    assert len(result.chosen_columns) == 3 and all("city" in e for e in result.chosen_columns)
    tab = user.turn_to("explain", "model")
    tab.list.setCurrentRow(tab.list.count() - 1)
    user.settle()
    assert "city" in [each.name for each in tab.pane.shown.scales]
    assert "For the short model" in report_rows(user)[1]


def test_the_curve_stops_at_the_columns_that_there_are_and_marks_the_number_chosen():
    frame = clinic(300).iloc[:, 8:]
    analysis = analysed(InProcess(), frame, ["lasso"], target="y", scheme=Scheme(folds=2))
    result = analysis.evaluations["lasso"].result
    curve = complexity_curve(analysis.run, result.choice, "columns", InProcess(), Control())
    chart = studies.complexity(ResultSelection(analysis, "lasso", (curve,)))
    assert curve.points == (1, 2, 3, 4)
    assert chart.x_names[chart.series[-1].x[0]] == str(min(map(len, result.chosen_columns)))


def test_a_named_column_that_is_no_input_gets_a_message():
    choice = Choice("lasso", (("always", "age\nheight"),))
    assert "names “height”, but" in reviewed(clinic(200), [choice], target="y").error
