from tests.follow_up_support import aalen_johansen, cohort


def test_the_offer_opens_a_form_that_shows_the_risk_and_makes_the_target(user):
    frame = cohort()
    user.open(frame.replace({"status": {0: "alive", 1: "relapse", 2: "moved abroad"}}))
    user.follow(user.window.dataset.finding, "Predict the event within a time…")
    dialog = user.dialog
    form = dialog.form
    assert (form.ending.currentText(), form.time_unit.value) == ("relapse", "days")
    user.choose(form.limit_unit, "years")
    form.limit.setValue(2)
    user.wait(lambda: dialog.is_settled)
    assert f"{aalen_johansen(frame, 730):.1%}" in dialog.outcome.text()
    user.click("Add the step")
    assert user.session.plan.selection.target == "event"
    user.only("logistic")
    user.click("Run")
    assert user.names[0].startswith("Logistic")
