"""The forms for logs and reshapings, worked as a user would."""

import pandas as pd
import pytest

from engine.data.steps.cases import Cases
from engine.data.steps.history import History
from engine.data.steps.widen import Widen
from tests.gui.dialogs.test_step_forms import Mender
from tests.log_support import orders
from tests.support import people


@pytest.fixture
def mender(user):
    return Mender(user)


def test_the_sentence_counts_as_it_is_changed_and_keeps_its_choices(mender):
    log = orders()
    mender.open(log)
    form = mender.ask("cases")
    assert (form.key.value, form.time.value, form.days.value()) == ("customer", "date", 90)
    form.days.setValue(900)
    assert "Choose fewer days" in mender.said
    assert form.picture.counts is None and not mender.dialog.accept_button.isEnabled()
    form.days.setValue(60)
    form.cut_offs.setText("2023-06-30, 2023-09-30")
    form.noun.setText("sale")
    form.narrow.click()
    form.condition.rows[0].low.setText("30")
    mender.user.choose(form.answer, "no such sale")
    n_cases = n_yes = 0
    for day in ("2023-06-30", "2023-09-30"):
        known = set(log.customer[log.date <= day])
        after = (pd.to_datetime(log.date) - pd.Timestamp(day)).dt.days.between(1, 60)
        n_cases += len(known)
        n_yes += len(known & set(log.customer[after & (log.amount >= 30)]))
    assert mender.said.startswith(f"{n_cases} cases at 2 cut-offs: {n_yes} with any such sale")
    step = Cases("customer", "date", ("2023-06-30", "2023-09-30"), 60, "[amount] >= 30", "sale")
    assert mender.accept() == (step,)
    window = mender.user.window
    assert window.dataset.positive.currentText().startswith("With no such sale")
    assert "have no such sale in the next 60 days" in window.stage.data.sentence.lead

    assert "“region”" in window.checks.notices[0].message
    mender.user.follow(window.checks.notices[0], "No")
    assert not window.checks.questions
    before = mender.session.plan
    mender.edit(0)
    mender.accept()
    assert mender.session.plan == before
    mender.edit(0).days.setValue(45)
    assert mender.accept()[0].ahead == 45
    plan = mender.session.plan
    assert (plan.positive, plan.selection.excluded) == ("no", ("region",))


def test_rows_that_cannot_be_used_are_named_in_the_form(mender):
    log = orders()
    log.loc[3, "date"] = None
    mender.open(log)
    mender.ask("cases")
    assert "with no “date” is left out: row 5" in mender.said


def test_a_question_that_could_not_be_tested_is_refused_in_the_form(mender):
    mender.open(orders())
    form = mender.ask("cases")
    form.cut_offs.setText("2023-06-01; 2023-07-01")
    assert "at least 90 days apart" in mender.said
    form.cut_offs.setText("soon")
    assert "“soon” is not a date" in mender.said
    form.cut_offs.setText("2023-10-01")
    form.narrow.click()
    form.condition.rewrite('[date] < "2023-02-01"')
    assert "nothing to predict" in mender.said
    assert not mender.dialog.accept_button.isEnabled()


def test_a_log_asks_before_any_run_and_undo_brings_the_offer_back(mender):
    user = mender.user
    mender.open(orders())
    assert not user.is_asked and mender.dialog is None
    user.click("Run")
    assert "looks like a log" in user.message
    user.click("One row for each")
    mender.settle()
    mender.accept()
    assert len(mender.session.table) == 150 and mender.dialog is None
    user.click("Run")
    assert "No column holds an outcome" in user.message and mender.session.results.run is None
    user.click("OK")
    mender.session.undo()
    user.settle()
    assert [finding.code for finding in mender.session.findings] == ["log"]


def test_a_log_is_offered_again_when_reopened_or_when_its_step_is_removed(mender):
    user = mender.user
    mender.open(orders())
    user.reopen(user.save())
    assert not mender.session.is_unsaved
    user.click("Predict who comes again")
    mender.settle()
    mender.accept()
    user.only("logistic")
    user.click("Run")
    mender.panel.rows[0].cross.click()
    for page in ("compare", "explain", "predict", "data"):
        user.turn_to(page)
    assert mender.session.is_stale and not user.is_asked
    assert "looks like a log" in user.window.stage.data.sentence.lead


