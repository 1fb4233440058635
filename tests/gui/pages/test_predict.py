"""The Predict page."""

import numpy as np
import pandas as pd
from PySide6.QtWidgets import QApplication

from engine import workflows
from engine.data.steps.attachments import make_attachment
from engine.data.steps.cases import Cases
from engine.data.steps.history import make_history
from engine.data.steps.join import make_join
from engine.data.steps.stage import Stage
from engine.validation.edits import add_step
from tests.gui.pages.test_pages import predict_file, validated_tab
from tests.log_support import orders
from tests.support import FIXTURES, blobs, dataset_of, people


def choose_rows(user, page, text):
    page.choices.menu.aboutToShow.emit()
    (action,) = [each for each in page.choices.menu.actions() if each.text().startswith(text)]
    action.trigger()
    user.settle()


def test_a_file_becomes_a_call_list_with_reasons_and_its_worth(user):
    user.run(keys=["logistic"])
    page = user.turn_to("predict")
    acting = page.list.acting
    assert "with 100 who left among them." in page.sentence.message
    assert acting.canvas.chart.x_range == (0, 240) and acting.canvas.height() >= 220
    new = people(150, 7).drop(columns="left")
    predict_file(user, new)
    typed = {acting.budget: "30", acting.cost: "20", acting.value: "300", acting.success: "50"}
    for box, text in typed.items():
        box.selectAll()
        user.qtbot.keyClicks(box, text)
    user.settle()
    action = page.ranking.profit.chosen
    assert action.gain == action.caught * 150 - 600 and 15 < action.caught < 30
    assert page.sentence.figures[0].value == "30" and len(page.sentence.figures) == 3
    assert "best place to stop" in acting.reading.text() and "assumption" in acting.basis.text()
    shown = user.cells(page.list.table)
    path = user.pick("calls.xlsx")
    user.click("Export the list…")
    calls = pd.read_excel(path, engine="calamine")
    assert [[row[1], *row[4:]] for row in shown] == calls.iloc[:, [1, 3, 4, 5]].values.tolist()
    assert list(calls.columns[:4]) == ["rank", "id", "chance", "reason_1"]
    assert [each.is_top_only for each in user.session.project.outputs] == [True]
    assert len(calls) == 30 and calls.probability_Yes.is_monotonic_decreasing
    pd.testing.assert_frame_equal(
        calls[new.columns], new.set_index("id").loc[calls.id].reset_index()
    )
    user.choose(acting.unit, "% of")
    acting.budget.setValue(10)
    user.choose(acting.value_column, "spend")
    assert len(user.cells(page.list.table)) == 15 and "“spend”" in acting.canvas.chart.caption
    page.list.table.activated.emit(page.list.table.model().index(0, 0))
    user.settle()
    assert user.window.stage.key == "explain"


def test_rows_come_from_blank_outcomes_the_clipboard_or_a_sheet(user):
    frame = people()
    frame.loc[:9, "left"] = None
    user.run(frame, ["logistic"])
    page = user.turn_to("predict")
    user.follow(page.sentence, "Predict the 10 rows with no outcome")
    assert {row[1] for row in user.cells(page.list.table)} == set(frame.id[:10])
    user.turn_to("compare").first.threshold.value.setValue(0.001)
    user.turn_to("predict")
    assert {row[3] for row in user.cells(page.list.table)} == {"Left"}
    QApplication.clipboard().setText(frame[:4].to_csv(sep="\t", index=False))
    choose_rows(user, page, "Rows on the clipboard")
    assert "These 4 people" in page.sentence.message
    with pd.ExcelWriter(user.pick("two.xlsx"), engine="xlsxwriter") as book:
        frame[:7].to_excel(book, sheet_name="March", index=False)
        frame[:5].to_excel(book, sheet_name="April", index=False)
    page.choices.ask_rows()
    user.settle()
    choose_rows(user, page, "Sheet “April”")
    assert len(user.cells(page.list.table)) == 5


def test_a_fall_is_the_headline_is_kept_and_leads_to_another_run(user):
    user.run(keys=["logistic"])
    new = people(300, 2)
    new = new.assign(left=np.random.default_rng(0).permutation(new.left), spend=3 * new.spend)
    new["day"] = pd.date_range("2024-01-01", periods=300).strftime("%Y-%m-%d")
    page = predict_file(user, new)
    assert "does worse here" in page.sentence.lead
    user.follow(page.sentence, "See the changes")
    changes = page.tabs.current
    assert user.cells(changes.table)[0][:2] == ["spend", "Shifted"]
    assert changes.canvas.chart.title == "spend"
    user.reopen(user.save())
    tested = validated_tab(user)
    user.wait(lambda: len(user.cells(tested.months)) == 10)
    assert (
        "does worse here" in user.window.stage.test.sentence.lead
        and user.cells(tested.table)[0][0] == "AUC"
    )
    user.follow(user.window.stage.test.sentence, "Learn from these too")
    assert (
        len(user.session.results.run.problem) == 540 and user.session.project.current_test is None
    )


def test_leaving_the_page_stops_a_fit_that_nobody_asked_for(user):
    user.run(keys=["logistic"])
    stage = user.window.stage
    with user.held(workflows, "fit"):
        stage.turn_to("predict")
        assert stage.predictor.is_fitting
        stage.turn_to("data")
        assert not stage.predictor.is_busy
    page = user.turn_to("predict")
    assert user.cells(page.list.table)[0][5].startswith("age is high: ")


