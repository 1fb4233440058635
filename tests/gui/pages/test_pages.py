"""The four pages."""

import pytest

from tests.support import people


def predict_file(user, frame, name="new.csv"):
    frame.to_csv(user.pick(name), index=False)
    page = user.turn_to("predict")
    page.choices.ask_rows()
    user.settle()
    if user.window.stage.key == "test":  # Rows with outcomes open on their test.
        user.turn_to("predict", "list")
    return page


def validated_tab(user):
    tabs = user.turn_to("test").tabs
    tabs.turn_to("validated")
    user.settle()
    return tabs.current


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
    assert user.turn_to("predict").sentence.lead == explain.sentence.lead
    assert user.turn_to("compare").verdict.lead == explain.sentence.lead
    user.turn_to("explain")
    user.follow(explain.sentence, "Run again")
    actual = {row[2] for row in user.cells(user.turn_to("explain", "rows").table)}
    assert actual <= {"basic", "plus", "pro"} and "out of date" not in explain.sentence.lead


def test_a_class_named_threshold_changes_no_link(user):
    view = user.run(people().replace({"No": "under threshold"}), ["logistic"])
    assert "threshold" in view.verdict.text() and "Adjust the threshold" not in view.verdict.links


@pytest.mark.parametrize("page", ["data", "compare", "explain", "predict", "test"])
def test_no_name_widens_the_window(user, page):
    long = "A" * 300
    frame = people().rename(columns={"age": long, "left": f"y{long}"}).replace({"No": f"n{long}"})
    user.run(frame, ["logistic"])
    if page in ("predict", "test"):
        predict_file(user, frame.drop(columns=long), f"{long[:200]}.csv")
    tabs = user.turn_to(page).tabs
    for _ in range(tabs.count()):
        user.menu("Next tab")
        assert user.window.width() == 1362 and user.window.height() == 736