def test_the_scheme_panel_tells_which_cut_offs_are_tested(mender):
    mender.open(orders())
    mender.ask("cases").cut_offs.setText("2023-04-01; 2023-08-01; 2023-09-01")
    mender.settle()
    mender.accept()
    panel = mender.user.window.scheme
    panel.folds.setValue(1)
    mender.user.settle()
    assert panel.folds.value() == len(mender.session.checked.folds) == 1
    assert "as of 2023-09-01" in panel.sentence.text()
    ((start, end, learned),) = panel.picture.strips
    assert learned < start < end == 1  # August's outcomes were not known in September.
    mender.user.choose(mender.user.window.dataset.target, "region")
    assert not mender.session.checked.error


def test_a_join_that_would_multiply_rows_gives_way_to_a_history(mender):
    user, log = mender.user, orders()
    cases = pd.DataFrame({"customer": log.customer.unique(), "asked": "2023-10-01"})
    cases.loc[::2, "asked"] = "2023-11-01"
    mender.open(cases.assign(left=["yes", "no", "no"] * 50))
    log.rename(columns={"date": "when"}).to_csv(user.pick("orders.csv"), index=False)
    mender.ask("join").choose.click()
    assert "more than one row" in mender.said
    user.follow(mender.dialog.outcome, "Sum up its rows as a history instead…")
    mender.settle()
    (step,) = mender.accept()
    assert isinstance(step, History)
    assert (step.column, step.time, step.as_of_column) == ("customer", "when", "asked")
    known = log.merge(cases).query("date <= asked")
    assert mender.session.table.column("count").values.sum() == len(known)

    user.click("Name the rows and classes…")
    user.dialog.labels.click()
    user.click("OK")
    form = mender.edit(0)
    user.choose(form.until, "one day")
    assert "Give the day" in mender.said
    form.day.setText("2023-06-30")
    mender.settle()
    assert mender.accept()[0].as_of == "2023-06-30"
    assert mender.session.table.column("count").values.sum() == (log.date <= "2023-06-30").sum()
    assert not mender.session.plan.use_labels


def test_a_history_takes_a_folder_of_like_files(mender):
    log = orders()
    mender.open(pd.DataFrame({"customer": log.customer.unique(), "left": ["yes", "no"] * 75}))
    folder = mender.user.pick("orders")
    folder.mkdir()
    log[:300].to_csv(folder / "first.csv", index=False)
    log[300:].to_csv(folder / "second.csv", index=False)
    form = mender.ask("history")
    form.folder.click()
    mender.settle()
    mender.user.choose(form.until, "the end of the log")
    assert "after the outcome" in mender.said
    mender.accept()
    assert mender.session.table.column("count").values.sum() == len(log)


def test_a_long_table_is_widened_by_the_columns_that_are_guessed(mender):
    wide = people(60).iloc[:, [0, 1, 3, 4]]
    key, outcome = wide.columns[[0, -1]]
    mender.open(wide.melt([key, outcome], var_name="test", value_name="reading"))
    mender.ask("widen")
    assert mender.accept() == (Widen(key, "test", "reading"),)
    problem = mender.session.checked.problem
    assert (len(problem), problem.selection.target) == (60, outcome)


def test_counts_that_were_taken_for_the_target_give_way_to_the_outcome(mender):
    cells = {"smokes": ["yes", "yes", "no", "no"], "disease": ["yes", "no"] * 2}
    mender.open(pd.DataFrame(cells | {"Freq": [30, 20, 10, 40]}))
    mender.user.choose(mender.user.window.dataset.target, "Freq")
    mender.ask("repeat-rows")
    assert mender.said == "100 cases from 4 rows."
    mender.accept()
    problem = mender.session.checked.problem
    assert (len(problem), problem.selection.target) == (100, "disease")