def test_many_classes_are_ranked_by_the_one_that_is_chosen(user):
    user.run(blobs(["a", "b", "c"]), ["logistic"])
    page = user.turn_to("predict")
    assert page.ranking.profit is None
    user.choose(page.list.acting.case_class, "c")
    assert {row[4] for row in user.cells(page.list.table)[:6]} == {"c"}
    assert page.ranking.profit.chosen.caught == 6


def test_a_model_of_format_1_says_what_it_cannot_show(user):
    user.reopen(FIXTURES / "version-1" / "logistic.foldwise-model")
    page = predict_file(user, pd.read_csv(FIXTURES / "version-1" / "new.csv"))
    assert user.cells(page.list.table)[0][4] and "earlier release" in page.list.acting.error.text()
    user.turn_to("predict", "changes")
    assert page.sentence.lead == "Changes cannot be shown."


def test_a_model_is_saved_matched_applied_and_tested(user):
    user.run(keys=["nearest-neighbours"])
    user.turn_to("predict")
    user.click("Save the model…")
    assert "will contain them" in user.dialog.privacy_note.text()
    model = user.pick("m.foldwise-model")
    user.click("Save model…")
    user.reopen(model)
    page = predict_file(user, people(80, 4).rename(columns={"age": "years"}).replace("Yes", "gone"))
    assert page.model.currentText() == "Saved: m" and "needs “age”" in page.sentence.message
    user.choose(page.list.matches.pickers["age"], "years")
    user.choose(page.list.matches.pickers["gone"], "Yes")
    user.pick("new.csv")
    user.click("Export the list…")
    assert "would replace" in user.message
    user.click("OK")
    path = user.pick("out.csv")
    user.click("Export the list…")
    assert len(pd.read_csv(path)) == 80 and "prediction" not in pd.read_csv(user.folder / "new.csv")
    tested = user.turn_to("test")
    tested.tabs.turn_to("first")
    user.wait(lambda: tested.first.heatmap.chart)
    assert tested.first.heatmap.chart.counts.sum() == 80
    results = user.pick("r.xlsx")
    user.menu("Export a workbook of the test…")
    user.turn_to("data")
    assert len(pd.read_excel(results, "Held-out predictions", engine="calamine")) == 80


def test_a_saved_model_asks_for_the_table_that_it_joins(user):
    frame = people()
    frame[["id", "age"]].to_csv(user.folder / "ages.csv", index=False)
    user.open(frame.drop(columns="age"))
    table = make_attachment(dataset_of(frame[["id", "age"]]))
    user.session.edit(add_step(user.session.plan, make_join(user.session.dataset, "id", table)))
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


def test_a_log_lists_everyone_as_of_its_last_day_and_its_model_takes_a_newer_one(user):
    log = orders(200, 460)
    old = log[log.date <= "2024-02-04"]
    user.open(old)
    step = Cases("customer", "date", ahead=60, noun="order")
    user.session.edit(add_step(user.session.plan, step))
    user.only("logistic")
    user.click("Run")
    page = user.turn_to("predict")
    assert f"everyone in the log, as of {old.date.max()}" in page.sentence.message
    assert user.session.project.new_rows is None
    user.choose(page.list.acting.value_column, "amount_mean")
    path = user.pick("calls.csv")
    user.click("Export the list…")
    calls = pd.read_csv(path)
    assert list(calls.columns[:5]) == ["rank", "customer", "chance", "expected_value", "reason_1"]
    assert sorted(calls.customer) == sorted(set(old.customer))
    assert calls.expected_value.is_monotonic_decreasing
    assert calls.reason_1.str.match(r"days since last order is low: \d").any()
    page.list.table.activated.emit(page.list.table.model().index(0, 0))
    user.settle()
    assert user.window.stage.key == "explain" and not user.is_asked
    user.turn_to("predict")
    model = user.pick("m.foldwise-model")
    user.click("Save the model…")
    user.click("Save model…")
    assert [each.kind for each in user.session.project.outputs] == ["list", "model"]
    user.reopen(model)
    assert page.sentence.lead == "Choose a newer log."
    predict_file(user, log)
    assert f"as of {log.date.max()}" in page.sentence.message


def test_a_saved_model_asks_for_the_log_of_its_history(user):
    log = orders()
    cases = pd.DataFrame({"customer": log.customer.unique()})
    cases["big"] = np.where(cases.customer.map(log.customer.value_counts()) > 2, "yes", "no")
    user.open(cases)
    step = make_history(
        Stage.of(user.session.dataset),
        make_attachment(dataset_of(log)),
        ("customer", "customer"),
        "date",
        "",
    )
    user.session.edit(add_step(user.session.plan, step))
    user.only("logistic")
    user.click("Run")
    page = predict_file(user, cases[["customer"]])
    before = user.cells(page.list.table)
    model = user.pick("m.foldwise-model")
    user.click("Save the model…")
    user.click("Save model…")
    user.open(name="b.csv")
    user.click("Don't save")
    user.reopen(model)
    predict_file(user, cases[["customer"]])
    log.to_csv(user.pick("log.csv"), index=False)
    user.follow(page.sentence, "Choose that log…")
    assert user.cells(page.list.table) == before and len(before) == len(cases)
