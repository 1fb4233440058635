"""Sampling weights on the Data page."""

from tests.engine.test_choosing_weights import survey


def test_one_click_weights_the_rows_and_the_picker_undoes_it(user):
    user.open(survey(weights="svy_wt"))
    page = user.turn_to("data")
    user.follow(user.window.checks.notices[0], "Weight by svy_wt")
    assert page.weights.value == "svy_wt" and user.window.session.checked.problem.sample.is_weighted
    user.choose(page.weights, "None")
    assert not user.window.session.plan.selection.weights
