from engine.validation.edits import with_target
from gui.dialogs.steps.asking import ask_cuts
from tests.follow_up_support import aalen_johansen, cohort


def test_the_offer_opens_a_form_that_shows_the_risk_and_makes_the_target(user):
    frame = cohort()
    user.open(frame.replace({"status": {0: "alive", 1: "relapse", 2: "moved abroad"}}))
    user.follow(user.window.checks.notices[0], "Predict the event within a time…")
    dialog = user.dialog
    form = dialog.form
    assert (form.ending.currentText(), form.time_unit.value) == ("relapse", "days")
    user.choose(form.limit_unit, "years")
    form.limit.setValue(2)
    user.wait(lambda: dialog.is_settled)
    assert f"{aalen_johansen(frame, 730):.1%}" in dialog.outcome.text()
    form.called.setText("relapse")
    user.wait(lambda: dialog.is_settled)
    user.click("Continue")
    assert user.session.plan.selection.target == "relapse"
    assert user.session.checked.wording.members("yes") == "patients with relapse"
    user.only("logistic")
    user.click("Run")
    assert user.names[0].startswith("Logistic")


def test_a_time_that_is_chosen_as_the_target_leads_to_the_form(user):
    user.open(cohort())
    plan = with_target(user.session.plan, "days")
    ask_cuts(user.window, user.session, plan, "")
    user.settle()
    user.click("It is follow-up…")
    user.click("Continue")
    user.wait(lambda: user.session.plan.selection.target == "event")
    assert user.session.plan.selection.steps[0].reads == ("days", "status")
