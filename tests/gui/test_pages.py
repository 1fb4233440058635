"""The four pages, and predicting."""

import pandas as pd
import pytest

from engine.data.steps.attachments import attached, joining
from engine.validation.step_edits import adding
from tests.support import dataset_of, people


def predict_file(user, frame, name="new.csv"):
    frame.to_csv(user.pick(name), index=False)
    page = user.turn_to("predict")
    page.ask_rows()
    user.settle()
    return page


def test_pages_that_need_results_offer_the_run(user):
    user.open()
    user.only("logistic")
    stage = user.window.stage
    assert stage.key == "data" and user.turn_to("explain") is None
    assert stage.invitation.question.text() == "What does it go by?"
    user.click("Compare the classifiers")
    assert stage.page is stage.compare and stage.buttons["compare"].isChecked()


def test_one_classifier_is_selected_on_every_page(user):
    user.run(keys=["logistic", "tree"]).table.selectRow(1)
    explain = user.turn_to("explain")
    assert explain.classifier.currentText() == "Decision tree"
    assert explain.tabs.current.importance.shown.title == "Decision tree: drivers"
    predict = user.turn_to("predict")
    assert predict.model.currentText() == "Decision tree"
    user.choose(predict.model, "Logistic")
    assert user.turn_to("compare").first.heatmap.chart.title.startswith("Logistic regression")
    user.turn_to("explain")
    assert explain.tabs.current.importance.shown.title == "Logistic regression: drivers"


def test_every_page_says_when_its_results_are_old(user):
    user.run()
    user.turn_to("explain", "rows")
    explain = user.window.stage.explain
    user.choose(user.window.dataset.target, "plan")
    assert explain.sentence.lead == "These results are out of date."
    assert user.turn_to("predict").staleness.isVisible()
    assert user.turn_to("compare").verdict.lead == explain.sentence.lead
    user.turn_to("explain")
    user.follow(explain.sentence, "Run again")
    actual = {row[2] for row in user.cells(user.turn_to("explain", "rows").table)}
    assert actual <= {"basic", "plus", "pro"} and "out of date" not in explain.sentence.lead


def test_a_class_named_threshold_changes_no_link(user):
    view = user.run(people().replace({"No": "under threshold"}), ["logistic"])
    assert "threshold" in view.verdict.message and not view.verdict.links


@pytest.mark.parametrize("page", ["data", "compare", "explain", "predict"])
def test_no_name_widens_the_window(user, page):
    long = "A" * 300
    frame = people().rename(columns={"age": long, "left": f"y{long}"}).replace({"No": f"n{long}"})
    user.run(frame, ["logistic"])
    if page == "predict":
        predict_file(user, frame.drop(columns=long), f"{long[:200]}.csv")
    tabs = user.turn_to(page).tabs
    for _ in range(tabs.count()):
        user.menu("Next tab")
        assert user.window.width() == 1362 and user.window.height() == 736


def test_the_selected_classifier_predicts_with_no_saved_model(user):
    frame = people()
    frame.loc[:9, "left"] = None
    user.run(frame, ["logistic"])
    page = user.turn_to("predict")
    user.click("Or predict the 10 unlabelled rows")
    rows = user.cells(page.list.table)
    assert [row[3] for row in rows] == list(frame.id[:10])
    assert [row[0] == "Yes" for row in rows] == [float(row[2]) >= 0.5 for row in rows]
    user.turn_to("compare").first.threshold.value.setValue(0.001)
    user.turn_to("predict")
    assert page.sentence.lead == "Logistic regression predicts 0 “No” and 10 “Yes”."


def test_a_model_is_saved_matched_applied_and_tested(user):
    user.run(keys=["nearest-neighbours"])
    user.turn_to("predict")
    user.click("Save the model…")
    assert "will contain them" in user.message
    model = user.pick("m.foldwise-model")
    user.click("Save model…")
    user.reopen(model)
    page = predict_file(user, people(80, 4).rename(columns={"age": "years"}).replace("Yes", "gone"))
    assert page.model.currentText() == "Saved: m" and "needs “age”" in page.sentence.message
    user.choose(page.list.pickers["age"], "years")
    user.choose(page.list.pickers["gone"], "Yes")
    user.pick("new.csv")
    user.click("Export the list…")
    assert "would replace" in user.message
    user.click("OK")
    path = user.pick("out.csv")
    user.click("Export the list…")
    assert len(pd.read_csv(path)) == 80 and "prediction" not in pd.read_csv(user.folder / "new.csv")
    tested = user.turn_to("predict", "tested")
    user.wait(lambda: tested.view.first.heatmap.chart)
    assert tested.view.first.heatmap.chart.counts.sum() == 80
    report = user.pick("r.pdf")
    tested.reports.actions()[0].trigger()
    user.turn_to("data")
    assert report.stat().st_size > 10_000


def test_a_saved_model_asks_for_the_table_that_it_joins(user):
    frame = people()
    frame[["id", "age"]].to_csv(user.folder / "ages.csv", index=False)
    user.open(frame.drop(columns="age"))
    table = attached(dataset_of(frame[["id", "age"]]))
    user.session.edit(adding(user.session.plan, joining(user.session.dataset, "id", table)))
    user.only("logistic")
    user.click("Run")
    page = predict_file(user, frame[["id", "plan", "spend"]])
    before = user.cells(page.list.table)
    model = user.pick("m.foldwise-model")
    user.click("Save the model…")
    user.click("Save model…")
    user.open(name="b.csv")
    user.click("Don't save")
    user.reopen(model)
    predict_file(user, frame[["id", "plan", "spend"]])
    user.pick("ages.csv")
    user.follow(page.sentence, "Choose that table…")
    assert user.cells(page.list.table) == before and len(before) == 240


def test_a_saved_model_needs_no_dataset_and_a_damaged_one_says_so(user):
    page = user.turn_to("predict")
    assert page.sentence.lead == "A model is needed."
    user.pick("m.foldwise-model").write_text("nothing")
    user.click("Open a saved model…")
    assert "damaged" in page.sentence.message
