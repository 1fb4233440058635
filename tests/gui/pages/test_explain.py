"""The Explain page, as a user works it."""

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from pytest import approx

from engine import workflows
from engine.jobs.control import Control
from engine.plotting.figures import PRESETS
from engine.prediction.new_rows import NewRows
from gui.session.ranking import ListedCase
from tests.engine.plotting.test_charts import assert_tidy
from tests.support import AWKWARD, FIXTURES, blobs, people


def assert_exports(user, pane):
    for sheet in PRESETS.values():
        assert_tidy(pane.shown, sheet)
    path = user.pick("numbers.csv")
    pane.export()
    user.click("Export numbers…")
    user.click("Cancel")
    assert len(pd.read_csv(path)) >= 2


def test_drivers_start_by_themselves_can_be_cancelled_and_are_kept(user):
    user.run(keys=["logistic"])
    with user.held(workflows, "study"):
        user.window.stage.turn_to("explain")
        page = user.window.stage.explain
        tab = page.tabs.current
        user.wait(lambda: tab.effect.shown)
        user.click("Cancel", settle=False)
    assert tab.importance.message.text() == "Cancelled." and not user.session.project.studies
    user.click("Work it out")
    said = "The chance of leaving is highest with high “age” and “plan” = basic."
    assert page.sentence.lead == said and "not what causes" in page.sentence.message
    assert_exports(user, tab.effect)
    canvas = tab.importance.canvas
    x, y = canvas.drawing.axes.transData.transform((0, 1))
    user.qtbot.mouseClick(
        canvas, Qt.MouseButton.LeftButton, pos=QPoint(int(x), int(canvas.height() - y))
    )
    user.settle()
    assert tab.effect.shown.names == ("basic", "plus", "pro")
    assert_exports(user, tab.effect)
    studies = user.session.project.studies
    user.reopen(user.save())
    assert user.turn_to("explain").sentence.lead == said and not user.session.is_unsaved
    assert user.session.project.studies == studies


def test_the_model_offers_intervals_a_reference_curves_and_rules(user):
    user.run(keys=["logistic", "additive", "tree"])
    user.session.results.select("logistic")
    tab = user.turn_to("explain", "model")
    assert "penalty" in tab.pane.note.text()
    user.click("Run plain logistic regression too")
    assert user.window.stage.key == "explain" and len(user.cells(tab.pane.table)[0]) == 7
    user.choose(tab.reference, "pro")
    assert [row[1] for row in user.cells(tab.pane.table)[1:4]] == [
        "pro (reference)",
        "basic against pro",
        "plus against pro",
    ]
    tab.list.setCurrentRow(1)
    user.settle()
    assert_exports(user, tab.pane)
    user.choose(user.window.stage.explain.classifier, "Additive")
    assert tab.pane.shown.title == "The curve of age" and tab.pane.shown.y[-1] > 1
    user.click("For odds ratios, show plain logistic regression")
    assert user.session.results.looked_at == "plain-logistic" and not tab.plain.isVisible()
    user.choose(user.window.stage.explain.classifier, "Decision")
    assert_exports(user, tab.pane)
    tab.list.setCurrentRow(1)
    user.settle()
    assert tab.rule.text().startswith("If age is")


def test_a_mistake_opens_as_a_case_whose_chance_follows_the_typing(user):
    user.run(keys=["logistic"])
    mistakes = user.turn_to("explain", "rows")
    mistakes.table.selectRow(2)
    number = user.cells(mistakes.table)[2][0]
    user.click("Explain this row")
    tab, row = user.window.stage.explain.case, people().iloc[int(number) - 2]
    assert tab.name.text() == f"Row {number}" and float(tab.form.fields[0].text()) == row.age
    assert f"actual class is “{'Left' if row.left == 'Yes' else 'Stayed'}”" in tab.chance.message
    before = tab.chance.lead
    user.qtbot.keyClicks(tab.form.fields[0], "9")
    assert tab.chance.lead.startswith("100.0%") and tab.form.remarks[0].text().startswith(
        "Far above"
    )
    user.settle()
    user.follow(tab.chance, "Undo them")
    assert tab.chance.lead == before
    assert 100 * tab.pane.shown.end == approx(float(before.split("%")[0]), abs=0.05)
    assert_exports(user, tab.pane)
    user.qtbot.keyClicks(tab.finder, people().id[7].lower() + "\r")
    assert tab.name.text() == "Row 9"


def test_any_of_many_awkward_classes_is_explained(user):
    user.run(blobs(AWKWARD), ["naive-bayes"])
    page = user.turn_to("explain")
    user.choose(page.one_class, "Class $10")
    assert "y = $10_$20" in page.sentence.lead
    assert "no equation" in user.turn_to("explain", "model").pane.message.text()
    assert user.turn_to("explain", "case").pane.shown.x_label == "Chance of y = $10_$20"


def test_a_saved_models_row_opens_with_no_dataset(user):
    saved = workflows.open_model(FIXTURES / "version-1" / "logistic.foldwise-model")
    pool, control = user.session.io_pool, Control()
    rows = workflows.read(FIXTURES / "version-1" / "new.csv", saved.import_options, pool, control)
    predictions = workflows.predict(saved, rows, pool, control).predictions
    stage = user.window.stage
    stage.open_case(ListedCase(rows.take(np.array([3])), NewRows(), saved, "Row 5 of new.csv"))
    user.settle()
    tab = stage.page.tabs.current
    assert tab.name.text() == "Row 5 of new.csv" and tab.form.isVisible()
    assert tab.pane.shown.end == approx(predictions.probabilities[3, saved.model.positive])
