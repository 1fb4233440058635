"""The page of a separate test, its figure, and recalibration."""

from engine import workflows
from engine.reporting.charts.cohorts import BOTH
from tests.engine.prediction.test_recalibration import cohort


def test_rows_with_outcomes_open_on_both_cohorts_and_can_recalibrate(user):
    user.run(cohort(300, 0))
    user.turn_to("explain")
    cohort(500, 1, -1.5).to_csv(user.pick("new.csv"), index=False)
    page = user.turn_to("predict")
    page.choices.ask_rows()
    user.settle()
    page = user.window.stage.page
    assert page is user.window.stage.test and "too high here" in page.sentence.message
    tab = page.tabs.current
    user.wait(lambda: all(frame.canvas.chart for frame in tab.frames))
    assert set(user.session.project.test.validated) == {"logistic", "naive-bayes"}
    tab.export()
    user.dialog.add_panel("tested-decision-curve")
    user.settle()
    user.dialog.add_panel(next(iter(user.session.results.explained)))
    user.settle()
    assert user.dialog._panels[:2] == list(BOTH) and len(user.dialog.figure.charts) == 4
    user.dialog.reject()
    user.follow(page.sentence, "Recalibrate…")
    assert "recalibrated on 500 rows" in user.dialog.sentence.message
    path = user.pick("new.foldwise-model")
    user.click("Save as a new model…")
    assert workflows.open_model(path).card.recalibrations[0].intercepts[1] < -1
